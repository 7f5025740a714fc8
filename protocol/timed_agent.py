"""An agent kept to its time: given a fallback, legal orders are there by the cutoff."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import structlog

from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.game import Game
from engine.orders import Order, Rejection
from engine.state import State
from protocol.agent_thread import GRACE_SECONDS, AgentThread
from protocol.answers import orders_of
from protocol.clock import Allowance
from protocol.worker import describe, finishes_by

_LEAST_WAIT_SECONDS = 0.005
"""What an agent gets even if the request itself took the whole budget to arrive."""
_LEAST_THOUGHTS_SECONDS = 0.01

_Reply = tuple[tuple[Order, ...], tuple[Rejection, ...]]
"""One order for each idle unit, and the orders withheld."""

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Decision:
    orders: tuple[Order, ...]
    """One for each idle unit."""
    illegal: tuple[Rejection, ...]
    fault: str | None
    asked: float
    ready: float
    """When the agent was back, or was given up on."""


class AgentError(Exception):
    """An agent that has no fallback threw."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(describe(error))
        self.error = error


def _fetch(thoughts: Future[Thoughts | None]) -> Thoughts | None:
    is_there = finishes_by(thoughts, time.perf_counter() + GRACE_SECONDS)
    return thoughts.result() if is_there and not thoughts.exception() else None


class TimedAgent:
    """One seat of one game. The agent is built, called and closed on a thread of its own.

    Once `stopped` is done, no answer of the agent's is waited for. Without a fallback, it is waited
    for until then, and its error is raised as `AgentError`.
    """

    def __init__(
        self,
        agent: Callable[[], Agent],
        fallback: Callable[[], Agent] | None,
        state: State,
        stopped: Future[None],
    ) -> None:
        self._stopped = stopped
        self._thread = AgentThread("agent")
        self._agent = self._thread.submit(agent)
        self._call: Future[Any] | None = None
        self._fallback = fallback() if fallback else None
        self._game = Game(state)
        self._faults_logged: set[str] = set()

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._call = self._thread.submit(lambda: self._agent.result().prepare(state, deadline))
        self._stand_in(state, 0)  # Its first run is the slow one.
        # microRTS does not enforce the pre-game time.
        cutoff = deadline.at + GRACE_SECONDS if self._fallback else math.inf
        if not finishes_by(self._call, cutoff, self._stopped):
            log.warning("the agent is not back from its pre-game call")
        elif error := self._error_of(self._call):
            log.warning("the agent failed before the game", exc_info=error)

    def decide(self, state: State, player: int, allowance: Allowance) -> Decision:
        soon = time.perf_counter() + _LEAST_THOUGHTS_SECONDS
        self._thread.await_thoughts(max(allowance.deadline.at, soon))
        soon = time.perf_counter() + _LEAST_WAIT_SECONDS
        cutoff = max(allowance.cutoff, soon) if self._fallback else math.inf
        # When the script will probably be needed, or is slow because it has never run, it runs
        # now and not after the cutoff.
        is_doubtful = self._call is None or not self._call.done()
        spare = self._stand_in(state, player, allowance.script_by) if is_doubtful else None
        asked = time.perf_counter()
        orders, fault = self._ask(state, player, allowance.deadline, cutoff)
        ready = time.perf_counter()
        if fault:
            reply, illegal = spare or self._stand_in(state, player, allowance.script_by)
        else:
            reply, illegal = self._vet(state, player, orders)
        return Decision(orders=reply, illegal=illegal, fault=fault, asked=asked, ready=ready)

    def review(self, decision: Decision, frame: int) -> Callable[[], Thoughts | None]:
        """Call once the orders have gone out, and call what it returns off the clock.

        That fetches the agent's thoughts, or logs its fault if it is the first of its kind.
        """
        if self._call and decision.fault is None:
            return partial(_fetch, self._thread.request_thoughts(self._agent.result(), self._call))
        error = self._call.exception() if self._call and self._call.done() else None
        return partial(self._log_fault, decision.fault or "", frame, error)

    def close(self) -> None:
        self._thread.close(self._close_agent)
        if self._fallback:
            self._fallback.close()

    def _close_agent(self) -> None:
        if not self._agent.exception():
            self._agent.result().close()

    def _error_of(self, call: Future[Any]) -> BaseException | None:
        error = call.exception()
        if error and self._fallback is None:
            raise AgentError(error)
        return error

    def _log_fault(self, fault: str, frame: int, error: BaseException | None) -> None:
        kind = fault.partition(":")[0]
        if kind not in self._faults_logged:
            self._faults_logged.add(kind)
            log.warning("a script stood in", fault=fault, frame=frame, exc_info=error)

    def _stand_in(self, state: State, player: int, latest: float = math.inf) -> _Reply:
        if self._fallback is None or time.perf_counter() > latest:
            return self._vet(state, player, [])
        try:
            orders = self._fallback.act(state, player, Deadline(at=time.perf_counter()))
        except Exception as error:
            log.debug("the script failed too, so all units wait", error=describe(error))
            orders = []
        return self._vet(state, player, orders)

    def _vet(self, state: State, player: int, orders: list[Order]) -> _Reply:
        rejected: list[Rejection] = []
        if orders:
            self._game.load(state)
            orders, rejected = self._game.vet(player, orders)
        # microRTS puts an idle unit that is left out to sleep for ten frames.
        ordered = {order.unit_id for order in orders}
        waits = [Order.wait(unit.id) for unit in state.idle_units(player) if unit.id not in ordered]
        return (*orders, *waits), tuple(rejected)

    def _ask(
        self, state: State, player: int, deadline: Deadline, cutoff: float
    ) -> tuple[list[Order], str | None]:
        if self._call and not finishes_by(self._call, deadline.at, self._stopped):
            return [], "the agent is still busy with an earlier request"
        self._call = call = self._thread.submit(
            lambda: orders_of(self._agent.result(), state, player, deadline)
        )
        if not finishes_by(call, cutoff, self._stopped):
            return [], "the agent overran its time"
        if error := self._error_of(call):
            return [], describe(error)
        return call.result(), None
