"""Running a kernel in batches until a deadline, so that the last step is seldom cut short."""

import time
from collections.abc import Callable

from engine.budget import Deadline

_LONGEST_BATCH_SECONDS = 0.002
_LEAST_SECONDS_LEFT = 0.00015
_MAX_GROWTH = 4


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
