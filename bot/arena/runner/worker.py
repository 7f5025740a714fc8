"""The program of a worker process: it answers batches of jobs until its input closes."""

import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.processes import Parent, until_stopped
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


@until_stopped()
def main() -> None:
    parent = Parent()
    sys.path[:], idle_seconds = parent.receive()
    while request := parent.receive(idle_seconds):
        parent.send((answer_batch(request), _retiring.is_set()))
