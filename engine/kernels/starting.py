"""Starting an order that is known to be legal and to fit. Searches need no more than this."""

from engine.compiler.jit import inline, kernel
from engine.kernels.packing import action_of, claims_cell, product_of, target_of
from engine.kernels.tiles import EMPTY, FREE_TILE, LEAVING
from engine.kernels.timing_wheel import schedule
from engine.kernels.world import ATTACK, HARVEST, MOVE, PRODUCE, WAIT, UnitRecord, World, type_of


@inline
def duration(world: World, unit: UnitRecord, order: int) -> int:
    unit_type, action = type_of(world, unit), action_of(order)
    if action == WAIT:
        return max(target_of(order), 1)
    if action == PRODUCE:
        return world.types[product_of(order)].produce_time
    if action == ATTACK:
        return unit_type.attack_time
    return unit_type.harvest_time if action == HARVEST else unit_type.move_time


@kernel
def start(world: World, unit: UnitRecord, order: int) -> None:
    """Give an order to an idle unit."""
    make_claims(world, unit, order)
    begin(world, unit, order)


@inline
def make_claims(world: World, unit: UnitRecord, order: int) -> None:
    action = action_of(order)
    if action == MOVE:
        world.tiles[target_of(order)] = EMPTY
        world.tiles[unit.cell] |= LEAVING
    elif action == PRODUCE:
        world.tiles[target_of(order)] = EMPTY
        unit.product = product_of(order)
        world.sides[unit.owner].committed += world.types[unit.product].cost


@inline
def withdraw_claims(world: World, unit: UnitRecord, order: int) -> None:
    """Undo `make_claims` for an order that has not begun."""
    if claims_cell(action_of(order)):
        world.tiles[target_of(order)] = FREE_TILE
        world.tiles[unit.cell] &= ~LEAVING
    if action_of(order) == PRODUCE:
        world.sides[unit.owner].committed -= world.types[product_of(order)].cost


@inline
def begin(world: World, unit: UnitRecord, order: int) -> None:
    """Start an order whose claims are made."""
    begin_action(world, unit, action_of(order), target_of(order), duration(world, unit, order))


@inline
def begin_action(world: World, unit: UnitRecord, action: int, target: int, frames: int) -> None:
    unit.action, unit.target = action, target
    unit.started, unit.due = world.time, world.time + frames
    unit.sequence = world.orders_given
    world.orders_given += 1
    world.sides[unit.owner].idle -= 1
    schedule(world, unit)
