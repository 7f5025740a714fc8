"""Threads for calls that may never return, such as an agent's."""

import contextvars
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

import structlog

from engine.agent import Agent, Thoughts
from protocol.answers import checked_thoughts, describe
from protocol.clock import is_debugging

_Value = TypeVar("_Value")

_POLL_SECONDS = 0.25
"""A signal that comes just as a wait begins does not interrupt it, so no one wait is long."""
GRACE_SECONDS = 2.0
"""How long a call is waited for when no clock runs."""

NO_THOUGHTS: Future[Thoughts | None] = Future()
NO_THOUGHTS.set_result(None)

log = structlog.get_logger()


class CallThread:
    """Runs calls in turn. Unlike an executor's thread, a stuck one lets the process exit."""

    def __init__(self, name: str) -> None:
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        log_context = contextvars.copy_context()
        threading.Thread(target=log_context.run, args=[self._run], name=name, daemon=True).start()

    def submit(self, call: Callable[..., _Value], *args: Any) -> Future[_Value]:
        future: Future[_Value] = Future()
        self._jobs.put((partial(call, *args), future))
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


def finishes_by(future: Future[Any], moment: float, *interrupts: Future[Any]) -> bool:
    """Wait until a moment on `time.perf_counter`, or until an interrupt is done."""
    while not future.done():
        seconds = moment - time.perf_counter()
        done, _ = wait([future, *interrupts], min(seconds, _POLL_SECONDS), FIRST_COMPLETED)
        if done or seconds <= _POLL_SECONDS:
            break
    return future.done()


def call_in_thread(name: str, call: Callable[..., _Value], *args: Any) -> Future[_Value]:
    with closing(CallThread(name)) as thread:
        return thread.submit(call, *args)


class AgentThread:
    """One agent's thread, for a referee or a session. `thoughts` and `close` cannot cost a game."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._thread = CallThread(name)
        self._thoughts = self._abandoned = NO_THOUGHTS
        self._has_warned = False

    def submit(self, call: Callable[..., _Value], *args: Any) -> Future[_Value]:
        return self._thread.submit(call, *args)

    def request_thoughts(self, agent: Agent, decision: Future[Any]) -> Future[Thoughts | None]:
        """The thoughts behind a submitted call. While an earlier request is out, there are none."""
        if self._abandoned.done():
            self._thoughts = self.submit(self._read_thoughts, agent, decision)
        return self._thoughts

    def await_thoughts(self, moment: float) -> Thoughts | None:
        """Thoughts that are not back by then keep their thread, and the agent gets a new one."""
        thoughts, self._thoughts = self._thoughts, NO_THOUGHTS
        moment = math.inf if is_debugging() else min(moment, time.perf_counter() + GRACE_SECONDS)
        if finishes_by(thoughts, moment):
            return None if thoughts.exception() else thoughts.result()
        self._abandoned = thoughts
        self._thread.close()
        self._thread = CallThread(self._name)
        self._warn("it was not back in time for the next frame")
        return None

    def close(self, close_agent: Callable[[], None]) -> None:
        closing = self.submit(close_agent)
        self._thread.close()
        if not finishes_by(closing, time.perf_counter() + GRACE_SECONDS):
            log.warning("the agent is still busy after the game", agent=self._name)
        elif error := closing.exception():
            log.warning("close() failed", agent=self._name, cause=describe(error))

    def _read_thoughts(self, agent: Agent, decision: Future[Any]) -> Thoughts | None:
        if decision.exception():
            return None
        thoughts, fault = checked_thoughts(agent)
        if fault:
            self._warn(fault)
        return thoughts

    def _warn(self, cause: str) -> None:
        if not self._has_warned:
            self._has_warned = True
            log.warning("thoughts() is faulty; the game goes on", agent=self._name, cause=cause)
