"""An agent kept to its time: whatever it does, legal orders are there by the cutoff."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from operator import index
from typing import Any

import structlog

from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.game import Game
from engine.limits import MAX_NUMBER
from engine.orders import Action, Order, Rejection
from engine.state import State
from protocol.clock import Allowance
from protocol.worker import Worker, describe, finishes_by

_LEAST_WAIT_SECONDS = 0.005
"""What an agent gets even if the request itself took the whole budget to arrive."""
_GRACE_SECONDS = 2.0
"""For overrunning the pre-game time, which microRTS does not enforce, and for closing."""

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


def orders_of(agent: Agent, state: State, player: int, deadline: Deadline) -> list[Order]:
    """Call `act`, which may be a user's own, and check what kind of thing came back."""
    answer: Any = agent.act(state, player, deadline)
    return [_plain(each) for each in (answer if isinstance(answer, Iterable) else [answer])]


def _plain(order: object) -> Order:
    """The order with Python's own integers in place of NumPy's, all within Java's range."""
    if not isinstance(order, Order):
        raise TypeError(f"act must return a list of Order, but gave {order!r}")
    unit_id, parameter, x, y = map(index, (order.unit_id, order.parameter, order.x, order.y))
    if max(abs(parameter), abs(x), abs(y)) > MAX_NUMBER:
        raise ValueError(f"{order!r} holds a number past {MAX_NUMBER}")
    product = None if order.product is None else str(order.product)
    return Order(unit_id, Action(order.action), parameter, product, x, y)


def thoughts_of(agent: Agent) -> Thoughts | None:
    try:
        return agent.thoughts()
    except Exception as error:
        log.debug("the agent cannot explain itself", error=describe(error))
        return None


def _fetch(thoughts: Future[Thoughts | None]) -> Thoughts | None:
    is_there = finishes_by(thoughts, time.perf_counter() + _GRACE_SECONDS)
    return thoughts.result() if is_there and not thoughts.exception() else None


class Pilot:
    """One seat of one game. The agent is built, called and closed on a thread of its own.

    Once `stopped` is done, no answer of the agent's is waited for.
    """

    def __init__(
        self,
        agent: Callable[[], Agent],
        fallback: Callable[[], Agent],
        state: State,
        stopped: Future[None],
    ) -> None:
        self._stopped = stopped
        self._worker = Worker("agent")
        self._agent = self._worker.submit(agent)
        self._call: Future[Any] | None = None
        self._fallback = fallback()
        self._game = Game(state)
        self._faults_logged: set[str] = set()

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._call = self._worker.submit(lambda: self._agent.result().prepare(state, deadline))
        self._stand_in(state, 0)  # Its first run is the slow one.
        if not finishes_by(self._call, deadline.at + _GRACE_SECONDS, self._stopped):
            log.warning("the agent is not back from its pre-game call")
        elif error := self._call.exception():
            log.warning("the agent failed before the game", exc_info=error)

    def decide(self, state: State, player: int, allowance: Allowance) -> Decision:
        least_wait = time.perf_counter() + _LEAST_WAIT_SECONDS
        # When the script will probably be needed, or is slow because it has never run, it runs
        # now and not after the cutoff.
        is_doubtful = self._call is None or not self._call.done()
        spare = self._stand_in(state, player) if is_doubtful else None
        asked = time.perf_counter()
        cutoff = max(allowance.cutoff, least_wait)
        orders, fault = self._ask(state, player, allowance.deadline, cutoff)
        ready = time.perf_counter()
        reply, illegal = (
            (spare or self._stand_in(state, player)) if fault else self._vet(state, player, orders)
        )
        return Decision(orders=reply, illegal=illegal, fault=fault, asked=asked, ready=ready)

    def review(self, decision: Decision, frame: int) -> Callable[[], Thoughts | None]:
        """Call once the orders have gone out, and call what it returns off the clock.

        That fetches the agent's thoughts, or logs its fault if it is the first of its kind.
        """
        if decision.fault is None:
            return partial(_fetch, self._worker.submit(lambda: thoughts_of(self._agent.result())))
        error = self._call.exception() if self._call and self._call.done() else None
        return partial(self._log_fault, decision.fault, frame, error)

    def close(self) -> None:
        closing = self._worker.submit(lambda: self._agent.result().close())
        self._worker.close()
        self._fallback.close()
        if not finishes_by(closing, time.perf_counter() + _GRACE_SECONDS):
            log.warning("the agent is still busy after the game")

    def _log_fault(self, fault: str, frame: int, error: BaseException | None) -> None:
        kind = fault.partition(":")[0]
        if kind not in self._faults_logged:
            self._faults_logged.add(kind)
            log.warning("a script stood in", fault=fault, frame=frame, exc_info=error)

    def _stand_in(self, state: State, player: int) -> _Reply:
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
        self._call = call = self._worker.submit(
            lambda: orders_of(self._agent.result(), state, player, deadline)
        )
        if not finishes_by(call, cutoff, self._stopped):
            return [], "the agent overran its time"
        if error := call.exception():
            return [], describe(error)
        return call.result(), None
