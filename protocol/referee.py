"""The game loop of our own engine."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol, TypeVar, runtime_checkable

import structlog

from engine import fog
from engine.agent import Agent
from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import SetupError, UserError
from engine.game import Game
from engine.orders import Action, Order
from engine.outcome import DRAW, Observer, Reason, Result, Turn
from engine.state import State
from protocol import interpreter
from protocol.agent_thread import GRACE_SECONDS, AgentThread
from protocol.answers import orders_of
from protocol.clock import TimeManager, is_late, pregame_budget
from protocol.observers import Observers
from protocol.remote import RemoteAgent
from protocol.worker import describe, finishes_by, storable

_Value = TypeVar("_Value")

_SLEEP_FRAMES = 10

log = structlog.get_logger()


class SilenceError(UserError):
    """Raised by an agent that stands for a player who never answered: a hang, not a crash."""


@runtime_checkable
class Proxy(Protocol):
    """An agent that we run in another process. The way there and back is not on its clock."""

    transport_ms: float
    """Of the last `act`."""


@dataclass(frozen=True, kw_only=True)
class Seat:
    agent: Agent
    budget: Budget = DEFAULT_BUDGET


@dataclass(frozen=True, kw_only=True)
class Conditions:
    frame_limit: int
    fog: bool = False
    pregame_ms: int = 1000
    """0 skips the pre-game call."""
    strict_time: bool = False
    seed: int = 0
    hang_seconds: float = 60.0
    """How long past its budget a player may stay silent before it forfeits."""


def seat_seed(seed: int, seat: int) -> int:
    """The seed of a seat's agent in the game of this seed."""
    return 2 * seed + seat


def forfeit_for(error: BaseException, player: int) -> tuple[Reason, str]:
    """Why a player's error loses it the game. A `SetupError` is nobody's loss, and is raised."""
    if isinstance(error, SetupError):
        raise error
    if isinstance(error, UserError):
        return Reason.HANG if isinstance(error, SilenceError) else Reason.CRASH, storable(error)
    log.warning("an agent failed", player=player, exc_info=error)
    return Reason.CRASH, describe(error)


def play_game(
    start: State,
    seats: Sequence[Seat],
    conditions: Conditions,
    observers: Iterable[Observer] = (),
    tally: Observer | None = None,
) -> Result:
    """Play one game and close its agents. A player's fault loses it the game, and is not raised."""
    audience = Observers(observers, tally)
    game = Game(start, conditions.seed)
    players = [_Player(number, seat, conditions) for number, seat in enumerate(seats)]
    result, why = None, ""
    with interpreter.playing(), ExitStack() as leaving:
        for player in players:
            leaving.callback(player.leave)
        try:
            result = _play(game, players, conditions, audience)
            for player in players:
                player.hear(result)
            return result
        except SetupError as error:
            why = str(error)
            raise
        finally:
            stopped = Result(winner=DRAW, frames=game.time, reason=Reason.BROKEN_OFF, detail=why)
            audience.finish(result or stopped, game.state())


def _play(
    game: Game, players: Sequence["_Player"], conditions: Conditions, audience: Observers
) -> Result:
    try:
        for player in players:
            player.join(game.state())
        while not game.is_over and game.time < conditions.frame_limit:
            state = game.state()
            turns = {player.number: player.take_turn(game, state) for player in players}
            game.step(turns[0].orders, turns[1].orders)
            audience.frame(state, turns)
            interpreter.tidy()
    except _ForfeitError as forfeit:
        winner = 1 - forfeit.player
        return Result(winner=winner, frames=game.time, reason=forfeit.reason, detail=str(forfeit))
    if game.is_over:
        return Result(winner=game.winner, frames=game.time, reason=Reason.ELIMINATION)
    return Result(winner=DRAW, frames=game.time, reason=Reason.FRAME_LIMIT)


class _ForfeitError(Exception):
    def __init__(self, player: int, reason: Reason, detail: str) -> None:
        super().__init__(f"player {player}: {detail}")
        self.player = player
        self.reason = reason


class _Player:
    """A seat during a game. Its agent runs on a thread of its own, so a hang can be judged."""

    def __init__(self, number: int, seat: Seat, conditions: Conditions) -> None:
        self.number = number
        self._agent = seat.agent
        self._remote = seat.agent if isinstance(seat.agent, RemoteAgent) else None
        self._proxy = seat.agent if isinstance(seat.agent, Proxy) else None
        self._budget = seat.budget
        self._conditions = conditions
        self._thread = AgentThread(f"player {number}")
        self._time = TimeManager()

    def join(self, state: State) -> None:
        """As in microRTS, the pre-game state hides nothing, even under fog."""
        remote, milliseconds = self._remote, self._conditions.pregame_ms
        if remote:
            self._call(lambda: remote.begin(state.table, self._budget, fog=self._conditions.fog), 0)
        if milliseconds and remote:
            self._call(lambda: remote.study(state, milliseconds), milliseconds)
        elif milliseconds:
            deadline = pregame_budget(milliseconds, self._budget).deadline(time.perf_counter())
            self._call(lambda: self._agent.prepare(state, deadline), milliseconds)

    def take_turn(self, game: Game, state: State) -> Turn:
        seen = fog.view(state, self.number) if self._conditions.fog else state
        decision = self._thread.submit(lambda: self._act(seen))
        self._thread.request_thoughts(self._agent, decision)
        asked, milliseconds = self._result_of(decision, self._budget.milliseconds or 0)
        thoughts = self._thread.await_thoughts(math.inf)
        late = is_late(milliseconds, self._budget)
        if late and self._conditions.strict_time:
            detail = f"took {milliseconds:.0f} ms of a budget of {self._budget.milliseconds:g}"
            raise _ForfeitError(self.number, Reason.LATE, detail)
        legal, illegal = game.vet(self.number, asked) if asked else ([], [])
        for order, reason in illegal:
            log.debug("illegal order", player=self.number, unit=order.unit_id, reason=reason)
        return Turn(
            orders=tuple(as_microrts_takes(asked, state, self.number) if self._remote else legal),
            milliseconds=milliseconds,
            late=late,
            illegal=tuple(illegal),
            thoughts=thoughts,
        )

    def hear(self, result: Result) -> None:
        """Nothing that a bot does with the news changes it."""
        if remote := self._remote:
            telling = self._thread.submit(lambda: remote.announce(result.winner))
            finishes_by(telling, time.perf_counter() + GRACE_SECONDS)

    def leave(self) -> None:
        if self._remote:
            self._remote.close()
        self._thread.close(self._agent.close)

    def _act(self, state: State) -> tuple[list[Order], float]:
        allowance = self._time.allow(self._budget, time.perf_counter())
        orders = orders_of(self._agent, state, self.number, allowance.deadline)
        ready = time.perf_counter() - (self._proxy.transport_ms / 1e3 if self._proxy else 0)
        self._time.record(allowance, ready, ready)
        return orders, (ready - allowance.start) * 1e3

    def _call(self, call: Callable[[], None], milliseconds: float) -> None:
        self._result_of(self._thread.submit(call), milliseconds)

    def _result_of(self, call: Future[_Value], milliseconds: float) -> _Value:
        seconds = milliseconds / 1e3 + self._conditions.hang_seconds
        if not finishes_by(call, time.perf_counter() + seconds):
            raise _ForfeitError(self.number, Reason.HANG, f"no answer in {seconds:g} s")
        if error := call.exception():
            raise _ForfeitError(self.number, *forfeit_for(error, self.number))
        return call.result()


def as_microrts_takes(orders: list[Order], state: State, player: int) -> list[Order]:
    """A socket bot meets the real game's rules for illegal orders and for units left out.

    Refused are only the orders that microRTS would die of, or carry out for the enemy.
    """
    own = {unit.id for unit in state.units_of(player)}
    taken = [
        order
        for order in orders
        if order.unit_id in own
        and (order.action != Action.PRODUCE or order.product in state.table.numbers)
    ]
    ordered = {order.unit_id for order in taken}
    left_out = (unit for unit in state.idle_units(player) if unit.id not in ordered)
    return taken + [Order.wait(unit.id, _SLEEP_FRAMES) for unit in left_out]
