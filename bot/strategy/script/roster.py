"""Where one side's units are heading, in vectors, so that one operation measures many distances."""

import numpy as np

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, either
from engine.compiler.vectors import Vector, bits_of, least, load, lowest_bit, store
from engine.kernels.world import IDLE, MOVE, Side, UnitRecord, World, member
from engine.limits import MAX_UNITS

_LANES = 32
_NOWHERE = 2.0**20


class Block(Record):
    x: Array[float] = array(np.float32, _LANES)
    y: Array[float] = array(np.float32, _LANES)


class Roster(Record):
    """In the order of the side's slots."""

    blocks: Array[Block] = array(Block, MAX_UNITS // _LANES)
    place_of: Array[int] = array(int, MAX_UNITS)
    """For each slot."""


class Found(Record):
    count: int
    slots: Array[int] = array(int, MAX_UNITS)


@inline
def next_cell(unit: UnitRecord) -> int:
    return either(unit.action == MOVE, unit.target, unit.cell)


@inline
def fill_roster(roster: Roster, world: World, side: Side) -> None:
    last = roster.blocks[_block_count(side) - 1]
    store(last.x, load(last.x) * 0 + np.float32(_NOWHERE))
    for index in range(side.count):
        unit = member(world, side, index)
        roster.place_of[unit.slot] = index
        follow_unit(roster, world, unit)


@inline
def follow_unit(roster: Roster, world: World, unit: UnitRecord) -> None:
    """Call when it has begun an order."""
    place, cell = roster.place_of[unit.slot], next_cell(unit)
    block, lane = roster.blocks[place // _LANES], place % _LANES
    block.x[lane], block.y[lane] = world.column[cell], world.row[cell]


@kernel
def list_near(
    roster: Roster, world: World, side: Side, cell: int, radius: int, found: Found
) -> None:
    """Those that are heading for a cell within this Manhattan distance, oldest first."""
    count = 0
    for block in range(_block_count(side)):
        lanes = bits_of(_gaps(roster.blocks[block], world, cell) <= np.float32(radius))
        while lanes != 0:
            lane = lowest_bit(lanes)
            lanes ^= 1 << lane
            found.slots[count] = side.slots[block * _LANES + lane]
            count += 1
    found.count = count


@inline
def list_idle(world: World, side: Side, found: Found) -> None:
    count = 0
    for index in range(side.count):
        found.slots[count] = side.slots[index]
        count += member(world, side, index).action == IDLE
    found.count = count


@inline
def least_gap(roster: Roster, world: World, side: Side, cell: int) -> int:
    gap = int(_NOWHERE) // 2
    for block in range(_block_count(side)):
        gap = min(gap, int(least(_gaps(roster.blocks[block], world, cell))))
    return gap


@inline
def _block_count(side: Side) -> int:
    return max(side.count - 1, 0) // _LANES + 1


@inline
def _gaps(block: Block, world: World, cell: int) -> Vector:
    x, y = np.float32(world.column[cell]), np.float32(world.row[cell])
    return abs(load(block.x) - x) + abs(load(block.y) - y)
