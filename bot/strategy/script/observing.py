"""From a unit's scan to the policy's inputs. They come from a type's numbers, never its name.

The board is turned and mirrored so that the nearest threat lies to the east or south-east, which
makes eight situations one.
"""

from typing import NamedTuple

import numpy as np

from bot.scripts.roles import ROLE_COUNT
from bot.strategy.script import policy as net
from bot.strategy.script.initiative import STAYING, add_duel, clear_duels, danger_at, prospect_at
from bot.strategy.script.neighbours import hold
from bot.strategy.script.policy import NeighbourInputs, Observation
from bot.strategy.script.workspace import UNBORN, Intent, Neighbour, ScriptWorkspace, steps
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either, widen
from engine.kernels.packing import action_of, attack, move, target_of, wait
from engine.kernels.tiles import EMPTY, MOBILE, UNCLAIMED, has_mark
from engine.kernels.world import ATTACK, IDLE, MOVE, NONE, WAIT, UnitRecord, World, type_of

_SIDE = 2 * net.SIGHT + 1
_GLANCE = 1
_LEAST_BONUS = 0.025
"""What the intended order gains beyond the fight, in resources. Each urgency doubles it."""
_PROGRESS_SHARE = 0.6
_GLANCE_COST = 0.01
"""Keeps units from deciding on every frame for nothing, which would slow simulations."""
_HOME_DISTANCES = (4, 10)

# What a neighbour may be doing. The four moves come first.
_IDLING, _WAITING, _WORKING, _AIMING_AT_UNIT, _AIMING_ELSEWHERE, _BEING_BORN = range(4, net.DOINGS)
_DOING_OF_ACTION = np.full(UNBORN - IDLE + 1, _WORKING, np.int8)
_DOING_OF_ACTION[np.array([IDLE, WAIT, ATTACK, UNBORN]) - IDLE] = (
    _IDLING,
    _WAITING,
    _AIMING_ELSEWHERE,
    _BEING_BORN,
)
_DELAY_OF_FRAMES = np.array([*range(13), *[13] * 4, *[14] * 8, 15], np.int8)


def _number_places() -> np.ndarray:
    """For each offset in the square of sight, that of the nearest place in its diamond."""
    offsets = np.indices((_SIDE, _SIDE)).reshape(2, -1).T - net.SIGHT
    distances = ((offsets[:, None] - net.PLACE_OFFSETS) ** 2).sum(axis=2)
    return np.asarray(distances.argmin(axis=1), np.int16)


_PLACE_OF_OFFSET = _number_places()


class _Axes(NamedTuple):
    """The turned board's east and south, as steps in x and y and between cells."""

    east_x: int
    east_y: int
    south_x: int
    south_y: int
    east: int
    south: int


@kernel
def observe(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    home: int,
    urgency: int,
    seen: Observation,
) -> None:
    """The scan must have found a threat."""
    scan = workspace.scan
    axes = _axes_towards(world, unit, scan.neighbours[scan.nearest_threat].cell)
    seen.neighbour_count = scan.count
    clear_duels(workspace.duels)
    for index in range(scan.count):
        _describe_neighbour(world, workspace, unit, axes, index, seen.neighbours[index])
    _describe_self(world, workspace, unit, intent, urgency, seen)
    _describe_ground(world, workspace, unit, axes, home, seen)
    bonus = _LEAST_BONUS * (1 << urgency)
    for direction in range(4):
        _offer_move(world, workspace, unit, intent, _step(axes, direction), direction, bonus, seen)
    _offer_other_orders(world, workspace, intent, bonus, seen)
    _describe_duels(world, workspace, unit, seen)


@inline
def _axes_towards(world: World, unit: UnitRecord, cell: int) -> _Axes:
    dx, dy = widen(world.column[cell]) - unit.x, widen(world.row[cell]) - unit.y
    sign_x, sign_y, is_steep = either(dx < 0, -1, 1), either(dy < 0, -1, 1), abs(dy) > abs(dx)
    east_x, east_y = either(is_steep, 0, sign_x), either(is_steep, sign_y, 0)
    south_x, south_y = sign_x - east_x, sign_y - east_y
    east, south = east_x + east_y * world.stride, south_x + south_y * world.stride
    return _Axes(east_x, east_y, south_x, south_y, east, south)


@inline
def _step(axes: _Axes, direction: int) -> int:
    """East, south, west or north."""
    return either(direction & 1 == 0, axes.east, axes.south) * (1 - (direction & 2))


@inline
def _describe_neighbour(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    axes: _Axes,
    index: int,
    inputs: NeighbourInputs,
) -> None:
    scan, roles = workspace.scan, workspace.context.roles.of_type
    entry, side = scan.neighbours[index], int(index >= scan.enemy_count)
    own_type, its_type = type_of(world, unit), world.types[entry.type]
    weapon = int(its_type.can_attack) + int(its_type.attack_range > 1)
    kind = (int(own_type.attack_range > 1) * 2 + side) * 3 + weapon
    place = _place(world, unit, axes, entry.cell)
    inputs.place = net.PLACE_ROWS + kind * net.PLACES + place
    if entry.is_threat:
        duels, arrives = workspace.duels, (entry.action == MOVE) | (entry.action == UNBORN)
        own, its = duels.reaches[unit.type], duels.reaches[entry.type]
        add_duel(duels, own, its, its_type, place, entry.delay, arrives)
    delay = widen(_DELAY_OF_FRAMES[min(entry.delay, len(_DELAY_OF_FRAMES) - 1)])
    doing = side * net.DOINGS + _doing(world, unit, axes, entry)
    inputs.doing = net.DOING_ROWS + doing * net.DELAYS + delay
    mark = either(index == scan.victim, 1, either(index == scan.other_victim, 2, 0))
    mark = either((mark == 0) & (not entry.is_open), 3, mark)
    pair = (roles[unit.type] * 2 + side) * ROLE_COUNT + roles[entry.type]
    inputs.roles = net.ROLE_ROWS + pair * net.MARKS + mark
    # A friend is measured against the nearest threat instead.
    threat = scan.neighbours[scan.nearest_threat]
    rival = world.types[either(side == 0, unit.type, threat.type)]
    to_die = _hits(entry.hp, rival.max_damage)
    to_kill = _hits(either(side == 0, unit.hp, threat.hp), its_type.max_damage)
    hits = (side * (net.MOST_HITS + 1) + to_die) * (net.MOST_HITS + 1)
    inputs.hits = net.HITS_ROWS + hits + to_kill * int(its_type.can_attack)


@inline
def _hits(hp: int, damage: int) -> int:
    return int(hp > 0) + int(hp > damage) + int(hp > 2 * damage) + int(hp > 4 * damage)


@inline
def _place(world: World, unit: UnitRecord, axes: _Axes, cell: int) -> int:
    dx, dy = widen(world.column[cell]) - unit.x, widen(world.row[cell]) - unit.y
    east = max(min(dx * axes.east_x + dy * axes.east_y, net.SIGHT), -net.SIGHT)
    south = max(min(dx * axes.south_x + dy * axes.south_y, net.SIGHT), -net.SIGHT)
    return widen(_PLACE_OF_OFFSET[(east + net.SIGHT) * _SIDE + south + net.SIGHT])


@inline
def _doing(world: World, unit: UnitRecord, axes: _Axes, entry: Neighbour) -> int:
    step = entry.cell - world.units[entry.slot].cell
    direction = int(step == axes.south) + 2 * int(step == -axes.east) + 3 * int(step == -axes.south)
    doing = either(entry.action == MOVE, direction, widen(_DOING_OF_ACTION[entry.action - IDLE]))
    return either((entry.action == ATTACK) & (entry.target == unit.cell), _AIMING_AT_UNIT, doing)


@inline
def _describe_self(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    urgency: int,
    seen: Observation,
) -> None:
    scan, unit_type = workspace.scan, type_of(world, unit)
    health = max(min((4 * unit.hp - 1) // max(unit_type.hp, 1), 3), 0)
    role = workspace.context.roles.of_type[unit.type]
    seen.own[net.SELF_INPUT] = net.SELF_ROWS + (role * 4 + health) * 2 + int(unit.resources > 0)
    aim = int(scan.is_at_work) * net.ACTIONS + action_of(intent.order)
    seen.own[net.INTENT_INPUT] = net.INTENT_ROWS + aim * net.URGENCIES + urgency
    blow = 0
    if scan.victim != NONE:
        blow = 1 + int(scan.neighbours[scan.victim].hp <= unit_type.max_damage)
    is_doomed = int(scan.damage_due >= unit.hp)
    seen.own[net.BLOW_INPUT] = net.BLOW_ROWS + ((scan.hold_frames - 1) * 3 + blow) * 2 + is_doomed


@inline
def _describe_ground(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    axes: _Axes,
    home: int,
    seen: Observation,
) -> None:
    homewards = corners = beyond = 0
    way = 0 if home == NONE else steps(workspace, world, unit.cell, home)
    for direction in range(4):
        step, turn = _step(axes, direction), _step(axes, (direction + 1) & 3)
        if home != NONE:
            homewards |= int(steps(workspace, world, unit.cell + step, home) < way) << direction
        corners |= int(_is_ground(world, unit.cell + step + turn)) << direction
        beyond |= int(_is_ground(world, unit.cell + 2 * step)) << direction
    remoteness = int(way > _HOME_DISTANCES[0]) + int(way > _HOME_DISTANCES[1])
    seen.own[net.HOME_INPUT] = net.HOME_ROWS + remoteness * 16 + homewards
    seen.own[net.CORNERS_INPUT] = net.RING_ROWS + corners
    seen.own[net.BEYOND_INPUT] = net.RING_ROWS + 16 + beyond


@inline
def _is_ground(world: World, cell: int) -> bool:
    """The border is only one cell thick."""
    return has_mark(world, max(min(cell, world.cell_count - 1), 0), EMPTY | MOBILE)


@inline
def _offer_move(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    step: int,
    direction: int,
    bonus: float,
    seen: Observation,
) -> None:
    cell, gain = unit.cell + step, 0
    is_free = has_mark(world, cell, UNCLAIMED) & type_of(world, unit).can_move
    ground = int(is_free) + int(has_mark(world, cell, EMPTY)) + int(_is_ground(world, cell))
    if intent.goal != NONE:
        way = steps(workspace, world, unit.cell, intent.goal)
        gain = max(min(way - steps(workspace, world, cell, intent.goal), 1), -1)
    is_intended = intent.order == move(cell)
    row = ((direction * 4 + ground) * 3 + gain + 1) * 2 + int(is_intended)
    seen.own[net.STEP_INPUTS + direction] = net.STEP_ROWS + row
    seen.orders[direction] = either(is_free, move(cell), NONE)
    # A unit that means to stay gains nothing by getting nearer.
    gain = min(gain, int(action_of(intent.order) == MOVE))
    seen.bonuses[direction] = bonus if is_intended else bonus * _PROGRESS_SHARE * gain


@inline
def _offer_other_orders(
    world: World, workspace: ScriptWorkspace, intent: Intent, bonus: float, seen: Observation
) -> None:
    scan, action = workspace.scan, action_of(intent.order)
    seen.orders[net.ATTACK_ARM] = _attack_on(world, workspace, scan.victim)
    seen.orders[net.OTHER_ATTACK_ARM] = _attack_on(world, workspace, scan.other_victim)
    seen.orders[net.HOLD_ARM] = hold(scan)
    if action == WAIT and target_of(intent.order) < scan.hold_frames:
        seen.orders[net.HOLD_ARM] = intent.order
    glance = wait(_GLANCE)
    seen.orders[net.GLANCE_ARM] = either(seen.orders[net.HOLD_ARM] == glance, NONE, glance)
    seen.orders[net.WORK_ARM] = either((action > MOVE) & (action != ATTACK), intent.order, NONE)
    seen.bonuses[net.ATTACK_ARM] = seen.bonuses[net.OTHER_ATTACK_ARM] = bonus * (action == ATTACK)
    seen.bonuses[net.HOLD_ARM] = bonus * (action == WAIT)
    seen.bonuses[net.GLANCE_ARM] = bonus * (action == WAIT) - _GLANCE_COST
    seen.bonuses[net.WORK_ARM] = bonus


@inline
def _describe_duels(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, seen: Observation
) -> None:
    duels, shoots = workspace.duels, int(type_of(world, unit).attack_range > 1)
    for lane in range(STAYING + 1):
        # What cannot be reached counts as the worst.
        is_open = int((lane == STAYING) | (seen.orders[lane] != NONE))
        danger, prospect = danger_at(duels, lane, unit.hp), prospect_at(duels, lane)
        cell = shoots * (STAYING + 1) + lane
        seen.own[net.DUEL_INPUTS + 2 * lane] = (
            net.DANGER_ROWS + cell * net.DANGERS + danger * is_open
        )
        seen.own[net.DUEL_INPUTS + 2 * lane + 1] = (
            net.PROSPECT_ROWS + cell * net.PROSPECTS + prospect * is_open
        )


@inline
def _attack_on(world: World, workspace: ScriptWorkspace, entry: int) -> int:
    if entry == NONE:
        return NONE
    return attack(world.units[workspace.scan.neighbours[entry].slot].cell)
