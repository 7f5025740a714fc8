"""The threats and the friends round a unit."""

from bot.strategy.script.roster import list_near, next_cell
from bot.strategy.script.summary import hp_left
from bot.strategy.script.workspace import (
    MAX_NEIGHBOURS,
    REACH_SIDE,
    WIDEST_REACH,
    EnemyScan,
    ScriptWorkspace,
)
from engine.compiler.jit import inline, kernel
from engine.kernels.world import (
    ATTACK,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    manhattan,
    type_of,
)

_THREAT_MARGIN = 3
"""Enemies count as threats from this many steps outside either unit's range."""
_BIRTH_NOTICE = 40
_FRIEND_RADIUS = 4


@inline
def squared_length(dx: int, dy: int) -> int:
    return dx * dx + dy * dy


@inline
def reach_index(dx: int, dy: int) -> int:
    """In `Reach.frames`, where the offsets beside it have a place too."""
    most = WIDEST_REACH - 1
    column, row = max(min(dx, most), -most), max(min(dy, most), -most)
    return (row + WIDEST_REACH) * REACH_SIDE + column + WIDEST_REACH


@inline
def is_about_to_arm(world: World, unit: UnitRecord) -> bool:
    """Whether an armed unit will soon appear beside it, ready to strike."""
    is_due = (unit.action == PRODUCE) & (unit.due - world.time <= _BIRTH_NOTICE)
    return is_due and world.types[unit.product].can_attack


@inline
def note_threats(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord, is_open: bool
) -> None:
    """List the enemy and what it is making, if near. `is_open` says that it can walk over."""
    scan, unit_type = workspace.scan, type_of(world, enemy)
    if is_about_to_arm(world, enemy):
        product = world.types[enemy.product]
        if is_open or product.attack_range > 1:
            _add_threat(world, scan, unit, enemy, enemy.product, enemy.target, product.hp)
    if unit_type.can_attack & (is_open | (unit_type.attack_range > 1)):
        hp = hp_left(workspace, enemy)
        _add_threat(world, scan, unit, enemy, enemy.type, next_cell(enemy), hp)
        scan.enemy_power += _power(world, workspace, enemy)
        scan.damage_due += unit_type.min_damage * (
            (enemy.action == ATTACK) & (enemy.target == unit.cell)
        )


@inline
def note_friends(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> float:
    """List the armed friends close by, and return their power with the unit's own."""
    scan, found, power = workspace.scan, workspace.found, 0.0
    list_side_near(world, workspace, unit.owner, unit.cell, _FRIEND_RADIUS + 1)
    scan.friend_count = 0
    for index in range(found.count):
        other = world.units[found.slots[index]]
        gap = manhattan(unit, other)
        counts = (gap <= _FRIEND_RADIUS) & type_of(world, other).can_attack
        power += _power(world, workspace, other) * counts
        _add_friend(world, scan, other, counts & (gap > 0))
    return power


@kernel
def power_near(
    world: World, workspace: ScriptWorkspace, player: int, cell: int, radius: int
) -> float:
    found, power = workspace.found, 0.0
    list_side_near(world, workspace, player, cell, radius + 1)
    for index in range(found.count):
        unit = world.units[found.slots[index]]
        is_near = cell_manhattan(world, unit.cell, cell) <= radius
        power += workspace.judge.survey.power_of_type[unit.type] * is_near
    return power


@inline
def list_side_near(
    world: World, workspace: ScriptWorkspace, player: int, cell: int, radius: int
) -> None:
    """Fill `workspace.found`. A unit may stand one step further off than it is heading for."""
    list_near(workspace.rosters[player], world, world.sides[player], cell, radius, workspace.found)


@inline
def _power(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> float:
    return workspace.judge.survey.power_of_type[unit.type] * (
        0.5 + 0.5 * unit.hp / max(type_of(world, unit).hp, 1)
    )


@inline
def _add_threat(
    world: World,
    scan: EnemyScan,
    unit: UnitRecord,
    enemy: UnitRecord,
    unit_type: int,
    cell: int,
    hp: int,
) -> None:
    reach = (
        max(world.types[unit_type].attack_range, type_of(world, unit).attack_range) + _THREAT_MARGIN
    )
    threat = scan.threats[scan.threat_count]
    threat.x, threat.y = world.column[cell], world.row[cell]
    threat.type, threat.hp = unit_type, max(hp, 1)
    threat.ready, threat.is_moving = max(enemy.due, world.time), cell != enemy.cell
    is_near = cell_manhattan(world, unit.cell, cell) <= reach
    scan.threat_count = min(scan.threat_count + is_near, MAX_NEIGHBOURS)


@inline
def _add_friend(world: World, scan: EnemyScan, unit: UnitRecord, counts: bool) -> None:
    friend, cell = scan.friends[scan.friend_count], next_cell(unit)
    friend.range_squared = type_of(world, unit).range_squared
    friend.type, friend.ready = unit.type, max(unit.due, world.time)
    friend.x, friend.y = world.column[cell], world.row[cell]
    scan.friend_count = min(scan.friend_count + counts, MAX_NEIGHBOURS)
