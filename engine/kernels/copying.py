"""Copying a world, at a cost that follows its units and not its area."""

from engine.compiler.jit import inline, kernel
from engine.compiler.records import copy_bytes, either
from engine.kernels.packing import claims_cell
from engine.kernels.tiles import EMPTY, FREE_TILE, put_on_grid
from engine.kernels.world import WHEEL_BUCKETS, Side, TimingWheel, UnitRecord, World

_HEADER_BYTES = World.offset_of("units")
_UNIT_BYTES = UnitRecord.DTYPE.itemsize
_SIDE_HEADER_BYTES = Side.offset_of("slots")
_SLOT_BYTES = 8
_LINK_BYTES = 2
_BUCKETS_BYTES = TimingWheel.offset_of("links") + WHEEL_BUCKETS * _LINK_BYTES


@kernel
def copy_world(target: World, source: World) -> None:
    """Both must already hold the same terrain and table."""
    clear_grid(target)
    copy_bytes(target, source, _HEADER_BYTES + source.slots_used * _UNIT_BYTES)
    copy_bytes(target.wheel, source.wheel, _BUCKETS_BYTES + source.slots_used * _LINK_BYTES)
    for owner in range(3):
        side = source.sides[owner]
        copy_bytes(target.sides[owner], side, _SIDE_HEADER_BYTES + side.count * _SLOT_BYTES)
    for slot in range(target.slots_used):
        unit = target.units[slot]
        if unit.alive:
            target.tiles[_claimed_or_own_cell(unit)] = EMPTY
            put_on_grid(target, unit)


@inline
def clear_grid(world: World) -> None:
    for slot in range(world.slots_used):
        unit = world.units[slot]
        if unit.alive:
            world.tiles[_claimed_or_own_cell(unit)] = FREE_TILE
            world.tiles[unit.cell] = unit.beneath


@inline
def _claimed_or_own_cell(unit: UnitRecord) -> int:
    """Writing one tile twice is cheaper than a branch that cannot be predicted."""
    return either(claims_cell(unit.action), unit.target, unit.cell)
