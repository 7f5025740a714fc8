"""The thread on which one agent runs, whether a referee or a session calls it."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

import structlog

from engine.agent import Agent, Thoughts
from protocol.answers import checked_thoughts
from protocol.worker import Worker, describe, finishes_by

_Value = TypeVar("_Value")

GRACE_SECONDS = 2.0
"""How long a call is waited for when no clock runs."""

log = structlog.get_logger()


class AgentThread:
    """Runs an agent's calls in turn. Nothing that `thoughts` or `close` does can cost a game."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._worker = Worker(name)
        self._nothing: Future[Thoughts | None] = Future()
        self._nothing.set_result(None)
        self._thoughts = self._abandoned = self._nothing
        self._has_warned = False

    def submit(self, call: Callable[[], _Value]) -> Future[_Value]:
        return self._worker.submit(call)

    def request_thoughts(self, agent: Agent, decision: Future[Any]) -> Future[Thoughts | None]:
        """The thoughts behind a submitted call. While an earlier request is out, there are none."""
        if self._abandoned.done():
            self._thoughts = self.submit(lambda: self._read_thoughts(agent, decision))
        return self._thoughts

    def await_thoughts(self, moment: float) -> Thoughts | None:
        """Thoughts that are not back by then keep their thread, and the agent gets a new one."""
        thoughts, self._thoughts = self._thoughts, self._nothing
        if finishes_by(thoughts, min(moment, time.perf_counter() + GRACE_SECONDS)):
            return None if thoughts.exception() else thoughts.result()
        self._abandoned = thoughts
        self._worker.close()
        self._worker = Worker(self._name)
        self._warn("it was not back in time for the next frame")
        return None

    def close(self, close_agent: Callable[[], None]) -> None:
        closing = self.submit(close_agent)
        self._worker.close()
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
