"""How long a player may think."""

import math
import time
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Budget:
    """A limit for each frame. `None` sets no limit of that kind; the first one reached counts."""

    milliseconds: float | None = None
    iterations: int | None = None

    def deadline(self, start: float, margin_ms: float = 0.0) -> "Deadline":
        """The deadline of a frame whose clock started at `start`, on `time.perf_counter`."""
        if self.milliseconds is None:
            return Deadline(iterations=self.iterations)
        return Deadline(
            at=start + (self.milliseconds - margin_ms) / 1e3, iterations=self.iterations
        )


DEFAULT_BUDGET = Budget(milliseconds=100)


@dataclass(frozen=True, kw_only=True)
class Deadline:
    """When one decision must be back. At least one of the two limits is set."""

    at: float = math.inf
    """On `time.perf_counter`."""
    iterations: int | None = None

    def seconds_left(self) -> float:
        return self.at - time.perf_counter()

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, with that fraction of the time and iterations that are left."""
        now = time.perf_counter()
        return Deadline(
            at=self.at if math.isinf(self.at) else now + fraction * (self.at - now),
            iterations=None if self.iterations is None else math.ceil(fraction * self.iterations),
        )

    def after(self, iterations: int) -> "Deadline":
        """What is left once so many iterations are spent."""
        left = None if self.iterations is None else max(self.iterations - iterations, 0)
        return Deadline(at=self.at, iterations=left)
