"""One frame of a game: what was played there, and what another agent would play."""

import time
import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import takewhile

from bot.agents import AgentFactory
from bot.replay.model import Replay
from engine import fog
from engine.agent import Thoughts
from engine.budget import Budget
from engine.errors import UserError
from engine.orders import Order
from engine.state import State
from protocol.answers import checked_thoughts, describe, orders_of
from protocol.clock import pregame_budget

PREGAME_MS = 1000
LEAD_IN_FRAMES = 20
LEAD_IN_FRAME_MS = 100


@dataclass(frozen=True, kw_only=True)
class PositionQuery:
    frame: int
    seats: tuple[int, ...] = (0, 1)
    factory: AgentFactory | None = None
    budget: Budget
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class PositionAnswer:
    name: str
    player: int
    is_recorded: bool
    orders: list[str]
    thoughts: Thoughts | None


@dataclass(frozen=True, kw_only=True)
class Position:
    frame: int
    board: str
    answers: list[PositionAnswer]
    next_decision: int | None
    """If none of the seats has an idle unit: the next frame on which one has."""


def examine(replay: Replay, query: PositionQuery) -> Position:
    state, turns = replay.frame_at(query.frame)
    answers = []
    for seat in query.seats:
        if turn := turns.get(seat):
            orders = _described(turn.orders, state)
            name, thoughts = replay.names[seat], turn.thoughts
            answers.append(
                PositionAnswer(
                    name=name, player=seat, is_recorded=True, orders=orders, thoughts=thoughts
                )
            )
        # Through fog, a client's recording does not hold what its opponent saw.
        is_seen = seat in turns or not replay.is_fogged
        if query.factory and is_seen:
            answers.append(_ask(query.factory, replay, seat, query))
    deciding = (
        later.time
        for later, _ in replay.frames()
        if later.time >= state.time and any(later.idle_units(seat) for seat in query.seats)
    )
    upcoming = next(deciding, None)
    return Position(
        frame=state.time,
        board=str(state),
        answers=answers,
        next_decision=None if upcoming == state.time else upcoming,
    )


def position_report(position: Position) -> Iterator[str]:
    yield position.board
    if position.next_decision is not None:
        yield f"\nNo unit is idle on this frame; the next is at frame {position.next_decision}."
    for answer in position.answers:
        verb = "played" if answer.is_recorded else "would play"
        yield f"\n{answer.name} {verb}, as player {answer.player}{_summary(answer.thoughts)}:"
        yield from (f"  {order}" for order in answer.orders or ["no orders"])


def _ask(factory: AgentFactory, replay: Replay, seat: int, query: PositionQuery) -> PositionAnswer:
    """The agent first plays the frames before, since a planner knows nothing on its first."""
    factory.warm_up()
    so_far = takewhile(lambda each: each.time <= query.frame, replay.states())
    *lead_in, state = (
        fog.view(each, seat) if replay.header.fog else each
        for each in deque(so_far, maxlen=LEAD_IN_FRAMES + 1)
    )
    pregame, step = (pregame_budget(ms, query.budget) for ms in (PREGAME_MS, LEAD_IN_FRAME_MS))
    try:
        with closing(factory.build(query.seed)) as agent:
            agent.prepare(replay.start, pregame.deadline(time.perf_counter()))
            for earlier in lead_in:
                agent.act(earlier, seat, step.deadline(time.perf_counter()))
            orders = orders_of(agent, state, seat, query.budget.deadline(time.perf_counter()))
            thoughts, _ = checked_thoughts(agent)
    except Exception as error:  # A user's agent may raise anything.
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise UserError(
            f"{factory.name} failed in {place.filename}, line {place.lineno}: {describe(error)}"
        ) from error
    return PositionAnswer(
        name=factory.name,
        player=seat,
        is_recorded=False,
        orders=_described(orders, state),
        thoughts=thoughts,
    )


def _described(orders: Sequence[Order], state: State) -> list[str]:
    lines = []
    for order in orders:
        unit = state.by_id.get(order.unit_id)
        who = f"{unit.type} {unit.id} at ({unit.x}, {unit.y})" if unit else f"unit {order.unit_id}"
        lines.append(f"{who}: {order.describe()}")
    return lines


def _summary(thoughts: Thoughts | None) -> str:
    if thoughts is None:
        return ""
    parts = (
        thoughts.plan,
        f"{thoughts.iterations} iterations" if thoughts.iterations else None,
        None if thoughts.value is None else f"value {thoughts.value:+.2f}",
    )
    return f" ({', '.join(filter(None, parts))})" if any(parts) else ""
