"""A game between built-in agents, without the referee's threads and without its idle frames."""

import time
from collections.abc import Sequence
from contextlib import ExitStack

from bot.agents import PresetFactory
from bot.arena.job import GameJob
from bot.arena.tally import Tally
from bot.replay.format import Engine
from engine.game import Game
from engine.orders import Order
from engine.outcome import DRAW, Reason, Result, Turn
from engine.state import State
from protocol.referee import Seat

_KINDS = ("script", "search", "htn")
"""They need no pre-game time, give only legal orders, and do nothing while no unit is idle."""


def can_sprint(job: GameJob) -> bool:
    sources = [player.source for player in job.players]
    is_plain = job.engine == Engine.PYTHON and not (job.terms.fog or job.terms.strict_time)
    return is_plain and all(isinstance(s, PresetFactory) and s.kind in _KINDS for s in sources)


def sprint(job: GameJob, seats: Sequence[Seat]) -> tuple[Result, str]:
    """The game that the referee would play, and its digest. An agent's error is raised."""
    game, tally = Game(job.map.state, job.seed), Tally()
    with ExitStack() as leaving:
        for seat in seats:
            leaving.callback(seat.agent.close)
        while not game.is_over and game.time < job.frame_limit:
            state = game.state()
            turns = {player: _turn(seat, state, player) for player, seat in enumerate(seats)}
            tally.add(state.time, turns)
            orders = [*turns[0].orders, *turns[1].orders]
            game.issue(orders)
            game.advance_to(min(_next_decision(state, orders), job.frame_limit))
    winner, reason = (
        (game.winner, Reason.ELIMINATION) if game.is_over else (DRAW, Reason.FRAME_LIMIT)
    )
    result = Result(winner=winner, frames=game.time, reason=reason)
    tally.finish(result, None)
    return result, tally.digest


def _turn(seat: Seat, state: State, player: int) -> Turn:
    deadline = seat.budget.deadline(time.perf_counter())
    return Turn(orders=tuple(seat.agent.act(state, player, deadline)))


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
