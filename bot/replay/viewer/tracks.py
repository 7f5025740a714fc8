"""A game by unit, so that the page finds any frame by binary search."""

from dataclasses import dataclass, field

from engine.orders import UNUSED, Action, Order
from engine.state import State, Underway, Unit

ABSENT = -1


@dataclass(kw_only=True)
class Track:
    id: str
    """Text, because JavaScript's numbers cannot hold every ID."""
    type: int
    player: int
    states: list[int] = field(default_factory=list)
    """Runs of time, x, y, hit points and load; x is `ABSENT` while it is dead or out of sight."""
    orders: list[int] = field(default_factory=list)
    """Runs of start, end, and the four numbers of `aim`."""


class Tracks:
    """A game by unit, so that the page finds a frame by binary search. Add states in order."""

    def __init__(self) -> None:
        self.all: list[Track] = []
        self._places: dict[tuple[int, str, int], int] = {}
        self._units: frozenset[Unit] = frozenset()
        self._underway: frozenset[Underway] = frozenset()

    def add(self, state: State) -> None:
        units, underway = frozenset(state.units), frozenset(state.underway)
        for unit in sorted(self._units - units):
            now = state.by_id.get(unit.id)
            if now is None or now[:3] != unit[:3]:
                self.all[self.place(unit)].states += (state.time, ABSENT, ABSENT, 0, 0)
        for unit in sorted(units - self._units):
            track = self._track(unit, state)
            track.states += (state.time, unit.x, unit.y, unit.hp, unit.resources)
        for order, start in underway - self._underway:
            unit = state.by_id[order.unit_id]
            end = start + order.duration(state.table[unit.type], state.table)
            self._track(unit, state).orders += (start, end, *aim(order, unit, state))
        self._units, self._underway = units, underway

    def place(self, unit: Unit) -> int:
        return self._places[unit[:3]]

    def _track(self, unit: Unit, state: State) -> Track:
        # Keyed by type and owner too: in a tampered trace, either can change under one ID.
        if self._places.setdefault(unit[:3], len(self.all)) == len(self.all):
            kind = state.table.numbers[unit.type]
            self.all.append(Track(id=str(unit.id), type=kind, player=unit.player))
        return self.all[self.place(unit)]


def aim(order: Order, unit: Unit, state: State) -> tuple[int, int, int, int]:
    """The action, the target's x and y, and a wait's frames or the product's place in the table."""
    x, y = order.target(unit.x, unit.y) or (unit.x, unit.y)
    product = state.table.numbers.get(order.product or "", UNUSED)
    return order.action, x, y, order.parameter if order.action == Action.WAIT else product
