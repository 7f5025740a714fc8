"""One unit's scan of the enemy: whom it can hit, whom to go for, and who can hurt it."""

import math

from bot.strategy.script.neighbours import next_cell, note_threats
from bot.strategy.script.plan import ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, Strategy
from bot.strategy.script.summary import hp_left, will_be_hit
from bot.strategy.script.workspace import NO_WAY, ScriptWorkspace, steps
from engine.compiler.jit import inline, kernel
from engine.kernels.regions import region_of
from engine.kernels.world import (
    MOVE,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    enemies_of,
    manhattan,
    member,
    squared_distance,
    type_of,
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
def scan_enemies(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> None:
    """Fill `workspace.scan`. `home` is the cell that the unit guards, or `NONE`."""
    scan, enemies, unit_type = workspace.scan, enemies_of(world, unit), type_of(world, unit)
    scan.victim = scan.target = scan.intruder = NONE
    scan.enemy_cell, scan.enemy_distance, scan.armed_distance = unit.cell, 2 * NO_WAY, NO_WAY
    scan.threat_count, scan.damage_due, scan.intruder_distance = 0, 0, NO_WAY
    scan.target_cost, best_merit, scan.enemy_power = NO_WAY, _NO_MERIT, 0.0
    region, battle_radius = (
        region_of(workspace.regions, unit.cell),
        _BATTLE_RADIUS + unit_type.attack_range,
    )
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        cell, gap = next_cell(enemy), manhattan(unit, enemy)
        way = steps(workspace, world, cell, unit.cell)
        if way < scan.enemy_distance:
            scan.enemy_cell, scan.enemy_distance = cell, way
        is_walkable, is_near = region_of(workspace.regions, cell) == region, gap <= battle_radius
        is_doomed = hp_left(workspace, enemy) <= 0
        if is_near and not (is_doomed and enemy.action == MOVE):
            note_threats(
                world, workspace, unit, enemy, is_walkable and way <= gap + _LONGEST_DETOUR
            )
        if is_doomed:
            continue
        if is_near and _merit_as_victim(world, workspace, unit, enemy) > best_merit:
            scan.victim, best_merit = enemy.slot, _merit_as_victim(world, workspace, unit, enemy)
        if is_walkable:
            _weigh_as_target(world, workspace, strategy, unit, enemy, home, way)
        elif unit_type.attack_range > 1 and gap <= unit_type.attack_range + _SHOOTING_ACROSS:
            _weigh_as_target(world, workspace, strategy, unit, enemy, home, gap + _PREFERENCE_STEPS)


@inline
def _weigh_as_target(
    world: World,
    workspace: ScriptWorkspace,
    strategy: Strategy,
    unit: UnitRecord,
    enemy: UnitRecord,
    home: int,
    way: int,
) -> None:
    scan = workspace.scan
    if type_of(world, enemy).can_attack:
        scan.armed_distance = min(scan.armed_distance, way)
    intrudes = (
        home != NONE and steps(workspace, world, next_cell(enemy), home) <= strategy.guard_radius
    )
    cost = way + _reluctance(world, strategy, enemy, way) - intrudes * strategy.recall
    if cost < scan.target_cost:
        scan.target, scan.target_cost = enemy.slot, cost
    is_near = way <= type_of(world, unit).attack_range + _PRESSING_STEPS
    if (intrudes or is_near) and way < scan.intruder_distance:
        scan.intruder, scan.intruder_distance = enemy.slot, way


@inline
def _reluctance(world: World, strategy: Strategy, enemy: UnitRecord, way: int) -> int:
    """The extra steps that the strategy would rather walk to another enemy."""
    unit_type = type_of(world, enemy)
    if strategy.targeting == ARMED_FIRST:
        return _PREFERENCE_STEPS * (not unit_type.can_attack)
    if strategy.targeting == BUILDINGS_FIRST:
        return _PREFERENCE_STEPS * (unit_type.can_move and way > _PRESSING_STEPS)
    if strategy.targeting == FRAIL_FIRST:
        return _PREFERENCE_STEPS * (unit_type.hp > 1)
    return 0


@inline
def _merit_as_victim(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord
) -> float:
    """Power removed for each hit that it takes. A hit that would miss has no merit."""
    unit_type = type_of(world, unit)
    in_range = unit_type.can_attack and squared_distance(unit, enemy) <= unit_type.range_squared
    if not (in_range and will_be_hit(enemy, world.time + unit_type.attack_time)):
        return _NO_MERIT
    left = hp_left(workspace, enemy)
    hits = (left + unit_type.max_damage - 1) // max(unit_type.max_damage, 1)
    rising = world.types[enemy.product].cost if enemy.action == PRODUCE else 0
    is_armed = type_of(world, enemy).can_attack
    gain = workspace.power_of_type[enemy.type] + _MERIT_OF_ANY + _MERIT_PER_RISING_COST * rising
    return is_armed + gain / max(hits, 1)
