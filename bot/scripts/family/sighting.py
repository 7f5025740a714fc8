"""One unit's look at the enemy: whom it can hit, whom to go for, and who can hurt it."""

from bot.scripts.family.briefing import will_be_hit
from bot.scripts.family.plan import ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, Strategy
from bot.scripts.family.staff import MAX_NEIGHBOURS, NO_WAY, Sight, Staff, steps
from engine.jit import inline, kernel
from engine.kernels.regions import region_of
from engine.kernels.world import (
    ATTACK,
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
from engine.records import either

_THREAT_MARGIN = 3
"""Enemies count as threats from this many steps outside either unit's range."""
_BATTLE_RADIUS = 6
_COMPANY_RADIUS = 3
_PRESSING_STEPS = 2
_PREFERENCE_STEPS = 4
_SHOOTING_ACROSS = 6


@inline
def next_cell(piece: Piece) -> int:
    return either(piece.action == MOVE, piece.target, piece.cell)


@kernel
def look(world: World, staff: Staff, strategy: Strategy, piece: Piece, home: int) -> None:
    """Fill `staff.sight`. `home` is the cell that the piece guards, or `NONE`."""
    sight, enemies, kind = staff.sight, enemies_of(world, piece), kind_of(world, piece)
    sight.victim = sight.target = NONE
    sight.foe, sight.foe_distance, sight.armed_distance = piece.cell, 2 * NO_WAY, NO_WAY
    sight.threat_count, sight.damage_due, sight.target_is_pressing = 0, 0, False
    sight.target_cost, best_merit, enemy_power = NO_WAY, -1e9, 0.0
    region = region_of(staff.regions, piece.cell)
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        cell, gap = next_cell(enemy), manhattan(piece, enemy)
        way = steps(staff, world, cell, piece.cell)
        if way < sight.foe_distance:
            sight.foe, sight.foe_distance = cell, way
        if enemy.hp <= staff.briefing.incoming[enemy.slot]:
            continue
        is_walkable = region_of(staff.regions, cell) == region
        if gap <= _BATTLE_RADIUS + kind.attack_range:
            enemy_power += _note_threat(world, staff, piece, enemy, is_walkable and way <= gap + 4)
            merit = _merit_as_victim(world, staff, piece, enemy)
            if merit > best_merit:
                sight.victim, best_merit = enemy.slot, merit
        if is_walkable:
            _weigh_as_target(world, staff, strategy, piece, enemy, home, way)
        elif kind.attack_range > 1 and gap <= kind.attack_range + _SHOOTING_ACROSS:
            _weigh_as_target(world, staff, strategy, piece, enemy, home, gap + _PREFERENCE_STEPS)
    sight.enemy_power = enemy_power


@inline
def _weigh_as_target(
    world: World, staff: Staff, strategy: Strategy, piece: Piece, enemy: Piece, home: int, way: int
) -> None:
    sight = staff.sight
    if kind_of(world, enemy).can_attack:
        sight.armed_distance = min(sight.armed_distance, way)
    if way - strategy.recall >= sight.target_cost:
        return
    intrudes = home != NONE and steps(staff, world, next_cell(enemy), home) <= strategy.guard_radius
    cost = way + _reluctance(world, strategy, enemy, way) - intrudes * strategy.recall
    if cost < sight.target_cost:
        sight.target, sight.target_cost = enemy.slot, cost
        is_near = way <= kind_of(world, piece).attack_range + _PRESSING_STEPS
        sight.target_is_pressing = intrudes or is_near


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
    """Power removed for each blow that it takes. Far below zero if the blow would miss."""
    kind = kind_of(world, piece)
    in_range = kind.can_attack and squared_distance(piece, enemy) <= kind.range_squared
    if not (in_range and will_be_hit(enemy, world.time + kind.attack_time)):
        return -2e9
    left = enemy.hp - staff.briefing.incoming[enemy.slot]
    blows = (left + kind.max_damage - 1) // max(kind.max_damage, 1)
    rising = world.kinds[enemy.product].cost if enemy.action == PRODUCE else 0
    is_armed = kind_of(world, enemy).can_attack
    return is_armed + (staff.power_of_kind[enemy.kind] + 0.1 + 0.1 * rising) / max(blows, 1)


@inline
def _note_threat(world: World, staff: Staff, piece: Piece, enemy: Piece, is_open: bool) -> float:
    """List the enemy if it can soon hit or be hit, and return its power if it is in the battle."""
    sight, kind, gap = staff.sight, kind_of(world, enemy), manhattan(piece, enemy)
    if not kind.can_attack or not (is_open or kind.attack_range > 1):
        return 0.0
    reach = max(kind.attack_range, kind_of(world, piece).attack_range) + _THREAT_MARGIN
    if gap <= reach and sight.threat_count < MAX_NEIGHBOURS:
        threat, cell = sight.threats[sight.threat_count], next_cell(enemy)
        threat.x, threat.y = world.column[cell], world.row[cell]
        threat.ready, threat.is_moving = max(enemy.due, world.time), enemy.action == MOVE
        threat.kind, threat.hp = enemy.kind, enemy.hp - staff.briefing.incoming[enemy.slot]
        sight.threat_count += 1
        sight.damage_due += kind.min_damage * (
            enemy.action == ATTACK and enemy.target == piece.cell
        )
    return staff.power_of_kind[enemy.kind] * (0.5 + 0.5 * enemy.hp / max(kind.hp, 1))


@inline
def note_friends(world: World, staff: Staff, piece: Piece) -> float:
    """List the armed friends close by, and return the power of all who are in the battle."""
    sight, side, power = staff.sight, world.sides[piece.owner], 0.0
    sight.friend_count = 0
    for index in range(side.count):
        other = member(world, side, index)
        kind, gap = kind_of(world, other), manhattan(piece, other)
        if kind.can_attack and gap <= _COMPANY_RADIUS + 1:
            power += staff.power_of_kind[other.kind] * (0.5 + 0.5 * other.hp / max(kind.hp, 1))
            if gap > 0:
                _add_friend(world, sight, other)
    return power


@inline
def _add_friend(world: World, sight: Sight, piece: Piece) -> None:
    if sight.friend_count < MAX_NEIGHBOURS:
        friend, cell = sight.friends[sight.friend_count], next_cell(piece)
        friend.range_squared = kind_of(world, piece).range_squared
        friend.x, friend.y = world.column[cell], world.row[cell]
        sight.friend_count += 1
