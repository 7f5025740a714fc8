"""A deadline that kernels poll, so that no step is too long to stop, however large the crowd."""

from time import perf_counter

from engine.compiler.jit import inline
from engine.compiler.records import Record

_WORK_BETWEEN_POLLS = 100_000
"""About half a millisecond. Visiting one unit or cell counts as 1."""


class Timer(Record):
    """One that was never started never expires."""

    deadline: float
    work: int
    """Since the last poll."""
    is_expired: bool


def start_timer(timer: Timer, deadline: float) -> None:
    """Even past the deadline it allows the work up to a first poll, which ordinary turns fit."""
    timer.deadline, timer.work, timer.is_expired = deadline, 0, False


@inline
def count_work(timer: Timer, work: int) -> bool:
    """Whether the time is up."""
    timer.work += work
    if timer.work >= _WORK_BETWEEN_POLLS:
        timer.work, timer.is_expired = 0, 0 < timer.deadline < perf_counter()
    return timer.is_expired
