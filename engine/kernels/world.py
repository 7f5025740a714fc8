"""The compiled state of a game: one record that serves every map.

Cells are numbered row by row on a grid with a border of walls, so no kernel tests bounds.
"""

from typing import Any

import numpy as np

from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array, widen
from engine.kernels.rng import Rng
from engine.limits import MAX_SIDE, MAX_TYPES, MAX_UNITS
from engine.orders import Action

NONE = -1
"""No unit, cell, type or order."""
NOBODY = 2
"""The side of resource piles."""
OFF_MAP = 0
"""A cell of the border."""

# The wall at the end of one row also starts the next.
MAX_CELLS = (MAX_SIDE + 1) * (MAX_SIDE + 2) + 1
WHEEL_BUCKETS = 32
TABULATED_STOCKS = 128

IDLE = -1
WAIT, MOVE, HARVEST = Action.WAIT.value, Action.MOVE.value, Action.HARVEST.value
RETURN, PRODUCE, ATTACK = Action.RETURN.value, Action.PRODUCE.value, Action.ATTACK.value


class TypeRecord(Record):
    """A unit type."""

    cost: int
    hp: int
    min_damage: int
    max_damage: int
    attack_range: int
    range_squared: int
    produce_time: int
    move_time: int
    attack_time: int
    harvest_time: int
    harvest_amount: int
    marks: int
    """The marks that a unit of this type puts on its tile."""
    can_harvest: bool
    can_move: bool
    can_attack: bool
    is_stockpile: bool
    product_count: int
    products: Array[int] = array(int, MAX_TYPES)
    """Cheapest first."""
    affordable_with: Array[int] = array(np.int8, TABULATED_STOCKS)
    """How many of them each small stock can pay for."""


class UnitRecord(Record):
    """A unit, building or pile, with its order under way."""

    slot: int
    serial: int
    """Its rank in order of birth."""
    alive: bool
    type: int
    owner: int
    cell: int
    x: int
    y: int
    beneath: int
    """The tile that it leaves behind: a map may stand a unit on a wall."""
    hp: int
    resources: int
    action: int
    target: int
    product: int
    started: int
    due: int
    sequence: int
    """Its order's rank among all orders given."""


class TimingWheel(Record):
    """A linked list of slots for each bucket."""

    used_buckets: int
    """A bit for each bucket whose list is not empty."""
    last_link: Array[int] = array(np.int16, WHEEL_BUCKETS)
    links: Array[int] = array(np.int16, WHEEL_BUCKETS + MAX_UNITS)
    """The first slot of each bucket, then the slot that follows each slot."""


class Side(Record):
    stock: int
    committed: int
    """What production under way will cost."""
    idle: int
    count: int
    slots: Array[int] = array(int, MAX_UNITS)
    """In order of birth."""


class World(Record):
    """A copy takes the first group of fields, and of its arrays only the part in use."""

    time: int
    rng: Rng
    births: int
    orders_given: int
    clashes: int
    slots_used: int
    free_slot: int
    """The first of a chain, in which each unit's `target` is the next free slot."""
    units: Array[UnitRecord] = array(UnitRecord, MAX_UNITS)
    sides: Array[Side] = array(Side, 3)
    wheel: TimingWheel

    # Fixed for a game.
    width: int
    height: int
    stride: int
    cell_count: int
    steps: Array[int] = array(int, 4)
    """What a step in each direction adds to a cell's number."""
    clash_strategy: int
    types: Array[TypeRecord] = array(TypeRecord, MAX_TYPES)
    column: Array[int] = array(np.int16, MAX_CELLS)
    row: Array[int] = array(np.int16, MAX_CELLS)

    # Follows from the terrain and the units.
    tiles: Array[int] = array(np.int32, MAX_CELLS)

    # Left by the last advance.
    ready_count: int
    ready: Array[int] = array(int, 2 * MAX_UNITS)
    """The units whose orders ended and those just born; some may have died since."""


@inline
def member(world: World, side: Side, index: int) -> UnitRecord:
    return world.units[side.slots[index]]


@inline
def type_of(world: World, unit: UnitRecord) -> TypeRecord:
    return world.types[unit.type]


@inline
def spendable(side: Side) -> int:
    return side.stock - side.committed


@inline
def enemies_of(world: World, unit: UnitRecord) -> Side:
    return world.sides[1 - unit.owner]


@inline
def is_over(world: World) -> bool:
    return world.sides[0].count == 0 or world.sides[1].count == 0


def cell_number(width: int, x: int, y: int) -> int:
    return (y + 1) * (width + 1) + x + 1


def cell_position(width: int, cell: Any) -> tuple[Any, Any]:
    """The x and y of a cell, or of an array of them."""
    return cell % (width + 1) - 1, cell // (width + 1) - 1


_cell_number = inline(cell_number)


@inline
def cell_at(world: World, x: int, y: int) -> int:
    return _cell_number(world.width, x, y)


@inline
def manhattan(one: UnitRecord, other: UnitRecord) -> int:
    return abs(one.x - other.x) + abs(one.y - other.y)


@inline
def squared_distance(one: UnitRecord, other: UnitRecord) -> int:
    dx, dy = one.x - other.x, one.y - other.y
    return dx * dx + dy * dy


@inline
def cell_manhattan(world: World, one: int, other: int) -> int:
    dx = widen(world.column[one] - world.column[other])
    dy = widen(world.row[one] - world.row[other])
    return abs(dx) + abs(dy)


@inline
def cell_squared_distance(world: World, one: int, other: int) -> int:
    dx = widen(world.column[one] - world.column[other])
    dy = widen(world.row[one] - world.row[other])
    return dx * dx + dy * dy
