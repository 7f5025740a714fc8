"""Moving the clock, and carrying out the orders that fall due."""

from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.kernels.rng import below
from engine.kernels.tiles import FREE_TILE, LEAVING, OCCUPIED, PILE, STOCKPILE, has_mark, unit_at
from engine.kernels.timing_wheel import following, next_scheduled_frame, schedule, take_bucket
from engine.kernels.units import add_unit, free_slot, has_room, release_claims, remove_unit
from engine.kernels.world import (
    ATTACK,
    HARVEST,
    IDLE,
    MOVE,
    NONE,
    PRODUCE,
    RETURN,
    UnitRecord,
    World,
    is_over,
    type_of,
)


@inline
def advance(world: World, latest: int) -> None:
    """Go on by at least a frame, but neither past `latest` nor past an order that is due."""
    world.time, world.ready_count = min(next_scheduled_frame(world), latest), 0
    slot = take_bucket(world, world.time)
    while slot != NONE:
        unit = world.units[slot]
        slot = following(world, slot)
        if unit.due > world.time:
            schedule(world, unit)
        elif (unit.action <= MOVE) & unit.alive:
            _move_or_wait(world, unit)
            _set_idle(world, unit)
        else:
            _carry_out(world, unit)


@kernel
def advance_to_decision(world: World, latest: int) -> None:
    """Go on until a player has an idle unit, the game is over or the frame `latest` has come."""
    while world.sides[0].idle + world.sides[1].idle == 0 and is_running(world, latest):
        advance(world, latest)


@inline
def is_running(world: World, latest: int) -> bool:
    return world.time < latest and not is_over(world)


@inline
def _move_or_wait(world: World, unit: UnitRecord) -> None:
    """Most orders are one of these. A wait is a move to the same cell, which spares a branch."""
    moves, tile = unit.action == MOVE, world.tiles[unit.cell]
    cell = either(moves, unit.target, unit.cell)
    world.tiles[unit.cell] = unit.beneath
    world.tiles[cell] = tile & ~LEAVING
    unit.beneath = either(moves, FREE_TILE, unit.beneath)
    unit.cell, unit.x, unit.y = cell, world.column[cell], world.row[cell]


@inline
def _carry_out(world: World, unit: UnitRecord) -> None:
    """The unit may have died earlier in this frame. Its order counts all the same."""
    action = unit.action
    if action == ATTACK:
        _attack(world, unit)
    elif action == HARVEST:
        _harvest(world, unit)
    elif action == RETURN:
        _return_load(world, unit)
    elif action == PRODUCE:
        _produce(world, unit)
    else:
        release_claims(world, unit)
    if unit.alive:
        _set_idle(world, unit)
    else:
        free_slot(world, unit)


@inline
def _set_idle(world: World, unit: UnitRecord) -> None:
    unit.action = IDLE
    world.sides[unit.owner].idle += 1
    _list_as_ready(world, unit.slot)


@inline
def _list_as_ready(world: World, slot: int) -> None:
    world.ready[world.ready_count] = slot
    world.ready_count += 1


@inline
def _attack(world: World, unit: UnitRecord) -> None:
    if not has_mark(world, unit.target, OCCUPIED):
        return
    unit_type, victim = type_of(world, unit), unit_at(world, unit.target)
    victim.hp -= unit_type.min_damage
    if unit_type.max_damage > unit_type.min_damage:
        victim.hp -= below(world.rng, unit_type.max_damage - unit_type.min_damage + 1)
    if victim.hp <= 0:
        remove_unit(world, victim)


@inline
def _harvest(world: World, unit: UnitRecord) -> None:
    if unit.resources != 0 or not has_mark(world, unit.target, PILE):
        return
    pile = unit_at(world, unit.target)
    unit.resources = type_of(world, unit).harvest_amount
    pile.resources -= unit.resources
    if pile.resources <= 0:
        remove_unit(world, pile)


@inline
def _return_load(world: World, unit: UnitRecord) -> None:
    if unit.resources > 0 and has_mark(world, unit.target, STOCKPILE):
        world.sides[unit.owner].stock += unit.resources
        unit.resources = 0


@inline
def _produce(world: World, unit: UnitRecord) -> None:
    side, cost = world.sides[unit.owner], world.types[unit.product].cost
    release_claims(world, unit)
    if side.stock >= cost and has_room(world):
        side.stock -= cost
        _list_as_ready(world, add_unit(world, unit.product, unit.owner, unit.target))
