"""How much of a budget an agent gets, and when its answer is given up on."""

import math
import os
from collections import deque
from typing import NamedTuple

from engine.budget import DEFAULT_BUDGET, Budget, Deadline

TOLERANCE_MS = 20
"""How far over its budget microRTS lets a frame run before it forfeits the game."""
DEBUG_VARIABLE = "MICRORTS_BOT_DEBUG"
"""In the environment, so that it also holds in the local server's process."""
DEBUG_PATIENCE_S = 86_400
"""Sockets and the JVM need a finite limit."""

_LARGEST_MARGIN = 0.5

# The game's clock also runs while it writes the state and reads the reply.
_PEER_MS = 1.0
_PEER_MS_PER_KB = 0.05
_COLD_PEER_MS = 40.0
_COLD_DECAY = 0.8
"""The share of a cold JVM's extra time that is left after each frame."""

_REPLY_MS_PER_UNIT = 0.012
"""For running the fallback, and for vetting and encoding orders."""
_FIRST_OVERHEAD_MS = 2.0
_OVERHEAD_DECAY = 0.9
"""The share of the worst recent overhead that is still allowed for after each frame."""

# On a busy machine a rare frame waits for a core several times over, also where we cannot see it:
# before we read the request, and before the peer reads the reply. So room is left for a multiple.
_TIMES_USUAL_DELAY = 8
_TIMES_WORST_DELAY = 3
_USUAL_QUANTILE = 0.9
_WINDOW_FRAMES = 200
_WINDOW_SECONDS = 20.0
_HALF_LIFE_SECONDS = 0.7


def is_debugging() -> bool:
    """Whether players may take any time, since one may be stopped in a debugger."""
    return bool(os.environ.get(DEBUG_VARIABLE))


def is_late(milliseconds: float, budget: Budget) -> bool:
    is_over = budget.milliseconds is not None and milliseconds > budget.milliseconds + TOLERANCE_MS
    return is_over and not is_debugging()


def pregame_budget(milliseconds: int, budget: Budget) -> Budget:
    """A game counted in iterations must repeat exactly, so its pre-game is counted too."""
    if budget.milliseconds is not None or budget.iterations is None:
        return Budget(milliseconds=milliseconds)
    frames = milliseconds / (DEFAULT_BUDGET.milliseconds or math.inf)
    return Budget(iterations=max(round(budget.iterations * frames), 1))


class RequestSize(NamedTuple):
    """Of a state that came over a socket."""

    length: int
    """In bytes."""
    units: int


class Allowance(NamedTuple):
    """The times of one frame, on `time.perf_counter`."""

    start: float
    deadline: Deadline
    """When the agent is asked to be back."""
    cutoff: float = math.inf
    """When the fallback's orders go out in its place."""
    script_by: float = math.inf
    """Begun after this, the fallback would itself be late."""
    reply_ms: float = 0.0
    """What the reply is expected to cost once the agent is back."""


class TimeManager:
    """Sets the margin of one seat's frames from the delays seen in its game.

    It goes by how far frames run past their deadlines. That shows a thinking thread's waits for a
    core on every system, also when the thread is in another process. The wake-up times of sleeping
    threads do not, since schedulers favour those.
    """

    def __init__(self) -> None:
        self._overhead_ms = _FIRST_OVERHEAD_MS
        self._cold_ms = _COLD_PEER_MS
        self._delays: deque[tuple[float, float]] = deque(maxlen=_WINDOW_FRAMES)
        """When, and how many milliseconds."""
        self._worst: tuple[float, float] | None = None

    def allow(self, budget: Budget, start: float, request: RequestSize | None = None) -> Allowance:
        """Without a `request`, the referee is in this process and nothing is spent on the way."""
        if budget.milliseconds is None:
            return Allowance(start, budget.deadline(start))
        largest = budget.milliseconds * _LARGEST_MARGIN
        # Out of a small budget, a margin would cost much search and prevent next to nothing.
        load_ms = max(min(self._expected_delay_ms(start), budget.milliseconds) - TOLERANCE_MS, 0)
        load_ms = min(load_ms, largest)
        if request is None:
            return Allowance(start, budget.deadline(start, load_ms))
        peer_ms = _PEER_MS + _PEER_MS_PER_KB * request.length / 1024
        reply_ms = _REPLY_MS_PER_UNIT * request.units
        margin_ms = min(
            peer_ms + self._cold_ms + max(self._overhead_ms, reply_ms + load_ms), largest
        )
        # Half the tolerance absorbs a hiccup of the agent's, and half is kept for one after it.
        # Load does not move the cutoff: a slow agent's own delays would then shut it out for good.
        kept_ms = min(peer_ms + self._cold_ms + reply_ms, largest) - TOLERANCE_MS / 2
        is_crowd = reply_ms > TOLERANCE_MS / 2
        script_by = budget.deadline(start, peer_ms + reply_ms - TOLERANCE_MS).at
        return Allowance(
            start=start,
            deadline=budget.deadline(start, margin_ms),
            cutoff=budget.deadline(start, kept_ms).at,
            script_by=script_by if is_crowd else math.inf,
            reply_ms=reply_ms,
        )

    def record(self, allowance: Allowance, ready: float, done: float) -> None:
        """Note when the agent was back or was given up on, and when the frame's work was done."""
        due = max(allowance.deadline.at, allowance.start)
        overhead_ms = (done - min(ready, due)) * 1e3
        self._overhead_ms = max(min(overhead_ms, TOLERANCE_MS), self._overhead_ms * _OVERHEAD_DECAY)
        self._cold_ms *= _COLD_DECAY
        delay_ms = max(overhead_ms - allowance.reply_ms, 0)
        self._worst = done, max(min(delay_ms, TOLERANCE_MS), self._worst_ms(done))
        # An agent that was back long before its deadline shows nothing of the waits there.
        if ready > (allowance.start + due) / 2:
            self._delays.append((done, delay_ms))

    def _expected_delay_ms(self, now: float) -> float:
        """The worst delay answers a new load at once; the usual one holds while the load lasts."""
        delays = sorted(ms for moment, ms in self._delays if now - moment < _WINDOW_SECONDS)
        usual_ms = delays[int(len(delays) * _USUAL_QUANTILE)] if delays else 0.0
        return max(_TIMES_USUAL_DELAY * usual_ms, _TIMES_WORST_DELAY * self._worst_ms(now))

    def _worst_ms(self, now: float) -> float:
        """Until a frame has been seen, the machine is taken to be busy."""
        moment, milliseconds = self._worst or (now, TOLERANCE_MS)
        return milliseconds * math.pow(0.5, (now - moment) / _HALF_LIFE_SECONDS)
