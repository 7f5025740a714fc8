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
from engine.kernels.world import NOBODY, NONE, Piece, World, cell_manhattan, kind_of, manhattan
from engine.limits import MAX_SIDE


@kernel
def rush(world: World, context: Context, piece: Piece, soldier: int) -> int:
    """The order of the rush that trains this type. The worker rush has `NONE`."""
    kind = kind_of(world, piece)
    if kind.can_harvest:
        return _work(world, context, piece, soldier != NONE)
    if kind.is_stockpile and (soldier == NONE or context.census.workers < context.rush_workers):
        return train(world, piece, context.roles.worker)
    if kind.can_attack:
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
        return _build(world, worker, roles.barracks)
    return _gather(world, context, worker)


@kernel
def _gather(world: World, context: Context, worker: Piece) -> int:
    """Shuttle between the nearest pile and the nearest base, and attack if either is missing."""
    slot = nearest(world, world.sides[worker.owner], worker.cell, STOCKPILE)
    if slot != NONE and worker.resources <= 0:
        slot = nearest(world, world.sides[NOBODY], worker.cell, PILE)
    if slot == NONE or worker.resources < 0:
        return attack_nearest(world, context, worker)
    goal = world.pieces[slot]
    if manhattan(worker, goal) > 1:
        return walk(world, context, worker, goal.cell, 1)
    return return_load(goal.cell) if worker.resources > 0 else harvest(goal.cell)


@kernel
def _build(world: World, worker: Piece, building: int) -> int:
    """Build on the neighbouring cell that is least in the way, and else nearest an enemy."""
    best, least, enemy = NONE, FAR, nearest_enemy(world, worker)
    for direction in range(4):
        cell = worker.cell + world.steps[direction]
        gap = 0 if enemy == NONE else cell_manhattan(world, cell, world.pieces[enemy].cell)
        cost = _obstruction(world, cell) * 2 * MAX_SIDE + gap
        if has_mark(world, cell, UNCLAIMED) and cost < least:
            best, least = cell, cost
    return produce(best, building) if best != NONE and can_make(world, worker, building) else rest()


@inline
def _obstruction(world: World, site: int) -> int:
    total = 0
    for direction in range(4):
        cell = site + world.steps[direction]
        if not has_mark(world, cell, EMPTY | MOBILE):
            total += 1 if world.tiles[cell] == WALL_TILE else 3
    return total
