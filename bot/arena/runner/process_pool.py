"""Worker processes that are kept between batches, with their kernels and JVMs warm."""

import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor

import structlog

from bot.arena.runner.cores import usable_cores
from bot.processes import Child, send

log = structlog.get_logger()


class WorkerDiedError(Exception):
    """A worker process ended before it had answered its batch."""


class ProcessPool:
    """Starts a worker whenever none is free. Any number of threads may call `run`."""

    def __init__(self, idle_seconds: float | None = None) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._workers: set[_Worker] = set()
        self._free: list[_Worker] = []
        self._closed = False

    def run(self, request: bytes) -> bytes:
        worker = self._acquire()
        try:
            reply = worker.ask(request)
        except (EOFError, OSError, pickle.UnpicklingError):
            with self._lock:
                self._workers.discard(worker)
            raise WorkerDiedError(_cause_of_death(worker.stop())) from None
        if worker.is_retiring:
            worker.stop()  # `_acquire` will find it dead and drop it.
        with self._lock:
            self._free.append(worker)
        return reply

    def close(self) -> None:
        """End every worker, also in the middle of a job."""
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        for worker in workers:
            worker.ask_to_end()
        for worker in workers:
            worker.stop()

    def _acquire(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise WorkerDiedError("the run is over")
            while self._free:
                worker = self._free.pop()
                if worker.poll() is None:
                    return worker
                self._workers.discard(worker)
            worker = _Worker(self._idle_seconds)
            self._workers.add(worker)
            return worker


class _Worker(Child):
    def __init__(self, idle_seconds: float | None) -> None:
        self.is_retiring = False
        command = [sys.executable, "-P", "-u", "-m", "bot.arena.runner"]
        super().__init__(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.stdin and self.stdout
        self._requests, self._replies = self.stdin, self.stdout
        send(self._requests, (sys.path, idle_seconds))
        threading.Thread(target=self._clear_up_after_exit, daemon=True).start()

    def ask(self, request: bytes) -> bytes:
        send(self._requests, request)
        message: tuple[bytes, bool] = pickle.load(self._replies)
        reply, self.is_retiring = message
        return reply

    def _clear_up_after_exit(self) -> None:
        """An idle worker ends by itself, and a dead one's fork may hold its output open."""
        self.wait()
        self.stop()


def _cause_of_death(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"


class LocalPool:
    """Where batches run by default: on this machine."""

    def __init__(self, workers: int | None, *, timed: bool) -> None:
        cores = usable_cores()
        self._size = workers or cores
        if timed and self._size > cores:
            log.warning("timed games get a core each", asked=workers, workers=cores)
            self._size = cores
        self._processes = ProcessPool()
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="runner")

    def size(self) -> int:
        """How many batches can run at once."""
        return self._size

    def submit(self, request: bytes) -> Future[bytes]:
        return self._threads.submit(self._processes.run, request)

    def reply(self, future: Future[bytes]) -> bytes:
        """Of a finished batch. Raises `WorkerDiedError` if there is none."""
        return future.result()

    def close(self) -> None:
        self._processes.close()
        self._threads.shutdown(cancel_futures=True)
