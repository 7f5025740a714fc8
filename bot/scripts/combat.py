"""The three combat scripts of A2N: NOKAV, Kiter and Cluster."""

from bot.scripts.basics import attack_nearest, can_hit, damage_rate, nearest_enemy, rest
from bot.scripts.context import Context
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import action_of, attack, move
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import (
    ATTACK,
    NONE,
    UnitRecord,
    World,
    cell_squared_distance,
    enemies_of,
    manhattan,
    member,
    type_of,
)


@kernel
def no_overkill(world: World, context: Context, unit: UnitRecord) -> int:
    """NOKAV: hit the most dangerous enemy for its hit points, unless others will kill it."""
    victim = _best_victim(world, context, unit, True)
    if victim == NONE:
        approach = attack_nearest(world, context, unit)
        return rest() if action_of(approach) == ATTACK else approach
    context.counts.doomed_by[victim] += type_of(world, unit).min_damage
    return attack(world.units[victim].cell)


@kernel
def kite(world: World, context: Context, unit: UnitRecord) -> int:
    """Kiter: back off from a neighbour of shorter range, or attack, or keep out of reach."""
    slot = nearest_enemy(world, unit)
    if slot == NONE:
        return rest()
    enemy = world.units[slot]
    victim = _best_victim(world, context, unit, False)
    outranges = type_of(world, unit).attack_range > type_of(world, enemy).attack_range
    if can_hit(world, enemy, unit) and (
        victim == NONE or (outranges and manhattan(unit, enemy) == 1)
    ):
        retreat = _greedy_step(world, unit, enemy.cell, -1)
        if retreat != NONE:
            return move(retreat)
    if victim != NONE:
        return attack(world.units[victim].cell)
    return attack_nearest(world, context, unit)


@kernel
def cluster(world: World, context: Context, unit: UnitRecord) -> int:
    """Cluster: step towards the centroid of the player's mobile units."""
    step = _greedy_step(world, unit, context.counts.centre, 1)
    return rest() if step == NONE else move(step)


@kernel
def _best_victim(world: World, context: Context, unit: UnitRecord, spares_doomed: bool) -> int:
    enemies = enemies_of(world, unit)
    best, highest = NONE, -1.0
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        hp = enemy.hp - spares_doomed * context.counts.doomed_by[enemy.slot]
        if hp > 0 and can_hit(world, unit, enemy) and damage_rate(world, enemy) / hp > highest:
            best, highest = enemy.slot, damage_rate(world, enemy) / hp
    return best


@inline
def _greedy_step(world: World, unit: UnitRecord, goal: int, attraction: int) -> int:
    """The free neighbour nearest the goal (furthest, if repelled), if it beats standing still."""
    best, least = NONE, attraction * cell_squared_distance(world, unit.cell, goal)
    for direction in range(4 if type_of(world, unit).can_move else 0):
        cell = unit.cell + world.steps[direction]
        cost = attraction * cell_squared_distance(world, cell, goal)
        if has_mark(world, cell, UNCLAIMED) and cost < least:
            best, least = cell, cost
    return best
