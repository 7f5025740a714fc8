"""The four rushes. They keep no memory, so a search can ask them about any state."""

from bot.scripts.basics import FAR, attack_nearest, can_make, nearest, rest, train, walk
from bot.scripts.context import Context
from bot.scripts.roles import BARRACKS, BASE, WORKER, type_made_by
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import harvest, produce, return_load
from engine.kernels.tiles import EMPTY, MOBILE, PILE, STOCKPILE, UNCLAIMED, WALL_TILE, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    UnitRecord,
    World,
    cell_at,
    cell_manhattan,
    manhattan,
    member,
    type_of,
)


@kernel
def rush(world: World, context: Context, unit: UnitRecord, soldier: int) -> int:
    """The order of the rush that trains this type. The worker rush has `NONE`."""
    unit_type = type_of(world, unit)
    if unit_type.can_harvest:
        return _work(world, context, unit, soldier != NONE)
    if unit_type.is_stockpile and (soldier == NONE or context.counts.workers == 0):
        return train(world, unit, type_made_by(context.roles, unit, WORKER))
    if unit_type.can_attack and not can_make(world, unit, soldier):
        return attack_nearest(world, context, unit)
    return train(world, unit, soldier)


@inline
def _work(world: World, context: Context, worker: UnitRecord, wants_barracks: bool) -> int:
    counts, types = context.counts, context.roles.factions[worker.type].types
    stock = world.sides[worker.owner].stock
    first_free = counts.first_worker
    if counts.bases == 0 and types[BASE] != NONE and stock >= world.types[types[BASE]].cost:
        if worker.slot == first_free:
            return _build(world, worker, types[BASE])
        first_free = counts.second_worker
    if worker.slot != first_free:
        return (
            _gather(world, context, worker)
            if wants_barracks
            else attack_nearest(world, context, worker)
        )
    if wants_barracks and counts.barracks == 0 and can_make(world, worker, types[BARRACKS]):
        if not context.authors_rushes:
            return _build(world, worker, types[BARRACKS])
        site = _authors_site(world, worker.owner)
        if site == NONE:
            return _gather(world, context, worker)
        if cell_manhattan(world, worker.cell, site) > 1:
            return walk(world, context, worker, site, 1)
        return produce(site, types[BARRACKS]) if has_mark(world, site, UNCLAIMED) else rest()
    return _gather(world, context, worker)


@kernel
def _gather(world: World, context: Context, worker: UnitRecord) -> int:
    """Shuttle between the nearest pile and base. Without either, attack or (authors') wait."""
    slot = nearest(world, world.sides[worker.owner], worker.cell, STOCKPILE)
    if slot != NONE and worker.resources <= 0:
        slot = nearest(world, world.sides[NOBODY], worker.cell, PILE)
    if slot in (NONE, worker.slot) or worker.resources < 0:
        return rest() if context.authors_rushes else attack_nearest(world, context, worker)
    goal = world.units[slot]
    if manhattan(worker, goal) > 1:
        return walk(world, context, worker, goal.cell, 1)
    return return_load(goal.cell) if worker.resources > 0 else harvest(goal.cell)


@kernel
def _build(world: World, worker: UnitRecord, building: int) -> int:
    """Build on the neighbouring cell that is least in the way."""
    best, least = NONE, FAR
    for direction in range(4):
        cell = worker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED) and _obstruction(world, cell) < least:
            best, least = cell, _obstruction(world, cell)
    return produce(best, building) if best != NONE and can_make(world, worker, building) else rest()


@inline
def _obstruction(world: World, site: int) -> int:
    total = 0
    for direction in range(4):
        cell = site + world.steps[direction]
        if not has_mark(world, cell, EMPTY | MOBILE):
            total += 1 if world.tiles[cell] == WALL_TILE else 3
    return total


@kernel
def _authors_site(world: World, player: int) -> int:
    """Near the oldest base, or `NONE`. Rings start at the top left, so player 0 aims past it."""
    side, shift = world.sides[player], 2 if player == 0 else 0
    for index in range(side.count):
        base = member(world, side, index)
        if type_of(world, base).is_stockpile:
            return _first_empty_around(world, base.x + shift, base.y + shift)
    return NONE


@inline
def _first_empty_around(world: World, x: int, y: int) -> int:
    """On growing square rings, each by its top, right, bottom and left edge, as in microRTS."""
    for radius in range(1, max(world.width, world.height)):
        for edge in range(4):
            for along in range(-radius, radius + 1):
                dx, dy = ((along, -radius), (radius, along), (along, radius), (-radius, along))[
                    edge
                ]
                is_inside = 0 <= x + dx < world.width and 0 <= y + dy < world.height
                if is_inside and has_mark(world, cell_at(world, x + dx, y + dy), EMPTY):
                    return cell_at(world, x + dx, y + dy)
    return NONE
