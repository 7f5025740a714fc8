"""Whom a unit can hit, who can hurt it, and whom to go for. Only enemies near enough are read."""

import math

from bot.strategy.script.neighbours import list_side_near, note_threats
from bot.strategy.script.plan import (
    ARMED_FIRST,
    BUILDINGS_FIRST,
    FRAIL_FIRST,
    WORKERS_FIRST,
    Strategy,
)
from bot.strategy.script.roster import least_gap, next_cell
from bot.strategy.script.summary import add_up_incoming, hp_left, will_be_hit
from bot.strategy.script.workspace import BATTLE_RADIUS, NO_WAY, ScriptWorkspace, steps, summary_of
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.kernels.regions import region_of
from engine.kernels.world import (
    MOVE,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    enemies_of,
    manhattan,
    squared_distance,
    type_of,
)

RAZING = WORKERS_FIRST + 1
"""A targeting that no strategy has: buildings, even from far away."""

_PRESSING_STEPS = 2
_PREFERENCE_STEPS = 4
_RAIDING_STEPS = 14
_RAZING_STEPS = 100
_SHOOTING_ACROSS = 6
_LONGEST_DETOUR = 4
_PARTED = 2 * NO_WAY
_NO_MERIT = -math.inf
_MERIT_OF_ANY = 0.1
_MERIT_PER_RISING_COST = 0.1


@kernel
def scan_enemies(world: World, workspace: ScriptWorkspace, unit: UnitRecord, lookout: int) -> None:
    """Fill `workspace.scan`, for the unit's battle and at least as far as `lookout`."""
    scan, found, reach = workspace.scan, workspace.found, type_of(world, unit).attack_range
    scan.victim, scan.pressing, scan.armed_distance = NONE, NONE, NO_WAY
    scan.threat_count, scan.damage_due, scan.enemy_power = 0, 0, 0.0
    best_merit, pressing_way = _NO_MERIT, reach + _PRESSING_STEPS + 1
    radius = max(BATTLE_RADIUS + reach + 1, lookout)
    list_side_near(world, workspace, 1 - unit.owner, unit.cell, radius)
    if found.count > 0 and not workspace.has_incoming:
        add_up_incoming(world, workspace)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        walk, gap = _walk_to(world, workspace, unit, enemy), manhattan(unit, enemy)
        is_gone = (enemy.action == MOVE) & (hp_left(workspace, enemy) <= 0)
        if (gap <= BATTLE_RADIUS + reach) & (not is_gone):
            note_threats(world, workspace, unit, enemy, walk <= gap + _LONGEST_DETOUR)
        merit = _merit_as_victim(world, workspace, unit, enemy)
        if merit > best_merit:
            scan.victim, best_merit = enemy.slot, merit
        way = _way_to_fight(world, workspace, unit, enemy, walk)
        is_armed = type_of(world, enemy).can_attack
        scan.armed_distance = min(scan.armed_distance, either(is_armed, way, NO_WAY))
        scan.pressing = either(way < pressing_way, enemy.slot, scan.pressing)
        pressing_way = min(pressing_way, way)


@kernel
def find_target(world: World, workspace: ScriptWorkspace, targeting: int, unit: UnitRecord) -> None:
    """Fill `workspace.aim`."""
    aim, roster, enemies = workspace.aim, workspace.rosters[1 - unit.owner], enemies_of(world, unit)
    aim.target, aim.cost, aim.enemy_cell, aim.enemy_distance = NONE, NO_WAY, unit.cell, 2 * NO_WAY
    radius = least_gap(roster, world, enemies, unit.cell)
    _weigh_targets(world, workspace, targeting, unit, radius)
    if aim.cost > radius:
        _weigh_targets(world, workspace, targeting, unit, aim.cost - 1)


@inline
def is_walled_off(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> bool:
    """Whether it has no target. If so, `workspace.aim` is its own."""
    summary, region = summary_of(workspace), region_of(workspace.regions, unit.cell)
    if region == summary.contested_region:
        return False
    find_target(world, workspace, strategy.targeting, unit)
    if workspace.aim.target != NONE:
        summary.contested_region = region
    return workspace.aim.target == NONE


@kernel
def find_intruder(
    world: World,
    workspace: ScriptWorkspace,
    strategy: Strategy,
    unit: UnitRecord,
    home: int,
    farthest: int,
) -> int:
    """The nearest enemy that is close to the base, if not further off than that; or `NONE`."""
    found, best = workspace.found, NONE
    list_side_near(world, workspace, 1 - unit.owner, home, strategy.guard_radius)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        way = _way_to_fight(world, workspace, unit, enemy, _walk_to(world, workspace, unit, enemy))
        if way <= farthest and steps(workspace, world, next_cell(enemy), home) <= (
            strategy.guard_radius
        ):
            best, farthest = enemy.slot, way - 1
    return best


@kernel
def _weigh_targets(
    world: World, workspace: ScriptWorkspace, targeting: int, unit: UnitRecord, radius: int
) -> None:
    aim, found = workspace.aim, workspace.found
    list_side_near(world, workspace, 1 - unit.owner, unit.cell, radius)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        distance = steps(workspace, world, next_cell(enemy), unit.cell)
        aim.enemy_cell = either(distance < aim.enemy_distance, next_cell(enemy), aim.enemy_cell)
        aim.enemy_distance = min(aim.enemy_distance, distance)
        way = _way_to_fight(world, workspace, unit, enemy, _walk_to(world, workspace, unit, enemy))
        cost = way + _reluctance(world, targeting, enemy, way)
        aim.target, aim.cost = either(cost < aim.cost, enemy.slot, aim.target), min(aim.cost, cost)


@inline
def _walk_to(world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord) -> int:
    """To where it is heading, or `_PARTED`."""
    cell = next_cell(enemy)
    is_walkable = region_of(workspace.regions, cell) == region_of(workspace.regions, unit.cell)
    return either(is_walkable, steps(workspace, world, cell, unit.cell), _PARTED)


@inline
def _way_to_fight(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord, walk: int
) -> int:
    """`NO_WAY` for an enemy that cannot be reached, or need not be."""
    if walk == _PARTED:
        gap, reach = manhattan(unit, enemy), type_of(world, unit).attack_range
        can_shoot_across = reach > 1 and gap <= reach + _SHOOTING_ACROSS
        walk = gap + _PREFERENCE_STEPS if can_shoot_across else NO_WAY
    return either(workspace.has_incoming & (hp_left(workspace, enemy) <= 0), NO_WAY, walk)


@inline
def _reluctance(world: World, targeting: int, enemy: UnitRecord, way: int) -> int:
    """The extra steps that the strategy would rather walk to another enemy."""
    unit_type = type_of(world, enemy)
    if targeting == ARMED_FIRST:
        return _PREFERENCE_STEPS * (not unit_type.can_attack)
    if targeting in (BUILDINGS_FIRST, RAZING):
        extra = _RAZING_STEPS if targeting == RAZING else _PREFERENCE_STEPS
        return extra * (unit_type.can_move & (way > _PRESSING_STEPS))
    if targeting == FRAIL_FIRST:
        return _PREFERENCE_STEPS * (unit_type.hp > 1)
    if targeting == WORKERS_FIRST:
        return _RAIDING_STEPS * (not unit_type.can_harvest)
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
    if left <= 0:
        return _NO_MERIT
    hits = (left + unit_type.max_damage - 1) // max(unit_type.max_damage, 1)
    rising = world.types[enemy.product].cost if enemy.action == PRODUCE else 0
    is_armed = type_of(world, enemy).can_attack
    gain = (
        workspace.judge.survey.power_of_type[enemy.type]
        + _MERIT_OF_ANY
        + _MERIT_PER_RISING_COST * rising
    )
    return is_armed + gain / max(hits, 1)
