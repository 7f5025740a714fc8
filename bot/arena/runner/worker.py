"""The program of a worker process: it answers batches of jobs until its parent lets go."""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from engine.errors import UserError

SLICE_SECONDS = 0.25
"""No job is begun later than this into a batch, so slow jobs are answered one by one."""
GRACE_SECONDS = 3.0
"""How long a stopped worker has to close what it started."""

_retiring = threading.Event()


@dataclass(frozen=True)
class Failure:
    """Stands in for the answer of a job that raised, or that kept killing its worker."""

    message: str
    traceback: str = ""


def retire_worker() -> None:
    """For a job that has spoilt its process: the next job gets a fresh one."""
    _retiring.set()


def answer_batch(request: bytes) -> bytes:
    """Answer the first jobs of a pickled batch: at least one, and as many as fit in a slice.

    The reply holds the answers, and whether there was time for more.
    """
    try:
        function, jobs = pickle.loads(request)
        answers = []
        end = time.monotonic() + SLICE_SECONDS
        for job in jobs:
            answers.append(_answer(function, job))
            if time.monotonic() > end or _retiring.is_set():
                break
        return pickle.dumps((answers, time.monotonic() < end))
    except Exception as error:
        return pickle.dumps(([_failure(error)], False))


def _answer(function: Callable[[Any], Any], job: Any) -> Any:
    try:
        return function(job)
    except Exception as error:
        return _failure(error)


def _failure(error: Exception) -> Failure:
    if isinstance(error, UserError):
        return Failure(str(error))
    return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def _end_with_parent(lifeline: int) -> None:
    """The lifeline closes however the parent ends, so not even SIGKILL leaves a game running."""
    os.read(lifeline, 1)
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(GRACE_SECONDS)
    _kill_group()


def _kill_group() -> None:
    """End this process along with any child that a job left behind."""
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    channel, lifeline = map(int, sys.argv[1:])
    for descriptor in (channel, lifeline):
        os.set_inheritable(descriptor, False)
    # Registered first, so that it runs after the exit handlers of whatever the jobs import.
    atexit.register(_kill_group)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    connection = Connection(channel)
    with suppress(KeyboardInterrupt, EOFError, ConnectionError):
        try:
            threading.Thread(target=_end_with_parent, args=(lifeline,), daemon=True).start()
            sys.path[:], idle_seconds = connection.recv()
            while connection.poll(idle_seconds):
                connection.send_bytes(answer_batch(connection.recv_bytes()))
                connection.send(_retiring.is_set())
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Exit handlers must run undisturbed.
