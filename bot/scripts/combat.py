"""The three combat scripts of A2N: NOKAV, Kiter and Cluster."""

from bot.scripts.basics import attack_nearest, can_hit, damage_rate, nearest_enemy, rest
from bot.scripts.context import Context
from engine.jit import inline, kernel
from engine.kernels.packing import action_of, attack, move
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import (
    ATTACK,
    NONE,
    Piece,
    World,
    cell_squared_distance,
    enemies_of,
    kind_of,
    manhattan,
    member,
)


@kernel
def no_overkill(world: World, context: Context, piece: Piece) -> int:
    """NOKAV: hit the most dangerous enemy for its hit points, unless others will kill it."""
    victim = _best_victim(world, context, piece, True)
    if victim == NONE:
        approach = attack_nearest(world, context, piece)
        return rest() if action_of(approach) == ATTACK else approach
    context.census.doomed_by[victim] += kind_of(world, piece).min_damage
    return attack(world.pieces[victim].cell)


@kernel
def kite(world: World, context: Context, piece: Piece) -> int:
    """Kiter: back off from a neighbour of shorter range, or attack, or keep out of reach."""
    slot = nearest_enemy(world, piece)
    if slot == NONE:
        return rest()
    enemy = world.pieces[slot]
    victim = _best_victim(world, context, piece, False)
    outranges = kind_of(world, piece).attack_range > kind_of(world, enemy).attack_range
    if can_hit(world, enemy, piece) and (
        victim == NONE or (outranges and manhattan(piece, enemy) == 1)
    ):
        retreat = _greedy_step(world, piece, enemy.cell, -1)
        if retreat != NONE:
            return move(retreat)
    if victim != NONE:
        return attack(world.pieces[victim].cell)
    return attack_nearest(world, context, piece)


@kernel
def cluster(world: World, context: Context, piece: Piece) -> int:
    """Cluster: step towards the centroid of the player's mobile units."""
    step = _greedy_step(world, piece, context.census.centre, 1)
    return rest() if step == NONE else move(step)


@kernel
def _best_victim(world: World, context: Context, piece: Piece, spares_doomed: bool) -> int:
    enemies = enemies_of(world, piece)
    best, highest = NONE, -1.0
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        hp = enemy.hp - spares_doomed * context.census.doomed_by[enemy.slot]
        if hp > 0 and can_hit(world, piece, enemy) and damage_rate(world, enemy) / hp > highest:
            best, highest = enemy.slot, damage_rate(world, enemy) / hp
    return best


@inline
def _greedy_step(world: World, piece: Piece, goal: int, attraction: int) -> int:
    """The free neighbour nearest the goal (furthest, if repelled), if it beats standing still."""
    best, least = NONE, attraction * cell_squared_distance(world, piece.cell, goal)
    for direction in range(4 if kind_of(world, piece).can_move else 0):
        cell = piece.cell + world.steps[direction]
        cost = attraction * cell_squared_distance(world, cell, goal)
        if has_mark(world, cell, UNCLAIMED) and cost < least:
            best, least = cell, cost
    return best
