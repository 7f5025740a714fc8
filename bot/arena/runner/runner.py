"""Sends jobs to workers in batches, and sends them again when a worker dies."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Generic, Self, TypeGuard, TypeVar

import structlog

from bot.arena.runner.process_pool import LocalPool, WorkerDiedError
from bot.arena.runner.worker import Failure
from engine.errors import InputError, SetupError, UserError

if TYPE_CHECKING:
    from bot.arena.runner.cluster import ClusterPool

MAX_BATCH = 256
MAX_DEATHS = 3
"""A job is given up when this many workers have died while they held it."""
_POLL_SECONDS = 0.5
"""For workers that have joined a cluster, and on Windows for Ctrl-C, which ends no wait."""

Job = TypeVar("Job")
Answer = TypeVar("Answer")

log = structlog.get_logger()


class Runner:
    """Worker processes, here or behind a Dask `scheduler`, that live until `close`.

    `timed` says that jobs think against the clock: no machine then runs more than it has cores.
    Functions, jobs and answers travel by pickle, so a function must be importable.
    A `SetupError` in a job ends the run: it is raised here, and that job gets no answer.
    """

    def __init__(
        self, *, workers: int | None = None, scheduler: str | None = None, timed: bool = True
    ) -> None:
        self._pool = _open_pool(workers, scheduler, timed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers and all that they started. Jobs under way are dropped."""
        self._pool.close()

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> list[Answer]:
        """The answers in the order of the jobs. Raises `UserError` at the first job that fails."""
        answers = {}
        for pending, answer in self._dispatch(function, jobs):
            if isinstance(answer, Failure):
                raise UserError(
                    f"job {pending.number} failed: {answer.message}\n{answer.traceback}".strip()
                )
            answers[pending.number] = answer
        return [answers[number] for number in range(len(answers))]

    def as_finished(
        self, function: Callable[[Job], Answer], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Answer | Failure]]:
        """Each job once, with its answer or its failure. `jobs` is read lazily."""
        return ((pending.job, answer) for pending, answer in self._dispatch(function, jobs))

    def _dispatch(
        self, function: Callable[[Job], Answer], jobs: Iterable[Job]
    ) -> Iterator[tuple["_PendingJob[Job]", Answer | Failure]]:
        backlog = _Backlog(jobs)
        running: dict[Future[bytes], list[_PendingJob[Job]]] = {}
        finished: list[tuple[_PendingJob[Job], Answer | Failure]] = []
        while True:
            if fault := next((answer for _, answer in finished if _stops_run(answer)), None):
                yield from (each for each in finished if not _stops_run(each[1]))
                raise SetupError(fault.message)
            # Workers get their next batch first, and work while the caller takes the answers.
            try:
                size = self._pool.size()
                while len(running) < size and (batch := backlog.take()):
                    request = pickle.dumps((function, [pending.job for pending in batch]))
                    running[self._pool.submit(request)] = batch
            except UserError:
                yield from finished
                raise
            yield from finished
            if not running:
                return
            finished = []
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                batch = running.pop(future)
                try:
                    answers, has_time = pickle.loads(self._pool.reply(future))
                except WorkerDiedError as death:
                    log.warning("a worker died", cause=str(death))
                    failure = Failure(f"its worker died {MAX_DEATHS} times ({death})")
                    finished += [(pending, failure) for pending in backlog.lose(batch)]
                else:
                    backlog.settle(batch, len(answers), has_time=has_time)
                    finished += zip(batch, answers, strict=False)


def _stops_run(answer: object) -> TypeGuard[Failure]:
    return isinstance(answer, Failure) and answer.stops_run


@dataclass
class _PendingJob(Generic[Job]):
    number: int
    job: Job
    deaths: int = 0


class _Backlog(Generic[Job]):
    """The jobs that no worker holds. Batches grow for as long as workers finish them in a slice."""

    def __init__(self, jobs: Iterable[Job]) -> None:
        self._fresh = (_PendingJob(number, job) for number, job in enumerate(jobs))
        self._returned: deque[_PendingJob[Job]] = deque()
        self._retries: deque[_PendingJob[Job]] = deque()
        self._batch_size = 1

    def take(self) -> list[_PendingJob[Job]]:
        if self._retries:  # One at a time, so that only the job that kills is given up.
            return [self._retries.popleft()]
        count = min(self._batch_size, len(self._returned))
        batch = [self._returned.popleft() for _ in range(count)]
        return batch + list(islice(self._fresh, self._batch_size - count))

    def settle(self, batch: list[_PendingJob[Job]], answered: int, *, has_time: bool) -> None:
        """Take back the jobs that did not fit in the worker's slice."""
        self._returned.extendleft(reversed(batch[answered:]))
        self._batch_size = min(MAX_BATCH, 2 * answered if has_time else answered)

    def lose(self, batch: list[_PendingJob[Job]]) -> list[_PendingJob[Job]]:
        """Take back a dead worker's jobs, and return those that are given up."""
        for pending in batch:
            pending.deaths += 1
        self._retries.extend(pending for pending in batch if pending.deaths < MAX_DEATHS)
        return [pending for pending in batch if pending.deaths >= MAX_DEATHS]


def _open_pool(
    workers: int | None, scheduler: str | None, timed: bool
) -> "LocalPool | ClusterPool":
    if workers is not None and workers < 1:
        raise InputError(f"the number of workers must be at least 1, not {workers}")
    if scheduler is None:
        return LocalPool(workers, timed=timed)
    if workers is not None:
        raise InputError("give --workers or --scheduler, not both: a cluster has its own workers")
    if find_spec("distributed") is None:
        raise UserError("--scheduler needs Dask: pip install 'microrts-bot[dask]'")
    from bot.arena.runner.cluster import ClusterPool

    return ClusterPool(scheduler, timed=timed)
