"""The four rushes. They keep no memory, so a search can ask them about any state."""

from bot.scripts.basics import (
    FAR,
    attack_nearest,
    can_make,
    nearest,
    nearest_enemy,
    rest,
    train,
    walk,
)
from bot.scripts.context import Context
from engine.jit import inline, kernel
from engine.kernels.packing import harvest, produce, return_load
from engine.kernels.tiles import EMPTY, MOBILE, PILE, STOCKPILE, UNCLAIMED, WALL_TILE, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    Piece,
    World,
    cell_manhattan,
    cell_squared_distance,
    kind_of,
    manhattan,
)


@kernel
def rush(world: World, context: Context, piece: Piece, soldier: int) -> int:
    """The order of the rush that trains this type. The worker rush has `NONE`."""
    kind, workers_kept = kind_of(world, piece), 2 if context.authors_rushes else 1
    if kind.can_harvest:
        return _work(world, context, piece, soldier != NONE)
    if kind.is_stockpile and (soldier == NONE or context.census.workers < workers_kept):
        return train(world, piece, context.roles.worker)
    if kind.can_attack and not can_make(world, piece, soldier):
        return attack_nearest(world, context, piece)
    return train(world, piece, soldier)


@inline
def _work(world: World, context: Context, worker: Piece, wants_barracks: bool) -> int:
    census, roles = context.census, context.roles
    stock = world.sides[worker.owner].stock
    first_free = census.first_worker
    if census.depots == 0 and roles.depot != NONE and stock >= world.kinds[roles.depot].cost:
        if worker.slot == first_free:
            return _build(world, worker, roles.depot)
        first_free = census.second_worker
    if worker.slot != first_free:
        return (
            _gather(world, context, worker)
            if wants_barracks
            else attack_nearest(world, context, worker)
        )
    if wants_barracks and census.barracks == 0 and can_make(world, worker, roles.barracks):
        site = _site_before_base(world, worker) if context.authors_rushes else NONE
        if site == NONE:
            return _build(world, worker, roles.barracks)
        is_beside = cell_manhattan(world, worker.cell, site) == 1
        return produce(site, roles.barracks) if is_beside else walk(world, context, worker, site, 1)
    return _gather(world, context, worker)


@kernel
def _gather(world: World, context: Context, worker: Piece) -> int:
    """Shuttle between the nearest pile and the nearest base, and attack if either is missing."""
    slot = nearest(world, world.sides[worker.owner], worker.cell, STOCKPILE)
    if slot != NONE and worker.resources <= 0:
        slot = nearest(world, world.sides[NOBODY], worker.cell, PILE)
    if slot in (NONE, worker.slot) or worker.resources < 0:
        return attack_nearest(world, context, worker)
    goal = world.pieces[slot]
    if manhattan(worker, goal) > 1:
        return walk(world, context, worker, goal.cell, 1)
    return return_load(goal.cell) if worker.resources > 0 else harvest(goal.cell)


@kernel
def _build(world: World, worker: Piece, building: int) -> int:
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
def _site_before_base(world: World, worker: Piece) -> int:
    """Of the free cells two steps from the nearest base, the one nearest an enemy, or `NONE`."""
    base = nearest(world, world.sides[worker.owner], worker.cell, STOCKPILE)
    enemy = NONE if base == NONE else nearest_enemy(world, world.pieces[base])
    best, least = NONE, FAR
    for first in range(4 if enemy != NONE else 0):
        between = world.pieces[base].cell + world.steps[first]
        for second in range(4 if has_mark(world, between, EMPTY | MOBILE) else 0):
            site = between + world.steps[second]
            gap = cell_squared_distance(world, site, world.pieces[enemy].cell)
            if has_mark(world, site, UNCLAIMED) and gap < least:
                best, least = site, gap
    return best
