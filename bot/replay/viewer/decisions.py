"""What a player ordered on a frame and what its search weighed, for assets/search.js.

An order is a row: its unit's place among the tracks, and the four numbers of `aim`. Orders for
units that the state lacks are left out, such as enemies that a search imagined in the fog.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from bot.replay.viewer.tracks import Tracks, aim
from engine.agent import Option, Thoughts
from engine.orders import Action, Order
from engine.outcome import Turn
from engine.state import State, Unit

Row = tuple[int, ...]


class Decision:
    def __init__(self, turn: Turn, player: int, state: State, tracks: Tracks) -> None:
        self._state, self._tracks, self._units = state, tracks, state.by_id
        self._thoughts = thoughts = turn.thoughts or Thoughts()
        self._options: defaultdict[int, list[Option]] = defaultdict(list)
        for option in sorted(thoughts.options, key=lambda option: -option.visits):
            self._options[option.order.unit_id].append(option)
        self._unrestricted = {*thoughts.unrestricted, *self._options}
        doubted = {order.unit_id for each in thoughts.alternatives for order in each.orders}
        searched = self._unrestricted | doubted
        # An idle unit that gets no order waits too. A wait is worth showing if it was searched.
        idle = state.idle_units(player) if searched else []
        orders = (*(Order.wait(unit.id) for unit in idle), *turn.orders)
        self._played = {
            order.unit_id: order
            for order in orders
            if order.action != Action.WAIT or order.unit_id in searched
        }

    def record(self) -> dict[str, Any]:
        """Empty parts are left out."""
        parts = {
            "orders": self._rows(self._played.values()),
            "unrestricted": sorted(map(self._tracks.place, self._known(self._unrestricted))),
            "alternatives": [
                {"orders": self._rows(each.orders), "visits": each.visits, "value": each.value}
                for each in self._thoughts.alternatives
            ],
            "options": [self._table(unit) for unit in self._known(self._options)],
            "expected": list(self._expected()),
        }
        return {name: part for name, part in parts.items() if part}

    def _known(self, unit_ids: Iterable[int]) -> list[Unit]:
        return [self._units[each] for each in unit_ids if each in self._units]

    def _row(self, order: Order, unit: Unit) -> Row:
        return self._tracks.place(unit), *aim(order, unit, self._state)

    def _rows(self, orders: Iterable[Order]) -> list[Row]:
        return [self._row(order, unit) for order, unit in self._with_units(orders)]

    def _with_units(self, orders: Iterable[Order]) -> list[tuple[Order, Unit]]:
        return [(each, self._units[each.unit_id]) for each in orders if each.unit_id in self._units]

    def _table(self, unit: Unit) -> list[tuple[Any, ...]]:
        """Whether it was played, visits, value, prior and row, for each option of a unit."""
        options, played = self._options[unit.id], self._played.get(unit.id)
        orders = [option.order for option in options]
        if played and played not in orders:
            # An agent may cut a long wait short, so as to look again on the next frame.
            waits = (each for each in orders if each.action == played.action == Action.WAIT)
            played = next(waits, played)
        if played and played not in orders:
            options = [*options, Option(played, 0)]
        return [(order == played, *figures, *self._row(order, unit)) for order, *figures in options]

    def _expected(self) -> Iterator[Row]:
        """The frame, the x and y where the unit will stand then, and the row of each order."""
        now = self._state.time
        line = [step for step in self._thoughts.expected if step[0] >= now]
        line.sort(key=lambda step: step[0])
        if not line:
            return
        listed = {order.unit_id for frame, order in line if frame == now}
        begun = [order for order, _ in self._state.underway]
        begun += [order for order in self._played.values() if order.unit_id not in listed]
        moved = {unit.id: _after(order, unit) for order, unit in self._with_units(begun)}
        for frame, order in line:
            if unit := moved.get(order.unit_id) or self._units.get(order.unit_id):
                yield frame, unit.x, unit.y, *self._row(order, unit)
                moved[unit.id] = _after(order, unit)


def _after(order: Order, unit: Unit) -> Unit:
    target = order.target(unit.x, unit.y) if order.action == Action.MOVE else None
    return unit._replace(x=target[0], y=target[1]) if target else unit
