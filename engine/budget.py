"""How long a player may think, and running a kernel for that long."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

_LONGEST_BATCH_SECONDS = 0.002
_LEAST_SECONDS_LEFT = 0.00015
_MAX_GROWTH = 4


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


def batches(deadline: Deadline) -> Iterator[int]:
    """How many iterations to run next, until the deadline; the first batch of 1 always comes.

    A batch is sized to take a third of the time left, so one that is three times slower than those
    before it still ends in time.
    """
    done, batch = 0, 1
    while True:
        started = time.perf_counter()
        done += batch
        yield batch
        now = time.perf_counter()
        each = max(now - started, 1e-9) / batch
        left = deadline.at - now
        if left < max(_LEAST_SECONDS_LEFT, 1.5 * each):
            return
        seconds = min(left / 3, _LONGEST_BATCH_SECONDS)
        batch = max(1, min(int(seconds / each), batch * _MAX_GROWTH))
        if deadline.iterations is not None:
            batch = min(batch, deadline.iterations - done)
            if batch <= 0:
                return
