"""A thread for calls that may never come back."""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

_Value = TypeVar("_Value")

_NAP_SECONDS = 0.25
"""A signal that comes just as a wait begins does not interrupt it, so no one wait is long."""
MAX_TEXT = 1000


class Worker:
    """Runs calls in turn. Unlike an executor's thread, a stuck one lets the process exit."""

    def __init__(self, name: str) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        log_context = contextvars.copy_context()
        threading.Thread(target=log_context.run, args=[self._run], name=name, daemon=True).start()

    def submit(self, call: Callable[[], _Value]) -> Future[_Value]:
        future: Future[_Value] = Future()
        self._jobs.put((call, future))
        return future

    def close(self) -> None:
        """Let the thread end once it has run what was submitted."""
        self._jobs.put(None)

    def _run(self) -> None:
        while job := self._jobs.get():
            call, future = job
            try:
                future.set_result(call())
            except BaseException as error:  # A user's agent may call sys.exit.
                future.set_exception(error)


def finishes_by(future: Future[Any], moment: float, *alarms: Future[Any]) -> bool:
    """Wait for a call until a moment on `time.perf_counter`, or an alarm; tell if it is done."""
    while not future.done():
        seconds = moment - time.perf_counter()
        done, _ = wait([future, *alarms], min(seconds, _NAP_SECONDS), FIRST_COMPLETED)
        if done or seconds <= _NAP_SECONDS:
            break
    return future.done()


def describe(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return storable(f"SystemExit: it called sys.exit({error.code!r})")
    return storable(f"{type(error).__name__}: {error}")


def storable(value: object) -> str:
    """An agent's words as text that fits a line of JSON: not too long, and valid UTF-8."""
    return str(value)[:MAX_TEXT].encode(errors="backslashreplace").decode()
