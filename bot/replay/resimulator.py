"""Our rules, following a recorded game."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from engine.game import Game
from engine.orders import Action, Order
from engine.state import NEUTRAL, State, Underway, Unit


class Resimulator:
    """Speaks in the recording's unit IDs, which the rules do not determine."""

    def __init__(self, start: State) -> None:
        self.game = Game(start)
        self._before = start
        self._given: list[Order] = []
        self._recorded_ids: dict[int, int] = {}
        self._pair(start, start)

    def issue(self, orders: Iterable[Order]) -> None:
        """Give orders to the units of the state last followed; impossible ones are left out."""
        possible = (each for each in orders if impossibility(each, self._recorded) is None)
        given = [each._replace(unit_id=self._own_ids[each.unit_id]) for each in possible]
        self._before, self._given = self.game.state(), given
        self.game.issue(given)

    def pending(self) -> list[tuple[Unit, Order]]:
        """The orders under way or given at the last `issue`, with their units as they were."""
        orders = (*(order for order, _ in self._before.underway), *self._given)
        return [(self._before.by_id[order.unit_id], order) for order in orders]

    def follow(self, recorded: State, *, with_underway: bool) -> str | None:
        """Go on to a recorded state. If the rules lead elsewhere, say how, and stay there."""
        self.game.advance_to(recorded.time)
        simulated = self.game.state()
        if difference := _board_difference(recorded, simulated):
            return difference
        self._pair(recorded, simulated)
        if with_underway:
            return _underway_difference(recorded.underway, self.translate(simulated).underway)
        return None

    def adopt(self, recorded: State) -> None:
        """Take the recording's word for a state."""
        self.game.load(recorded)
        self._recorded_ids.clear()
        self._pair(recorded, recorded)

    def with_orders(self, stored: State) -> State:
        """A map that the rules did not predict, with the orders of the units that they did."""
        simulated = self.game.state()
        ids = {(unit.type, unit.player, unit.x, unit.y): unit.id for unit in stored.units}
        underway = []
        for order, start in simulated.underway:
            unit = simulated.by_id[order.unit_id]
            if (unit_id := ids.get((unit.type, unit.player, unit.x, unit.y))) is not None:
                underway.append(Underway(order._replace(unit_id=unit_id), start))
        return replace(stored, underway=tuple(underway))

    def translate(self, simulated: State) -> State:
        """A simulated state in the recording's IDs; a unit it never showed gets a negative one."""
        ids = {unit.id: self._recorded_ids.get(unit.id, -1 - unit.id) for unit in simulated.units}
        if all(own == recorded for own, recorded in ids.items()):
            return simulated
        return replace(
            simulated,
            units=tuple(unit._replace(id=ids[unit.id]) for unit in simulated.units),
            underway=tuple(
                Underway(order._replace(unit_id=ids[order.unit_id]), start)
                for order, start in simulated.underway
            ),
        )

    def _pair(self, recorded: State, simulated: State) -> None:
        self._recorded = recorded
        self._own_ids = dict(zip(recorded.by_id, simulated.by_id, strict=True))
        self._recorded_ids |= dict(zip(simulated.by_id, recorded.by_id, strict=True))


def impossibility(order: Order, state: State) -> str | None:
    """Why the rules cannot even be handed the order, if they cannot."""
    unit = state.by_id.get(order.unit_id)
    if unit is None:
        fault = "does not exist"
    elif unit.player == NEUTRAL:
        fault = "belongs to no player"
    elif order.action == Action.PRODUCE and order.product not in state.table.numbers:
        fault = "knows no such type"
    else:
        return None
    return f"frame {state.time}: unit {order.unit_id}, told to {order.describe()}, {fault}"


def _board_difference(recorded: State, simulated: State) -> str | None:
    if simulated.time != recorded.time:
        return f"by the rules the game ended at frame {simulated.time}"
    if (recorded.width, recorded.terrain) != (simulated.width, simulated.terrain):
        return "the terrain has changed"
    for stored, derived in zip_longest(recorded.units, simulated.units):
        if stored is None or derived is None or stored[1:] != derived[1:]:
            return f"the file has {_unit_text(stored)} where the rules give {_unit_text(derived)}"
    if recorded.stocks != simulated.stocks:
        return f"the file has stocks {recorded.stocks} where the rules give {simulated.stocks}"
    return None


def _underway_difference(recorded: Iterable[Underway], simulated: Iterable[Underway]) -> str | None:
    for stored, derived in zip_longest(recorded, simulated):
        if stored != derived:
            return f"the file has {_order_text(stored)} where the rules give {_order_text(derived)}"
    return None


def _unit_text(unit: Unit | None) -> str:
    if unit is None:
        return "no further unit"
    owner = "" if unit.player == NEUTRAL else f" of player {unit.player}"
    return f"a {unit.type}{owner} at ({unit.x}, {unit.y}) [hp {unit.hp}, load {unit.resources}]"


def _order_text(underway: Underway | None) -> str:
    if underway is None:
        return "no further order under way"
    order, start = underway
    return f'"{order.describe()}" for unit {order.unit_id} since frame {start}'
