"""Batches on Dask distributed. Only bytes travel, so the machines need share no files.

A Dask worker hands each batch to a process of our own. Games then share no interpreter lock
however the worker was started, and a game that kills its process costs the cluster nothing.
"""

import uuid
from concurrent.futures import CancelledError, Future
from contextlib import nullcontext, suppress

import structlog
from distributed import Client, KilledWorker
from distributed.comm.addressing import get_address_host_port

from bot.arena.runner.cores import own_core
from bot.arena.runner.process_pool import ProcessPool, WorkerDiedError
from engine.errors import InputError, UserError

CONNECT_SECONDS = 10
IDLE_SECONDS = 30.0
"""After this long without a job a process ends by itself, since its client may have been killed."""

log = structlog.get_logger()
_pools: dict[str, ProcessPool] = {}
"""On a Dask worker: the processes of each run."""


class ClusterPool:
    def __init__(self, scheduler: str, *, timed: bool) -> None:
        self._scheduler = scheduler
        self._timed = timed
        self._run = uuid.uuid4().hex
        try:
            get_address_host_port(scheduler)  # A client with a malformed address is slow to close.
        except ValueError as error:
            raise InputError(f"{scheduler!r} is not a scheduler's HOST:PORT: {error}") from error
        try:
            self._client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError as error:
            raise UserError(
                f"no Dask scheduler answers at {scheduler}; start one with `dask scheduler`"
            ) from error
        self._executor = self._client.get_executor(pure=False)
        self._size: int | None = None

    def size(self) -> int:
        """Asked anew each time, because workers come and go."""
        try:
            threads = sum(self._client.nthreads().values())
        except Exception as error:
            raise self._lost_scheduler() from error
        if threads == 0 and self._size != 0:
            log.warning("waiting for a worker", start_one=f"dask worker {self._scheduler}")
        self._size = threads
        return max(1, threads)

    def submit(self, request: bytes) -> Future[bytes]:
        future: Future[bytes] = self._executor.submit(_run_batch, self._run, request, self._timed)
        return future

    def reply(self, future: Future[bytes]) -> bytes:
        try:
            return future.result()
        except KilledWorker as error:
            raise WorkerDiedError("its Dask worker was lost") from error
        except CancelledError as error:
            raise self._lost_scheduler() from error

    def close(self) -> None:
        with suppress(Exception):  # With the scheduler gone, idle processes end by themselves.
            self._executor.shutdown(wait=False)
            self._client.run(_end_run, self._run, on_error="ignore")
        self._client.close()

    def _lost_scheduler(self) -> UserError:
        return UserError(f"lost the Dask scheduler at {self._scheduler}")


def _pool_of(run: str) -> ProcessPool:
    return _pools.setdefault(run, ProcessPool(IDLE_SECONDS))


def _run_batch(run: str, request: bytes, timed: bool) -> bytes:
    with own_core() if timed else nullcontext():
        return _pool_of(run).run(request)


def _end_run(run: str) -> None:
    # The closed pool stays listed, to turn away a batch that is still waiting for a core.
    _pool_of(run).close()
