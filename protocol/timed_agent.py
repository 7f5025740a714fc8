"""An agent under a time limit: with a fallback, legal orders are ready by the cutoff."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import structlog

from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.game import Game
from engine.orders import Order, Rejection
from engine.state import State
from protocol.answers import describe, orders_of
from protocol.clock import Allowance
from protocol.threads import GRACE_SECONDS, NO_THOUGHTS, AgentThread, finishes_by

_LEAST_WAIT_SECONDS = 0.005
"""What an agent gets even if the request itself took the whole budget to arrive."""
_LEAST_THOUGHTS_SECONDS = 0.01

_Vetted = tuple[tuple[Order, ...], tuple[Rejection, ...]]
"""One order for each idle unit, and the orders withheld."""
_Answer = tuple[list[Order], str | None, BaseException | None]
"""The agent's orders, or why there are none and what it raised."""

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Reply:
    orders: tuple[Order, ...]
    """One for each idle unit."""
    illegal: tuple[Rejection, ...]
    fault: str | None
    error: BaseException | None
    allowance: Allowance
    asked: float
    ready: float
    """When the agent was back, or was given up on."""


class AgentError(Exception):
    """An agent that has no fallback threw."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(describe(error))
        self.error = error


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

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._call = self._thread.submit(lambda: self._agent.result().prepare(state, deadline))
        self._fallback_orders(state, 0)  # Its first run is the slow one.
        # microRTS does not enforce the pre-game time.
        cutoff = deadline.at + GRACE_SECONDS if self._fallback else math.inf
        if not finishes_by(self._call, cutoff, self._stopped):
            log.warning("the agent is not back from its pre-game call")
        elif error := self._error_of(self._call):
            log.warning("the agent failed before the game", exc_info=error)

    def decide(self, state: State, player: int, allowance: Allowance) -> Reply:
        soon = time.perf_counter() + _LEAST_THOUGHTS_SECONDS
        self._thread.await_thoughts(max((allowance.start + allowance.deadline.at) / 2, soon))
        soon = time.perf_counter() + _LEAST_WAIT_SECONDS
        cutoff = max(allowance.cutoff, soon) if self._fallback else math.inf
        # When the script will probably be needed, or is slow because it has never run, it runs
        # now and not after the cutoff.
        may_need_script = self._call is None or not self._call.done()
        spare = (
            self._fallback_orders(state, player, allowance.script_by) if may_need_script else None
        )
        asked = time.perf_counter()
        given, fault, error = self._ask(state, player, allowance.deadline, cutoff)
        ready = time.perf_counter()
        if fault:
            orders, illegal = spare or self._fallback_orders(state, player, allowance.script_by)
        else:
            orders, illegal = self._vet(state, player, given)
        return Reply(
            orders=orders,
            illegal=illegal,
            fault=fault,
            error=error,
            allowance=allowance,
            asked=asked,
            ready=ready,
        )

    def request_thoughts(self, reply: Reply) -> Future[Thoughts | None]:
        """Call once the orders have gone out, and wait for the result off the clock."""
        if reply.fault or self._call is None:
            return NO_THOUGHTS
        return self._thread.request_thoughts(self._agent.result(), self._call)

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

    def _fallback_orders(self, state: State, player: int, latest: float = math.inf) -> _Vetted:
        if self._fallback is None or time.perf_counter() > latest:
            return self._vet(state, player, [])
        try:
            orders = self._fallback.act(state, player, Deadline(at=time.perf_counter()))
        except Exception as error:
            log.debug("the script failed too, so all units wait", error=describe(error))
            orders = []
        return self._vet(state, player, orders)

    def _vet(self, state: State, player: int, orders: list[Order]) -> _Vetted:
        rejected: list[Rejection] = []
        if orders:
            self._game.load(state)
            orders, rejected = self._game.vet(player, orders)
        # microRTS puts an idle unit that is left out to sleep for ten frames.
        ordered = {order.unit_id for order in orders}
        waits = [Order.wait(unit.id) for unit in state.idle_units(player) if unit.id not in ordered]
        return (*orders, *waits), tuple(rejected)

    def _ask(self, state: State, player: int, deadline: Deadline, cutoff: float) -> _Answer:
        if self._call and not finishes_by(self._call, deadline.at, self._stopped):
            return [], "the agent is still busy with an earlier request", None
        self._call = call = self._thread.submit(self._act, state, player, deadline)
        if not finishes_by(call, cutoff, self._stopped):
            return [], "the agent overran its time", None
        if error := self._error_of(call):
            return [], describe(error), error
        return call.result(), None, None

    def _act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        return orders_of(self._agent.result(), state, player, deadline)
