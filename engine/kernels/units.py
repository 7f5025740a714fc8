"""Adding and removing units."""

from engine.compiler.jit import inline, kernel
from engine.kernels.packing import claims_cell
from engine.kernels.tiles import FREE_TILE, LEAVING, put_on_grid
from engine.kernels.timing_wheel import schedule
from engine.kernels.world import IDLE, NONE, PRODUCE, WAIT, Side, UnitRecord, World
from engine.limits import MAX_UNITS


@inline
def has_room(world: World) -> bool:
    return world.free_slot != NONE or world.slots_used < MAX_UNITS


@kernel
def add_unit(world: World, unit_type: int, owner: int, cell: int) -> int:
    """Put an idle, unhurt unit on an empty cell and return its slot. There must be room."""
    slot = _take_slot(world)
    unit = world.units[slot]
    unit.slot, unit.serial, unit.alive = slot, world.births, True
    unit.type, unit.owner, unit.action = unit_type, owner, IDLE
    unit.hp, unit.resources, unit.due = world.types[unit_type].hp, 0, world.time
    unit.beneath = world.tiles[cell]
    unit.cell, unit.x, unit.y = cell, world.column[cell], world.row[cell]
    put_on_grid(world, unit)
    world.births += 1
    side = world.sides[owner]
    side.slots[side.count] = slot
    side.count += 1
    side.idle += 1
    return slot


@kernel
def remove_unit(world: World, unit: UnitRecord) -> None:
    """An order that is already due will still be carried out.

    The dead stay in the timing wheel, and give up their slots when their turn comes.
    """
    side = world.sides[unit.owner]
    if unit.action == IDLE:
        side.idle -= 1
        unit.action, unit.due = WAIT, world.time + 1
        schedule(world, unit)
    elif unit.due > world.time:
        release_claims(world, unit)
        unit.action = WAIT
    _remove_slot(side, unit.slot)
    world.tiles[unit.cell] = unit.beneath
    unit.alive = False


@inline
def free_slot(world: World, unit: UnitRecord) -> None:
    unit.target = world.free_slot
    world.free_slot = unit.slot


@inline
def release_claims(world: World, unit: UnitRecord) -> None:
    if claims_cell(unit.action):
        world.tiles[unit.target] = FREE_TILE
        world.tiles[unit.cell] &= ~LEAVING
    if unit.action == PRODUCE:
        world.sides[unit.owner].committed -= world.types[unit.product].cost


@inline
def _take_slot(world: World) -> int:
    slot = world.free_slot
    if slot == NONE:
        world.slots_used += 1
        return world.slots_used - 1
    world.free_slot = world.units[slot].target
    return slot


@inline
def _remove_slot(side: Side, slot: int) -> None:
    kept = 0
    for index in range(side.count):
        other = side.slots[index]
        side.slots[kept] = other
        kept += other != slot
    side.count = kept
