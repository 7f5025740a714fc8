"""The grid. A tile holds marks in its low bits and the slot of its unit above them."""

import numpy as np

from engine.compiler.jit import inline
from engine.compiler.records import widen
from engine.kernels.world import MOVE, UnitRecord, World, type_of

EMPTY = 1
"""No wall and no unit: a move to here is legal."""
UNCLAIMED = 2
"""Empty, and no order under way leads here: a move to here succeeds."""
OWNED_BY_0 = 4
OWNED_BY_1 = 8
NEUTRAL = 16
PILE = 32
STOCKPILE = 64
MOBILE = 128
LEAVING = 256
"""Its unit has claimed the next cell."""

WALL_TILE = 0
FREE_TILE = EMPTY | UNCLAIMED
OCCUPIED = OWNED_BY_0 | OWNED_BY_1 | NEUTRAL

_SLOT_SHIFT = 9
_MARK_BITS = 0xFF
_EACH_SIDE = 0x01010101
_GATHER_SIDES = 0x01020408

# A set of directions is four bits.
UPWARD, RIGHTWARD, DOWNWARD, LEFTWARD = (1 << way for way in range(4))
HORIZONTAL, VERTICAL = LEFTWARD | RIGHTWARD, UPWARD | DOWNWARD
_DIRECTIONS = [[way for way in range(4) if ways >> way & 1] for ways in range(16)]
_DIRECTION_COUNT = np.array([len(ways) for ways in _DIRECTIONS])
_NTH_DIRECTION = np.array([(ways + [0] * 4)[:4] for ways in _DIRECTIONS]).ravel()


@inline
def owned_by(player: int) -> int:
    return OWNED_BY_0 << player


@inline
def has_mark(world: World, cell: int, marks: int) -> bool:
    """Whether the cell has any of the marks."""
    return world.tiles[cell] & marks != 0


@inline
def unit_at(world: World, cell: int) -> UnitRecord:
    """The unit on an `OCCUPIED` cell."""
    return world.units[widen(world.tiles[cell]) >> _SLOT_SHIFT]


@inline
def put_on_grid(world: World, unit: UnitRecord) -> None:
    marks = type_of(world, unit).marks | owned_by(unit.owner) | LEAVING * (unit.action == MOVE)
    world.tiles[unit.cell] = unit.slot << _SLOT_SHIFT | marks


@inline
def surroundings(world: World, cell: int) -> int:
    """The first eight marks of the four neighbours, a byte each, to be tested at once."""
    up = widen(world.tiles[cell - world.stride]) & _MARK_BITS
    right = widen(world.tiles[cell + 1]) & _MARK_BITS
    down = widen(world.tiles[cell + world.stride]) & _MARK_BITS
    left = widen(world.tiles[cell - 1]) & _MARK_BITS
    return up | right << 8 | down << 16 | left << 24


@inline
def directions_with(around: int, mark: int) -> int:
    """The set of directions in which the surroundings have one constant mark."""
    return ((around // mark & _EACH_SIDE) * _GATHER_SIDES >> 24) & 15


@inline
def directions_owned(around: int, player: int) -> int:
    return directions_with(around >> player, OWNED_BY_0)


@inline
def direction_count(directions: int) -> int:
    return widen(_DIRECTION_COUNT[directions & 15])


@inline
def nth_neighbour(world: World, cell: int, directions: int, index: int) -> int:
    """The neighbouring cell in the set's `index`-th direction."""
    return cell + world.steps[_NTH_DIRECTION[(directions * 4 + index) & 63]]
