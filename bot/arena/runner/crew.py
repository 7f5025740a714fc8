"""Worker processes that are kept between batches, with their kernels and JVMs warm."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe

from bot.arena.runner.worker import GRACE_SECONDS

_STANDARD_ERROR = 2


class WorkerDiedError(Exception):
    """A worker process ended before it had answered its batch."""


class Crew:
    """Starts a worker whenever none is free. Any number of threads may call `run`."""

    def __init__(self, idle_seconds: float | None = None) -> None:
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._workers: set[_Worker] = set()
        self._free: list[_Worker] = []
        self._closed = False

    def run(self, request: bytes) -> bytes:
        worker = self._hire()
        try:
            reply = worker.ask(request)
        except (EOFError, OSError):
            with self._lock:
                self._workers.discard(worker)
            raise WorkerDiedError(_cause_of_death(worker.end())) from None
        if worker.is_retiring:
            worker.end()  # The next to hire finds it dead and strikes it off.
        with self._lock:
            self._free.append(worker)
        return reply

    def close(self) -> None:
        """End every worker, also in the middle of a job."""
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.end()

    def _hire(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise WorkerDiedError("the run is over")
            while self._free:
                worker = self._free.pop()
                if worker.is_alive():
                    return worker
                self._workers.discard(worker)
            worker = _Worker(self._idle_seconds)
            self._workers.add(worker)
            return worker


class _Worker:
    def __init__(self, idle_seconds: float | None) -> None:
        self.is_retiring = False
        self._connection, channel = Pipe()
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        descriptors = (channel.fileno(), lifeline)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "bot.arena.runner", *map(str, descriptors)],
            pass_fds=descriptors,
            stdin=subprocess.DEVNULL,
            stdout=_STANDARD_ERROR,  # What a job prints must not land among the results.
            start_new_session=True,
        )
        channel.close()
        os.close(lifeline)
        self._connection.send((sys.path, idle_seconds))

    def ask(self, request: bytes) -> bytes:
        self._connection.send_bytes(request)
        reply = self._connection.recv_bytes()
        self.is_retiring = self._connection.recv()
        return reply

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def dismiss(self) -> None:
        self._lifeline.close()

    def end(self) -> int:
        """Let the process tidy up, kill whatever is left of its group, and return its status."""
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        return self._process.wait()


def _cause_of_death(status: int) -> str:
    return f"signal {-status}" if status < 0 else f"exit status {status}"
