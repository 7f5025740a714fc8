"""One unit's look at the enemy: whom it can hit, whom to go for, and who can hurt it."""

import math

from bot.scripts.family.briefing import hp_left, will_be_hit
from bot.scripts.family.neighbours import next_cell, note_threats
from bot.scripts.family.plan import ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, Strategy
from bot.scripts.family.staff import NO_WAY, Staff, steps
from engine.jit import inline, kernel
from engine.kernels.regions import region_of
from engine.kernels.world import (
    MOVE,
    NONE,
    PRODUCE,
    Piece,
    World,
    enemies_of,
    kind_of,
    manhattan,
    member,
    squared_distance,
)

_BATTLE_RADIUS = 6
_LONGEST_DETOUR = 4
_PRESSING_STEPS = 2
_PREFERENCE_STEPS = 4
_SHOOTING_ACROSS = 6
_NO_MERIT = -math.inf
_MERIT_OF_ANY = 0.1
_MERIT_PER_RISING_COST = 0.1


@kernel
def look(world: World, staff: Staff, strategy: Strategy, piece: Piece, home: int) -> None:
    """Fill `staff.sight`. `home` is the cell that the piece guards, or `NONE`."""
    sight, enemies, kind = staff.sight, enemies_of(world, piece), kind_of(world, piece)
    sight.victim = sight.target = sight.intruder = NONE
    sight.foe, sight.foe_distance, sight.armed_distance = piece.cell, 2 * NO_WAY, NO_WAY
    sight.threat_count, sight.damage_due, sight.intruder_distance = 0, 0, NO_WAY
    sight.target_cost, best_merit, sight.enemy_power = NO_WAY, _NO_MERIT, 0.0
    region, battle_radius = region_of(staff.regions, piece.cell), _BATTLE_RADIUS + kind.attack_range
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        cell, gap = next_cell(enemy), manhattan(piece, enemy)
        way = steps(staff, world, cell, piece.cell)
        if way < sight.foe_distance:
            sight.foe, sight.foe_distance = cell, way
        is_walkable, is_near = region_of(staff.regions, cell) == region, gap <= battle_radius
        is_doomed = hp_left(staff, enemy) <= 0
        if is_near and not (is_doomed and enemy.action == MOVE):
            note_threats(world, staff, piece, enemy, is_walkable and way <= gap + _LONGEST_DETOUR)
        if is_doomed:
            continue
        if is_near and _merit_as_victim(world, staff, piece, enemy) > best_merit:
            sight.victim, best_merit = enemy.slot, _merit_as_victim(world, staff, piece, enemy)
        if is_walkable:
            _weigh_as_target(world, staff, strategy, piece, enemy, home, way)
        elif kind.attack_range > 1 and gap <= kind.attack_range + _SHOOTING_ACROSS:
            _weigh_as_target(world, staff, strategy, piece, enemy, home, gap + _PREFERENCE_STEPS)


@inline
def _weigh_as_target(
    world: World, staff: Staff, strategy: Strategy, piece: Piece, enemy: Piece, home: int, way: int
) -> None:
    sight = staff.sight
    if kind_of(world, enemy).can_attack:
        sight.armed_distance = min(sight.armed_distance, way)
    intrudes = home != NONE and steps(staff, world, next_cell(enemy), home) <= strategy.guard_radius
    cost = way + _reluctance(world, strategy, enemy, way) - intrudes * strategy.recall
    if cost < sight.target_cost:
        sight.target, sight.target_cost = enemy.slot, cost
    is_near = way <= kind_of(world, piece).attack_range + _PRESSING_STEPS
    if (intrudes or is_near) and way < sight.intruder_distance:
        sight.intruder, sight.intruder_distance = enemy.slot, way


@inline
def _reluctance(world: World, strategy: Strategy, enemy: Piece, way: int) -> int:
    """The extra steps that the strategy would rather walk to another enemy."""
    kind = kind_of(world, enemy)
    if strategy.targeting == ARMED_FIRST:
        return _PREFERENCE_STEPS * (not kind.can_attack)
    if strategy.targeting == BUILDINGS_FIRST:
        return _PREFERENCE_STEPS * (kind.can_move and way > _PRESSING_STEPS)
    if strategy.targeting == FRAIL_FIRST:
        return _PREFERENCE_STEPS * (kind.hp > 1)
    return 0


@inline
def _merit_as_victim(world: World, staff: Staff, piece: Piece, enemy: Piece) -> float:
    """Power removed for each blow that it takes. A blow that would miss has no merit."""
    kind = kind_of(world, piece)
    in_range = kind.can_attack and squared_distance(piece, enemy) <= kind.range_squared
    if not (in_range and will_be_hit(enemy, world.time + kind.attack_time)):
        return _NO_MERIT
    left = hp_left(staff, enemy)
    blows = (left + kind.max_damage - 1) // max(kind.max_damage, 1)
    rising = world.kinds[enemy.product].cost if enemy.action == PRODUCE else 0
    is_armed = kind_of(world, enemy).can_attack
    gain = staff.power_of_kind[enemy.kind] + _MERIT_OF_ANY + _MERIT_PER_RISING_COST * rising
    return is_armed + gain / max(blows, 1)
