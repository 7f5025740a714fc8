"""One game as the bot sees it, from its first state to its result."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, replace

import structlog

from engine.agent import Agent
from engine.budget import Budget
from engine.orders import Order
from engine.outcome import DRAW, Observer, Reason, Result, Turn
from engine.state import State
from protocol import interpreter
from protocol.clock import RequestSize, TimeManager, is_late, pregame_budget
from protocol.observers import Observers
from protocol.timed_agent import TimedAgent
from protocol.worker import Worker

_PREGAME_MARGIN = 0.03

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Opening:
    """What is known at a game's first `getAction`."""

    state: State
    pregame: State | None
    player: int
    budget: Budget
    fog: bool


@dataclass(frozen=True, kw_only=True)
class Bot:
    """What a session plays with. The factories are called once for each game."""

    agent: Callable[[], Agent]
    fallback: Callable[[], Agent] | None
    """A cheap script, whose orders go out when the agent throws or overruns.

    Without one, an agent that overruns is late, and one that throws ends the session.
    """
    observers: Callable[[Opening], Iterable[Observer]] = lambda _: ()
    budget: Budget | None = None
    """Replaces the server's."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """A `getAction`, decoded."""

    state: State
    player: int
    budget: Budget
    arrived: float
    size: int
    marked_as_fog: bool


class ClientGame:
    """Observers and the log run on the `reporter`, so that a slow one delays no answer."""

    def __init__(self, bot: Bot, state: State, reporter: Worker, stopped: Future[None]) -> None:
        self.latest = state
        self.player: int | None = None
        """Unknown until the first frame."""
        self._bot = bot
        self._reporter = reporter
        self._pregame: State | None = None
        self._time = TimeManager()
        self._audience = Observers(())
        with ExitStack() as stack:
            stack.enter_context(interpreter.playing())
            self._pilot = TimedAgent(bot.agent, bot.fallback, state, stopped)
            stack.callback(self._pilot.close)
            self._resources = stack.pop_all()

    def continues_with(self, state: State, player: int) -> bool:
        """A server may start another game without having said `gameOver`."""
        latest = self.latest
        return (
            self.player in (None, player)
            and state.time >= latest.time
            and (state.width, state.terrain) == (latest.width, latest.terrain)
            and state.table is latest.table
        )

    def prepare(self, milliseconds: int, budget: Budget, arrived: float) -> None:
        self._pregame = self.latest
        allowed = pregame_budget(milliseconds, budget)
        self._pilot.prepare(self.latest, allowed.deadline(arrived, milliseconds * _PREGAME_MARGIN))

    def answer(self, question: Question, send: Callable[[tuple[Order, ...]], None]) -> None:
        state, player, budget = question.state, question.player, question.budget
        size = RequestSize(question.size, len(state.units))
        allowance = self._time.allow(budget, question.arrived, size)
        decision = self._pilot.decide(state, player, allowance)
        send(decision.orders)
        milliseconds = (time.perf_counter() - question.arrived) * 1e3

        if self.player is None:
            self._reporter.submit(lambda: self._gather_audience(question))
        self.latest, self.player = state, player
        turn = Turn(
            orders=decision.orders,
            milliseconds=milliseconds,
            late=is_late(milliseconds, budget),
            illegal=decision.illegal,
            fault=decision.fault,
        )
        review = self._pilot.review(decision, state.time)
        agent_ms = (decision.ready - decision.asked) * 1e3
        self._reporter.submit(
            lambda: self._report(question, replace(turn, thoughts=review()), agent_ms)
        )
        interpreter.tidy()
        # The chores count as overhead, since the next request may be waiting behind them.
        self._time.record(allowance, decision.ready, time.perf_counter())

    def end(self, winner: int | None, detail: str = "") -> Result | None:
        """A winner of `None` breaks the game off. A game with no frame has no result."""
        self._resources.close()
        if self.player is None:
            return None
        result = Result(
            winner=DRAW if winner is None else winner,
            frames=self.latest.time + 1,
            reason=Reason.BROKEN_OFF if winner is None else Reason.UNTOLD,
            detail=detail,
        )
        self._reporter.submit(lambda: self._audience.finish(result, None))
        return result

    def _gather_audience(self, first: Question) -> None:
        state, pregame = first.state, self._pregame
        # JSON does not mark fog, but a game cannot start with no enemy, or with units gone.
        is_hiding = not state.units_of(1 - first.player) or bool(
            pregame and pregame.time == state.time and len(state.units) < len(pregame.units)
        )
        opening = Opening(
            state=state,
            pregame=pregame,
            player=first.player,
            budget=first.budget,
            fog=first.marked_as_fog or is_hiding,
        )
        try:
            self._audience = Observers(self._bot.observers(opening))
        except Exception:
            log.exception("the game cannot be observed, but goes on")

    def _report(self, question: Question, turn: Turn, agent_ms: float) -> None:
        self._audience.frame(question.state, {question.player: turn})
        log.debug(
            "frame",
            frame=question.state.time,
            ms=round(turn.milliseconds, 2),
            agent_ms=round(agent_ms, 2),
            iterations=turn.thoughts.iterations if turn.thoughts else 0,
            fault=turn.fault,
        )
        for order, reason in turn.illegal:
            log.debug("order withheld", unit=order.unit_id, reason=reason)
