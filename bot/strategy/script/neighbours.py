"""One unit's scan of its neighbours: who can hurt it, who is with it, and whom it can hit."""

import math

from bot.strategy.script.policy import LONGEST_HOLD, MAX_NEIGHBOURS
from bot.strategy.script.roster import list_near, next_cell
from bot.strategy.script.workspace import NO_WAY, UNBORN, Neighbour, Scan, ScriptWorkspace, steps
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.kernels.packing import action_of, target_of, wait
from engine.kernels.regions import region_of
from engine.kernels.starting import duration
from engine.kernels.tiles import has_mark, owned_by, unit_at
from engine.kernels.world import (
    ATTACK,
    IDLE,
    MOVE,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    squared_distance,
    type_of,
)

_THREAT_MARGIN = 3
"""Enemies count as threats from this many steps outside either unit's range."""
_BIRTH_NOTICE = 25
_FRIEND_RADIUS = 4
_LONGEST_DETOUR = 4
_MOST_OF_A_SIDE = 9
_BLIND_HOLD = 4
"""How soon a holding unit looks again at enemies whose orders it cannot see yet."""
_NO_MERIT = -math.inf
_MERIT_OF_ANY = 0.1
_MERIT_PER_RISING_COST = 0.1


@kernel
def scan_neighbours(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    """Fill `workspace.scan`. Friends are listed only where there is a fight."""
    scan, found = workspace.scan, workspace.found
    scan.victim = scan.other_victim = scan.nearest_threat = NONE
    scan.count = scan.enemy_count = scan.damage_due = 0
    scan.armed_distance, scan.hold_frames, scan.has_enemy_in_range = NO_WAY, LONGEST_HOLD, False
    _list_closest(world, workspace, 1 - unit.owner, unit.cell, workspace.sight)
    for index in range(found.count):
        _note_enemy(world, workspace, unit, world.units[found.slots[index]])
    scan.enemy_count = scan.count
    if scan.nearest_threat != NONE or scan.has_enemy_in_range:
        _list_closest(world, workspace, unit.owner, unit.cell, _FRIEND_RADIUS)
        for index in range(found.count):
            if found.slots[index] != unit.slot:
                _note_friend(world, workspace, unit, world.units[found.slots[index]])
        if scan.has_enemy_in_range:
            _choose_victims(world, workspace, unit)


@inline
def hold(scan: Scan) -> int:
    """A wait that ends when the next threat has finished its order."""
    return wait(scan.hold_frames)


@inline
def is_doomed(scan: Scan, enemy: UnitRecord) -> bool:
    """Whether the blows on their way will kill it."""
    entry = _entry_of(scan, enemy)
    return entry != NONE and scan.neighbours[entry].hp <= 0


@inline
def is_about_to_arm(world: World, unit: UnitRecord) -> bool:
    """Whether an armed unit will soon appear beside it, ready to strike."""
    is_due = unit.action == PRODUCE and unit.due - world.time <= _BIRTH_NOTICE
    return is_due and world.types[unit.product].can_attack


@kernel
def power_near(
    world: World, workspace: ScriptWorkspace, player: int, cell: int, radius: int
) -> float:
    found, power = workspace.found, 0.0
    list_near(workspace.rosters[player], world, world.sides[player], cell, radius, found)
    for index in range(found.count):
        power += workspace.judge.power_of_type[world.units[found.slots[index]].type]
    return power


@inline
def _list_closest(
    world: World, workspace: ScriptWorkspace, player: int, cell: int, radius: int
) -> None:
    roster, side, found = workspace.rosters[player], world.sides[player], workspace.found
    list_near(roster, world, side, cell, radius, found)
    while found.count > _MOST_OF_A_SIDE:
        radius -= 1 + radius // 8
        list_near(roster, world, side, cell, radius, found)


@inline
def _note_enemy(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord
) -> None:
    scan, cell, unit_type = workspace.scan, next_cell(enemy), type_of(world, unit)
    way, its_type = steps(workspace, world, cell, unit.cell), type_of(world, enemy)
    is_walkable = region_of(workspace.regions, cell) == region_of(workspace.regions, unit.cell)
    scan.entry_of[enemy.slot] = scan.count
    entry = _add(world, scan, unit, enemy, cell)
    entry.is_open = is_open = is_walkable & (way <= entry.gap + _LONGEST_DETOUR)
    _weigh_as_threat(world, scan, unit, entry)
    scan.armed_distance = min(
        scan.armed_distance, either(is_walkable & its_type.can_attack, way, NO_WAY)
    )
    is_aiming = (enemy.action == ATTACK) & (enemy.target == unit.cell)
    scan.damage_due += its_type.min_damage * is_aiming
    scan.has_enemy_in_range |= squared_distance(unit, enemy) <= unit_type.range_squared
    if is_about_to_arm(world, enemy) and scan.count + 2 * _MOST_OF_A_SIDE <= MAX_NEIGHBOURS:
        unborn = _add_unborn(world, scan, unit, enemy)
        unborn.is_open = is_open
        _weigh_as_threat(world, scan, unit, unborn)


@inline
def _weigh_as_threat(world: World, scan: Scan, unit: UnitRecord, entry: Neighbour) -> None:
    its_type = world.types[entry.type]
    reach = max(its_type.attack_range, type_of(world, unit).attack_range) + _THREAT_MARGIN
    can_reach = its_type.can_attack & (entry.is_open | (its_type.attack_range > 1))
    entry.is_threat = can_reach & (entry.gap <= reach)
    if entry.is_threat:
        scan.hold_frames = min(scan.hold_frames, either(entry.delay > 0, entry.delay, _BLIND_HOLD))
        if scan.nearest_threat == NONE or entry.gap < scan.neighbours[scan.nearest_threat].gap:
            scan.nearest_threat = scan.count - 1


@inline
def _note_friend(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, friend: UnitRecord
) -> None:
    scan, given = workspace.scan, workspace.given[friend.slot]
    entry = _add(world, scan, unit, friend, next_cell(friend))
    if friend.action == IDLE and given.turn == workspace.turn:
        entry.action, entry.target = action_of(given.order), target_of(given.order)
        entry.delay = duration(world, friend, given.order)
        entry.cell = either(entry.action == MOVE, entry.target, entry.cell)
        entry.gap = cell_manhattan(world, unit.cell, entry.cell)
    if entry.action == ATTACK and has_mark(world, entry.target, owned_by(1 - unit.owner)):
        victim = unit_at(world, entry.target)
        if _entry_of(scan, victim) != NONE and _will_be_hit(victim, world.time + entry.delay):
            scan.neighbours[scan.entry_of[victim.slot]].hp -= type_of(world, friend).min_damage
    elif is_about_to_arm(world, friend) and scan.count + _MOST_OF_A_SIDE <= MAX_NEIGHBOURS:
        _add_unborn(world, scan, unit, friend)


@inline
def _add(world: World, scan: Scan, unit: UnitRecord, other: UnitRecord, cell: int) -> Neighbour:
    entry = scan.neighbours[scan.count]
    scan.count += 1
    entry.slot, entry.type, entry.hp = other.slot, other.type, max(other.hp, 1)
    entry.cell, entry.gap = cell, cell_manhattan(world, unit.cell, cell)
    entry.action, entry.target = other.action, other.target
    entry.delay, entry.is_open, entry.is_threat = max(other.due - world.time, 0), True, False
    return entry


@inline
def _add_unborn(world: World, scan: Scan, unit: UnitRecord, maker: UnitRecord) -> Neighbour:
    entry = _add(world, scan, unit, maker, maker.target)
    entry.type, entry.hp, entry.action = maker.product, world.types[maker.product].hp, UNBORN
    return entry


@inline
def _entry_of(scan: Scan, enemy: UnitRecord) -> int:
    """An old scan's numbers are not wiped, but checked."""
    entry = scan.entry_of[enemy.slot]
    return entry if entry < scan.enemy_count and scan.neighbours[entry].slot == enemy.slot else NONE


@inline
def _will_be_hit(victim: UnitRecord, landing: int) -> bool:
    """Whether it is still on its cell when a hit lands. On a tie the older order goes first."""
    return victim.action != MOVE or victim.due > landing


@inline
def _choose_victims(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    scan, best, second = workspace.scan, _NO_MERIT, _NO_MERIT
    for index in range(scan.enemy_count):
        merit = _merit_as_victim(world, workspace, unit, scan.neighbours[index])
        if merit > best:
            scan.victim, scan.other_victim, best, second = index, scan.victim, merit, best
        elif merit > second:
            scan.other_victim, second = index, merit


@inline
def _merit_as_victim(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, entry: Neighbour
) -> float:
    """Power removed for each hit that it takes. A hit that would miss has no merit."""
    unit_type, enemy = type_of(world, unit), world.units[entry.slot]
    in_range = unit_type.can_attack and squared_distance(unit, enemy) <= unit_type.range_squared
    lands = in_range and _will_be_hit(enemy, world.time + unit_type.attack_time)
    if not lands or entry.hp <= 0 or entry.action == UNBORN:
        return _NO_MERIT
    hits = (entry.hp + unit_type.max_damage - 1) // max(unit_type.max_damage, 1)
    rising = world.types[enemy.product].cost if enemy.action == PRODUCE else 0
    gain = (
        workspace.judge.power_of_type[enemy.type] + _MERIT_OF_ANY + _MERIT_PER_RISING_COST * rising
    )
    return type_of(world, enemy).can_attack + gain / max(hits, 1)
