"""Between replays and microRTS's own traces."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

from bot.replay.format import Engine, Header, Participant
from bot.replay.model import Frame, Replay
from bot.replay.resimulator import Resimulator, impossibility
from engine.orders import Order
from engine.outcome import DRAW, Reason, Result, Turn, final_result
from engine.state import State
from protocol.tracefile import ASSUMED_VERSION, Entry, Trace

_ASSUMED = f"the trace has no unit table, so table {ASSUMED_VERSION} is used; --table names another"


def replay_of(trace: Trace, path: Path) -> Replay:
    """The maps are the trace's, even where they break the rules, which only fill in the rest."""
    start, final = trace.entries[0].state, trace.entries[-1].state
    faults = (impossibility(order, state) for state, orders in trace.entries for order in orders)
    players = Participant(name="Player 0"), Participant(name="Player 1")
    return Replay(
        path=path,
        header=Header(players=players, engine=Engine.JAVA, started=None),
        start=start,
        last_frame=final.time,
        result=_result(final),
        notes=(*([_ASSUMED] if trace.is_table_assumed else []), *filter(None, faults)),
        frames=partial(_frames, trace),
    )


def trace_of(replay: Replay) -> Trace:
    """An entry for the start, for each frame with an order or a change, and for the end."""
    entries = [Entry(replay.start, ())]
    final = replay.start
    for frame, (final, _) in pairwise(replay.frames()):
        state, latest = frame.state, entries[-1].state
        orders = _orders_of(frame, final)
        if orders or (state.units, state.stocks) != (latest.units, latest.stocks):
            entries.append(Entry(state, orders))
    return Trace(replay.start.table, (*entries, Entry(final, ())))


def _orders_of(frame: Frame, following: State) -> tuple[Order, ...]:
    state, turns = frame
    busy = {order.unit_id for order, _ in state.underway}
    orders: list[Order] = []
    for player in (0, 1):
        own = {unit.id for unit in state.units_of(player)}
        # A client was not told the enemy's orders, but saw them under way a frame later.
        seen = (o for o, start in following.underway if start == state.time and o.unit_id in own)
        given = turns[player].orders if player in turns else tuple(seen)
        orders += (order for order in given if impossibility(order, state) is None)
    # A one-frame wait that replaces no order changes nothing, and would cost a map every frame.
    busy |= {order.unit_id for order in orders if order != Order.wait(order.unit_id)}
    return tuple(order for order in orders if order.unit_id in busy)


def _result(final: State) -> Result:
    survivors = [player for player in (0, 1) if final.units_of(player)]
    if len(survivors) == 2:
        detail = "both players have units left; a trace does not tell whether one forfeited"
        return Result(winner=DRAW, frames=final.time, reason=Reason.UNTOLD, detail=detail)
    winner = survivors[0] if survivors else DRAW
    return final_result(winner, final.time, is_elimination=True)


def _frames(trace: Trace) -> Iterator[Frame]:
    simulator = Resimulator(trace.entries[0].state)
    state = trace.entries[0].state
    orders = trace.entries[0].orders
    for following, following_orders in trace.entries[1:]:
        if following.time == state.time and following.units == state.units:
            orders += following_orders
            continue
        yield Frame(state, _turns(state, orders))
        simulator.issue(orders)
        between = list(_states_before(simulator, following.time))
        if simulator.follow(following, with_underway=False) is None:
            yield from (Frame(simulator.translate(each), {}) for each in between)
            state = simulator.translate(simulator.game.state())
        else:
            state = simulator.with_orders(following)
            simulator.adopt(state)
        orders = following_orders
    yield Frame(state, _turns(state, orders))


def _states_before(simulator: Resimulator, time: int) -> Iterator[State]:
    """The frame after the orders, and each on which one ends, short of `time`."""
    game = simulator.game
    upcoming = game.time + 1
    while upcoming < time and not game.is_over:
        game.advance_to(upcoming)
        state = game.state()
        yield state
        ends = (
            start + order.duration(state.table[state.by_id[order.unit_id].type], state.table)
            for order, start in state.underway
        )
        upcoming = min(chain(ends, [time]))


def _turns(state: State, orders: tuple[Order, ...]) -> dict[int, Turn]:
    possible = [order for order in orders if impossibility(order, state) is None]
    return {
        player: Turn(orders=tuple(o for o in possible if state.by_id[o.unit_id].player == player))
        for player in (0, 1)
    }
