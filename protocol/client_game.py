"""One game as the bot sees it, from its first state to its result."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple

import structlog

from engine.agent import Agent, Thoughts
from engine.budget import Budget
from engine.outcome import Observer, Reason, Result, Turn, broken_off_result
from engine.state import State
from protocol import interpreter
from protocol.clock import RequestSize, TimeManager, is_late, pregame_budget
from protocol.observers import Observers
from protocol.threads import GRACE_SECONDS, CallThread, finishes_by
from protocol.timed_agent import Reply, TimedAgent

_PREGAME_MARGIN = 0.03

log = structlog.get_logger()


class GameStart(NamedTuple):
    """What is known at a game's first `getAction`."""

    player: int
    budget: Budget
    fog: bool


@dataclass(frozen=True, kw_only=True)
class BotConfig:
    """What a session plays with. The factories are called once for each game."""

    agent: Callable[[], Agent]
    fallback: Callable[[], Agent] | None
    """A cheap script, whose orders go out when the agent throws or overruns.

    Without one, an agent that overruns is late, and one that throws ends the session.
    """
    observers: Callable[[GameStart], Iterable[Observer]] = lambda _: ()
    budget: Budget | None = None
    """Replaces the server's."""
    is_own_server: bool = False
    """Ours counts the pre-game time in iterations if it counts frames so, to repeat games."""


@dataclass(frozen=True, kw_only=True)
class ActionRequest:
    """A `getAction`, decoded."""

    state: State
    player: int
    budget: Budget
    arrived: float
    size: int
    marked_as_fog: bool


class ClientGame:
    """Observers and the log run on the `reporter`, so that a slow one delays no answer."""

    def __init__(
        self, bot: BotConfig, state: State, reporter: CallThread, stopped: Future[None]
    ) -> None:
        self.latest = state
        self.player: int | None = None
        """Unknown until the first frame."""
        self._bot = bot
        self._reporter = reporter
        self._pregame: State | None = None
        self._time = TimeManager()
        self._observers = Observers(())
        self._faults_logged: set[str] = set()
        with ExitStack() as stack:
            stack.enter_context(interpreter.playing())
            self._agent = TimedAgent(bot.agent, bot.fallback, state, stopped)
            stack.callback(self._agent.close)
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
        allowed = Budget(milliseconds=milliseconds)
        if self._bot.is_own_server:
            allowed = pregame_budget(milliseconds, budget)
        self._agent.prepare(self.latest, allowed.deadline(arrived, milliseconds * _PREGAME_MARGIN))

    def decide(self, request: ActionRequest) -> Reply:
        size = RequestSize(request.size, len(request.state.units))
        allowance = self._time.allow(request.budget, request.arrived, size)
        return self._agent.decide(request.state, request.player, allowance)

    def record(self, request: ActionRequest, reply: Reply) -> None:
        """Call as soon as the reply has been sent."""
        milliseconds = (time.perf_counter() - request.arrived) * 1e3
        if self.player is None:
            self._reporter.submit(self._start_observers, request)
        self.latest, self.player = request.state, request.player
        thoughts = self._agent.request_thoughts(reply)
        self._reporter.submit(self._report, request, reply, milliseconds, thoughts)
        interpreter.collect_young()
        # This work counts as overhead, since the next request may be waiting behind it.
        self._time.record(reply.allowance, reply.ready, time.perf_counter())

    def end(self, winner: int | None, cause: str = "") -> Result | None:
        """A winner of `None` breaks the game off. A game with no frame has no result."""
        self._resources.close()
        if self.player is None:
            return None
        frames = self.latest.time + 1
        if winner is None:
            result = broken_off_result(frames, cause)
        else:
            result = Result(winner=winner, frames=frames, reason=Reason.UNTOLD)
        # The reporter may not have started the observers yet, so they are looked up there.
        self._reporter.submit(lambda: self._observers.finish(result, None))
        return result

    def _start_observers(self, first: ActionRequest) -> None:
        state, pregame = first.state, self._pregame
        # JSON does not mark fog, but a game cannot start with no enemy, or with units gone.
        is_hiding = not state.units_of(1 - first.player) or bool(
            pregame and pregame.time == state.time and len(state.units) < len(pregame.units)
        )
        start = GameStart(first.player, first.budget, fog=first.marked_as_fog or is_hiding)
        try:
            self._observers = Observers(self._bot.observers(start))
        except Exception:
            log.exception("the game cannot be observed, but goes on")

    def _report(
        self, request: ActionRequest, reply: Reply, ms: float, thoughts: Future[Thoughts | None]
    ) -> None:
        frame = request.state.time
        if reply.fault and (kind := reply.fault.partition(":")[0]) not in self._faults_logged:
            self._faults_logged.add(kind)
            log.warning("a script stood in", fault=reply.fault, frame=frame, exc_info=reply.error)
        is_back = finishes_by(thoughts, time.perf_counter() + GRACE_SECONDS)
        turn = Turn(
            orders=reply.orders,
            milliseconds=ms,
            late=is_late(ms, request.budget),
            illegal=reply.illegal,
            fault=reply.fault,
            thoughts=thoughts.result() if is_back and not thoughts.exception() else None,
        )
        self._observers.frame(request.state, {request.player: turn})
        log.debug(
            "frame",
            frame=frame,
            ms=round(ms, 2),
            agent_ms=round((reply.ready - reply.asked) * 1e3, 2),
            iterations=turn.thoughts.iterations if turn.thoughts else 0,
            fault=turn.fault,
        )
        for order, reason in turn.illegal:
            log.debug("order withheld", unit=order.unit_id, reason=reason)
