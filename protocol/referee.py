"""The referee: the one game loop of our own engine."""

import math
import time
from collections.abc import Sequence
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
from engine.outcome import Reason, Result, Turn, broken_off_result, final_result, forfeit_result
from engine.state import State
from protocol import interpreter
from protocol.answers import describe, orders_of, storable
from protocol.clock import TimeManager, is_late, pregame_budget
from protocol.observers import Observers
from protocol.remote import RemoteAgent
from protocol.threads import GRACE_SECONDS, AgentThread, finishes_by

_Value = TypeVar("_Value")

_SLEEP_FRAMES = 10

log = structlog.get_logger()


class NoAnswerError(UserError):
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
    is_trusted: bool = False
    """For speed, the agent is called directly: no pre-game call, clock, checks or thoughts.

    If both seats are trusted, the frames on which no unit is idle are skipped.
    """


@dataclass(frozen=True, kw_only=True)
class RefereeSettings:
    fog: bool = False
    pregame_ms: int = 1000
    """0 skips the pre-game call."""
    strict_time: bool = False
    patience_s: float = 60.0
    """How long a player may take to start, or stay silent past its budget, before it has hung."""


def forfeit_for(error: BaseException, player: int) -> tuple[Reason, str]:
    """Why a player's error loses it the game. A `SetupError` is nobody's loss, and is raised."""
    if isinstance(error, SetupError):
        raise error
    if isinstance(error, UserError):
        return Reason.HANG if isinstance(error, NoAnswerError) else Reason.CRASH, storable(error)
    log.warning("an agent failed", player=player, exc_info=error)
    return Reason.CRASH, describe(error)


def play_game(
    game: Game,
    frame_limit: int,
    seats: Sequence[Seat],
    settings: RefereeSettings,
    observers: Observers,
) -> Result:
    """Play one game and close its agents. A player's fault loses it the game, and is not raised."""
    players = [_RefereedSeat(number, seat, settings) for number, seat in enumerate(seats)]
    result, cause = None, ""
    with interpreter.playing(), ExitStack() as resources:
        for player in players:
            resources.callback(player.close)
        try:
            result = _play(game, frame_limit, players, observers)
            for player in players:
                player.send_result(result)
            return result
        except SetupError as error:
            cause = str(error)
            raise
        finally:
            observers.finish(result or broken_off_result(game.time, cause), game.state())


def _play(
    game: Game, frame_limit: int, players: Sequence["_RefereedSeat"], observers: Observers
) -> Result:
    skips_frames = all(player.is_trusted for player in players)
    try:
        for player in players:
            player.start(game.state())
        while not game.is_over and game.time < frame_limit:
            state = game.state()
            turns = {player.number: player.take_turn(game, state) for player in players}
            orders = [*turns[0].orders, *turns[1].orders]
            game.issue(orders)
            next_frame = _next_decision(state, orders) if skips_frames else state.time + 1
            game.advance_to(min(next_frame, frame_limit))
            observers.frame(state, turns)
            interpreter.collect_young()
    except _ForfeitError as forfeit:
        return forfeit_result(forfeit.player, game.time, forfeit.reason, str(forfeit))
    return final_result(game.winner, game.time, is_elimination=game.is_over)


def _next_decision(state: State, orders: list[Order]) -> int:
    """The frame on which the first order ends. Two that clash last as long as the shorter."""
    table, units = state.table, state.by_id
    running = [*state.underway, *((order, state.time) for order in orders)]
    if len(running) < sum(unit.player >= 0 for unit in state.units):
        return state.time + 1
    ends = (
        start + each.duration(table[units[each.unit_id].type], table) for each, start in running
    )
    return max(min(ends), state.time + 1)


class _ForfeitError(Exception):
    def __init__(self, player: int, reason: Reason, cause: str) -> None:
        super().__init__(cause)
        self.player = player
        self.reason = reason


class _RefereedSeat:
    """A seat during a game. Its agent runs on a thread of its own, so a hang can be detected."""

    def __init__(self, number: int, seat: Seat, settings: RefereeSettings) -> None:
        self.number = number
        self.is_trusted = seat.is_trusted
        self._agent = seat.agent
        self._remote = seat.agent if isinstance(seat.agent, RemoteAgent) else None
        self._proxy = seat.agent if isinstance(seat.agent, Proxy) else None
        self._budget = seat.budget
        self._settings = settings
        self._thread = AgentThread(f"player {number}")
        self._time = TimeManager()

    def start(self, state: State) -> None:
        """As in microRTS, the pre-game state hides nothing, even under fog."""
        remote, milliseconds, submit = self._remote, self._settings.pregame_ms, self._thread.submit
        if remote:
            self._await(submit(remote.begin, state.table, self._budget, self._settings.fog), 0)
        if milliseconds and remote:
            self._await(submit(remote.pregame, state, milliseconds), milliseconds)
        elif milliseconds and not self.is_trusted:
            deadline = pregame_budget(milliseconds, self._budget).deadline(time.perf_counter())
            self._await(submit(self._agent.prepare, state, deadline), milliseconds)

    def take_turn(self, game: Game, state: State) -> Turn:
        seen = fog.view(state, self.number) if self._settings.fog else state
        if self.is_trusted:
            return self._trusted_turn(seen)
        decision = self._thread.submit(self._act, seen)
        self._thread.request_thoughts(self._agent, decision)
        asked, milliseconds = self._await(decision, self._budget.milliseconds or 0)
        thoughts = self._thread.await_thoughts(math.inf)
        late = is_late(milliseconds, self._budget)
        if late and self._settings.strict_time:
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

    def send_result(self, result: Result) -> None:
        """Nothing that a bot does with the result changes it."""
        if remote := self._remote:
            sending = self._thread.submit(remote.announce, result.winner)
            finishes_by(sending, time.perf_counter() + GRACE_SECONDS)

    def close(self) -> None:
        if self._remote:
            self._remote.close()
        self._thread.close(self._agent.close)

    def _trusted_turn(self, state: State) -> Turn:
        deadline = self._budget.deadline(time.perf_counter())
        try:
            return Turn(orders=tuple(self._agent.act(state, self.number, deadline)))
        except Exception as error:
            raise _ForfeitError(self.number, *forfeit_for(error, self.number)) from error

    def _act(self, state: State) -> tuple[list[Order], float]:
        allowance = self._time.allow(self._budget, time.perf_counter())
        orders = orders_of(self._agent, state, self.number, allowance.deadline)
        ready = time.perf_counter() - (self._proxy.transport_ms / 1e3 if self._proxy else 0)
        self._time.record(allowance, ready, ready)
        return orders, (ready - allowance.start) * 1e3

    def _await(self, call: Future[_Value], milliseconds: float) -> _Value:
        seconds = milliseconds / 1e3 + self._settings.patience_s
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
