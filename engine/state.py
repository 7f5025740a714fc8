"""A moment of a game, as plain immutable data. A map is a state at time 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple, cast

from engine.errors import InputError
from engine.limits import MAX_NUMBER, MAX_SIDE, MAX_UNIT_ID, MAX_UNITS
from engine.orders import PLAIN_TYPES, Action, Order
from engine.plain import CopyOnWrite, set_fields, whole
from engine.table import Table

NEUTRAL = -1
FLOOR = "0"
WALL = "1"

SYMBOLS = {
    "Resource": "$",
    "Base": "b",
    "Barracks": "k",
    "Worker": "w",
    "Light": "l",
    "Heavy": "h",
    "Ranged": "r",
}
"""How boards draw units: player 0 in lower case, player 1 in upper case."""


class Unit(NamedTuple):
    id: int
    type: str
    player: int
    """0, 1 or `NEUTRAL`."""
    x: int
    y: int
    resources: int
    """A harvester's load, or what a pile has left."""
    hp: int


class Underway(NamedTuple):
    """An order in progress."""

    order: Order
    start: int


@dataclass(frozen=True, kw_only=True)
class State:
    """Checked when it is made, so every state is safe to hand to a kernel.

    Nothing that it hands out can change it, so the players and the referee can share one.
    """

    table: Table
    width: int
    height: int
    terrain: str
    """`FLOOR` or `WALL` for each cell, row by row."""
    stocks: tuple[int, int]
    """Still includes what production under way will cost."""
    units: tuple[Unit, ...]
    underway: tuple[Underway, ...] = ()
    """Oldest first, which is the order in which they take effect."""
    time: int = 0

    def __post_init__(self) -> None:
        set_fields(
            self,
            width=whole(self.width),
            height=whole(self.height),
            stocks=tuple(map(whole, self.stocks)),
            units=_plain_units(tuple(self.units)),
            underway=_plain_underway(tuple(self.underway)),
            time=whole(self.time),
        )
        self._check_board()
        self._check_units()
        self._check_underway()

    @property
    def by_id(self) -> dict[int, Unit]:
        """The units by their IDs. Every use gives a copy, at no cost until it is changed."""
        return cast("dict[int, Unit]", CopyOnWrite(self._by_id))

    @cached_property
    def _by_id(self) -> dict[int, Unit]:
        return {unit.id: unit for unit in self.units}

    def units_of(self, player: int) -> list[Unit]:
        return [unit for unit in self.units if unit.player == player]

    def idle_units(self, player: int) -> list[Unit]:
        """The units that the player can give an order to now."""
        busy = {each.order.unit_id for each in self.underway}
        return [unit for unit in self.units if unit.player == player and unit.id not in busy]

    def is_wall(self, x: int, y: int) -> bool:
        return self.terrain[int(x) + int(y) * self.width] == WALL

    def __str__(self) -> str:
        cells = ["#" if cell == WALL else "." for cell in self.terrain]
        for unit in self.units:
            symbol = SYMBOLS.get(unit.type, unit.type[:1].lower())
            cells[unit.x + unit.y * self.width] = symbol.upper() if unit.player == 1 else symbol
        rows = (cells[y * self.width : (y + 1) * self.width] for y in range(self.height))
        heading = f"frame {self.time}, stocks {self.stocks[0]} and {self.stocks[1]}"
        return "\n".join([heading, *map(" ".join, rows)])

    def _check_board(self) -> None:
        check_size(self.width, self.height)
        if len(self.terrain) != self.width * self.height:
            raise InputError(
                f"the terrain has {len(self.terrain)} cells, "
                f"but a {self.width}x{self.height} map has {self.width * self.height}"
            )
        if self.terrain.count(FLOOR) + self.terrain.count(WALL) != len(self.terrain):
            stray = self.terrain.lstrip(FLOOR + WALL)
            place = len(self.terrain) - len(stray)
            raise InputError(f"terrain cell {place} is {stray[0]!r}, not {FLOOR} or {WALL}")
        if not 0 <= self.time <= MAX_NUMBER:
            raise InputError(f"the time {self.time} is not from 0 to {MAX_NUMBER}")
        if len(self.stocks) != 2 or max(map(abs, self.stocks)) > MAX_NUMBER:
            raise InputError(f"there must be two stocks, each within {MAX_NUMBER}: {self.stocks}")

    def _check_units(self) -> None:
        if len(self.units) > MAX_UNITS:
            raise InputError(f"{len(self.units)} units are more than the limit of {MAX_UNITS}")
        occupants: dict[tuple[int, int], Unit] = {}
        types = self.table.numbers
        for unit in self.units:
            if fault := self._fault_of(unit, types):
                raise InputError(f"unit {unit.id} at ({unit.x}, {unit.y}) {fault}")
            other = occupants.setdefault((unit.x, unit.y), unit)
            if other is not unit or self._by_id[unit.id] is not unit:
                shared = f"its cell with unit {other.id}" if other is not unit else "its ID"
                raise InputError(f"unit {unit.id} at ({unit.x}, {unit.y}) shares {shared}")
        if len(occupants) != len(self.units):
            raise InputError("a unit is listed twice")

    def _fault_of(self, unit: Unit, types: dict[str, int]) -> str | None:
        if unit.type not in types:
            return f"has the unknown type {unit.type!r}"
        if not (0 <= unit.x < self.width and 0 <= unit.y < self.height):
            return f"is off the {self.width}x{self.height} map"
        if unit.player not in (NEUTRAL, 0, 1):
            return f"belongs to player {unit.player}, not 0, 1 or {NEUTRAL}"
        if abs(unit.hp) > MAX_NUMBER or abs(unit.resources) > MAX_NUMBER:
            return f"has hit points or resources past {MAX_NUMBER}"
        if abs(unit.id) > MAX_UNIT_ID:
            return f"has an ID past {MAX_UNIT_ID}"
        return None

    def _check_underway(self) -> None:
        busy = set()
        for order, start in self.underway:
            unit = self._by_id.get(order.unit_id)
            if unit is None or unit.player == NEUTRAL:
                fault = "names no unit of a player"
            elif order.unit_id in busy:
                fault = "is its second"
            elif not 0 <= start <= self.time:
                fault = f"starts at frame {start}, in the state of frame {self.time}"
            elif order.action == Action.PRODUCE and order.product not in self.table.numbers:
                fault = f"makes the unknown type {order.product!r}"
            else:
                busy.add(order.unit_id)
                continue
            raise InputError(f"the order under way for unit {order.unit_id} {fault}")


def _plain_units(units: tuple[Unit, ...]) -> tuple[Unit, ...]:
    if _are_plain(chain.from_iterable(units)):
        return units
    return tuple(Unit(whole(unit.id), str(unit.type), *map(whole, unit[2:])) for unit in units)


def _plain_underway(underway: tuple[Underway, ...]) -> tuple[Underway, ...]:
    orders, starts = zip(*underway, strict=True) if underway else ((), ())
    if _are_plain(chain(starts, *orders)):
        return underway
    return tuple(Underway(order.plain(), whole(start)) for order, start in underway)


def _are_plain(values: Iterable[object]) -> bool:
    return PLAIN_TYPES.issuperset(map(type, values))


def check_size(width: int, height: int) -> None:
    """Refuse a map size past the limit, before anything of that size is built."""
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(f"a map is 1x1 to {MAX_SIDE}x{MAX_SIDE} cells, not {width}x{height}")
