"""Running a kernel in batches until a deadline, since kernels cannot read the clock."""

import time
from collections.abc import Callable

from engine.budget import Deadline
from engine.kernels.world import World

_LONGEST_BATCH_SECONDS = 0.002
_LEAST_SECONDS_LEFT = 0.00015
_MAX_GROWTH = 4
_FIRST_SECONDS_PER_PAIR = 5e-8


class Pacer:
    """For scripted games, in which every unit looks at every enemy.

    With hundreds of units even one step can outlast a frame, and is then not begun.
    """

    def __init__(self) -> None:
        self._seconds_per_pair = _FIRST_SECONDS_PER_PAIR

    def run(self, work: Callable[[int], object], deadline: Deadline, world: World) -> int:
        """As `run_in_batches`, but the count may be 0."""
        units = int(world.sides[0].count + world.sides[1].count)
        pairs, started = max(units, 1) ** 2, time.perf_counter()
        if self._seconds_per_pair * pairs > deadline.seconds_left():
            return 0
        done = run_in_batches(work, deadline)
        # One slow call, as when the process was descheduled, must not put an end to searching.
        measured = (time.perf_counter() - started) / done / pairs
        self._seconds_per_pair = min(measured, 2 * self._seconds_per_pair)
        return done


def run_in_batches(work: Callable[[int], object], deadline: Deadline) -> int:
    """Call `work(count)` until the deadline, and return the total count, which is at least 1.

    The work can end sooner by returning `True`. A batch is sized to take a third of the time
    left, so one that is three times slower than those before it still ends in time.
    """
    done, batch = 0, 1
    while True:
        started = time.perf_counter()
        done += batch
        if work(batch) is True:
            return done
        now = time.perf_counter()
        each = max(now - started, 1e-9) / batch
        left = deadline.at - now
        if left < max(_LEAST_SECONDS_LEFT, 1.5 * each):
            return done
        seconds = min(left / 3, _LONGEST_BATCH_SECONDS)
        batch = max(1, min(int(seconds / each), batch * _MAX_GROWTH))
        if deadline.iterations is not None:
            batch = min(batch, deadline.iterations - done)
            if batch <= 0:
                return done
