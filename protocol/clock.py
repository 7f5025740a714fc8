"""How much of a budget an agent gets, and when its answer is given up on."""

import math
from typing import NamedTuple

from engine.budget import DEFAULT_BUDGET, Budget, Deadline

TOLERANCE_MS = 20
"""How far over its budget microRTS lets a frame run before it forfeits the game."""

# The game's clock also runs while it writes the state and reads the reply.
_PEER_MS = 1.0
_PEER_MS_PER_KB = 0.05
_COLD_PEER_MS = 40.0
_WARMING = 0.8
"""The share of a cold JVM's extra time that is left after each frame."""

_REPLY_MS_PER_UNIT = 0.012
"""For running the fallback, and for vetting and encoding orders."""
_FIRST_OVERHEAD_MS = 2.0
_FORGETTING = 0.9
"""The share of the worst recent overhead that is still feared after each frame."""
_LARGEST_MARGIN = 0.5


def is_late(milliseconds: float, budget: Budget) -> bool:
    return budget.milliseconds is not None and milliseconds > budget.milliseconds + TOLERANCE_MS


def pregame_budget(milliseconds: int, budget: Budget) -> Budget:
    """A game counted in iterations must repeat exactly, so its pre-game is counted too."""
    if budget.milliseconds is not None or budget.iterations is None:
        return Budget(milliseconds=milliseconds)
    frames = milliseconds / (DEFAULT_BUDGET.milliseconds or math.inf)
    return Budget(iterations=max(round(budget.iterations * frames), 1))


class Allowance(NamedTuple):
    deadline: Deadline
    """When the agent is asked to be back."""
    cutoff: float
    """When the fallback's orders go out in its place, on `time.perf_counter`."""


class Pace:
    """Sets the margin of one game's frames from the overhead seen in it."""

    def __init__(self) -> None:
        self._overhead_ms = _FIRST_OVERHEAD_MS
        self._cold_ms = _COLD_PEER_MS

    def allow(self, budget: Budget, arrived: float, request_bytes: int, units: int) -> Allowance:
        if budget.milliseconds is None:
            return Allowance(budget.deadline(arrived), math.inf)
        largest = budget.milliseconds * _LARGEST_MARGIN
        peer_ms = _PEER_MS + _PEER_MS_PER_KB * request_bytes / 1024 + self._cold_ms
        reply_ms = _REPLY_MS_PER_UNIT * units
        margin_ms = min(peer_ms + max(self._overhead_ms, reply_ms), largest)
        # Half the tolerance absorbs a hiccup of the agent's, and half is kept for one after it.
        cutoff_ms = budget.milliseconds - min(peer_ms + reply_ms, largest) + TOLERANCE_MS / 2
        return Allowance(budget.deadline(arrived, margin_ms), arrived + cutoff_ms / 1e3)

    def record(self, overhead_ms: float) -> None:
        """Note how long a frame went on after the agent was back, or was due back."""
        self._overhead_ms = max(min(overhead_ms, TOLERANCE_MS), self._overhead_ms * _FORGETTING)
        self._cold_ms *= _WARMING
