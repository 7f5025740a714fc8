"""The program of a worker process: it answers batches of jobs until its connection closes."""

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from bot.processes import until_stopped
from engine.errors import SetupError, UserError

SLICE_SECONDS = 0.25
"""No job is begun later than this into a batch, so slow jobs are answered one by one."""

_retiring = threading.Event()


@dataclass(frozen=True)
class Failure:
    """Stands in for the answer of a job that raised, or that kept killing its worker."""

    message: str
    traceback: str = ""
    stops_run: bool = False
    """It was a `SetupError`, which the runner raises again."""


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
        return Failure(str(error), stops_run=isinstance(error, SetupError))
    return Failure(f"{type(error).__name__}: {error}", traceback.format_exc())


def main() -> None:
    channel = int(sys.argv[1])
    os.set_inheritable(channel, False)
    connection = Connection(channel)
    with until_stopped(), suppress(EOFError, ConnectionError):
        sys.path[:], idle_seconds = connection.recv()
        while connection.poll(idle_seconds):
            connection.send_bytes(answer_batch(connection.recv_bytes()))
            connection.send(_retiring.is_set())
