"""Whom to go for. Walking distances are looked up only for enemies near enough to win."""

from bot.strategy.script.neighbours import is_doomed
from bot.strategy.script.plan import ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, Strategy
from bot.strategy.script.roster import least_gap, list_near, next_cell
from bot.strategy.script.workspace import NO_WAY, ScriptWorkspace, steps, summary_of
from engine.compiler.jit import inline, kernel
from engine.kernels.regions import region_of
from engine.kernels.world import NONE, UnitRecord, World, enemies_of, manhattan, type_of

_PRESSING_STEPS = 2
_PREFERENCE_STEPS = 4
_SHOOTING_ACROSS = 6


@kernel
def find_target(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> None:
    """Fill `workspace.aim`, after the unit's scan."""
    aim, roster, enemies = workspace.aim, workspace.rosters[1 - unit.owner], enemies_of(world, unit)
    aim.target, aim.cost, aim.enemy_cell, aim.enemy_distance = NONE, NO_WAY, unit.cell, 2 * NO_WAY
    radius = least_gap(roster, world, enemies, unit.cell)
    _weigh_targets(world, workspace, strategy, unit, radius)
    if aim.cost > radius:
        _weigh_targets(world, workspace, strategy, unit, aim.cost - 1)


@inline
def is_walled_off(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> bool:
    """Whether it has no target. If so, `workspace.aim` is its own."""
    summary, region = summary_of(workspace), region_of(workspace.regions, unit.cell)
    if region == summary.contested_region:
        return False
    find_target(world, workspace, strategy, unit)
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
    found, roster, best = workspace.found, workspace.rosters[1 - unit.owner], NONE
    list_near(roster, world, enemies_of(world, unit), home, strategy.guard_radius, found)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        way = _way_to_fight(world, workspace, unit, enemy)
        if way <= farthest and steps(workspace, world, next_cell(enemy), home) <= (
            strategy.guard_radius
        ):
            best, farthest = enemy.slot, way - 1
    return best


@inline
def find_pressing(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> int:
    """The nearest enemy that is almost in range, or `NONE`."""
    scan, best = workspace.scan, NONE
    farthest = type_of(world, unit).attack_range + _PRESSING_STEPS
    for index in range(scan.enemy_count):
        entry = scan.neighbours[index]
        if entry.gap <= farthest:
            way = _way_to_fight(world, workspace, unit, world.units[entry.slot])
            if way <= farthest:
                best, farthest = entry.slot, way - 1
    return best


@kernel
def _weigh_targets(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, radius: int
) -> None:
    aim, found, roster = workspace.aim, workspace.found, workspace.rosters[1 - unit.owner]
    list_near(roster, world, enemies_of(world, unit), unit.cell, radius, found)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        distance = steps(workspace, world, next_cell(enemy), unit.cell)
        if distance < aim.enemy_distance:
            aim.enemy_cell, aim.enemy_distance = next_cell(enemy), distance
        way = _way_to_fight(world, workspace, unit, enemy)
        cost = way + _reluctance(world, strategy, enemy, way)
        if cost < aim.cost:
            aim.target, aim.cost = enemy.slot, cost


@inline
def _way_to_fight(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord
) -> int:
    """`NO_WAY` for an enemy that cannot be reached, or need not be."""
    cell, reach = next_cell(enemy), type_of(world, unit).attack_range
    if is_doomed(workspace.scan, enemy):
        return NO_WAY
    if region_of(workspace.regions, cell) == region_of(workspace.regions, unit.cell):
        return steps(workspace, world, cell, unit.cell)
    can_shoot_across = reach > 1 and manhattan(unit, enemy) <= reach + _SHOOTING_ACROSS
    return manhattan(unit, enemy) + _PREFERENCE_STEPS if can_shoot_across else NO_WAY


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
