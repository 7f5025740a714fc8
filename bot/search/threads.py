"""Running one search on several threads until a deadline. Kernels release the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from engine.budget import Deadline, batches

Work = Callable[[Deadline], int]
"""Searches until the deadline, and counts its iterations."""


class ThreadTeam:
    """The calling thread is its first member."""

    def __init__(self, size: int) -> None:
        self._helpers = ThreadPoolExecutor(max(size - 1, 1), "search")

    def run(self, works: Sequence[Work], deadline: Deadline) -> list[int]:
        """The iterations of each that got any. A budget of iterations is for all together."""
        first, *rest = zip(works, _shares(deadline, len(works)), strict=False)
        others = [self._helpers.submit(*each) for each in rest]
        return [first[0](first[1]), *(other.result() for other in others)]

    def close(self) -> None:
        self._helpers.shutdown()


def run_batches(deadline: Deadline, work: Callable[[int], object]) -> int:
    """Give `work` numbers of iterations until the deadline, and return their sum."""
    done = 0
    for count in batches(deadline):
        work(count)
        done += count
    return done


def _shares(deadline: Deadline, threads: int) -> list[Deadline]:
    if deadline.iterations is None or threads == 1:
        return [deadline] * threads
    total = max(deadline.iterations, 1)
    counts = ((total + index) // threads for index in reversed(range(threads)))
    return [replace(deadline, iterations=count) for count in counts if count > 0]
