"""Fighting by the dense networks. Their features turn on when each enemy could first strike.

A unit that moves stays on its old cell until the move ends, and an attack needs its victim in range
when it starts. Features are scaled to lie within about 0 and 1.
"""

import math
from typing import NamedTuple

from bot.strategy.script import dense_network as net
from bot.strategy.script.dense_network import (
    DenseWorkspace,
    Threat,
    value_of_order,
    weigh_situation,
)
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.policy import ARM_COUNT, GLANCE_ARM, OTHER_ATTACK_ARM
from bot.strategy.script.workspace import (
    NO_WAY,
    UNBORN,
    Intent,
    Neighbour,
    ScriptWorkspace,
    steps,
    summary_of,
)
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, either
from engine.kernels.packing import action_of, target_of
from engine.kernels.rng import uniform
from engine.kernels.starting import duration
from engine.kernels.tiles import EMPTY, direction_count, directions_with, has_mark, surroundings
from engine.kernels.world import ATTACK, MOVE, NONE, WAIT, TypeRecord, UnitRecord, World, type_of

_INTENT_BONUS = 0.05
"""What the intended order gains beyond the network's short sight, at a caution of 100%."""
_ALL_IN_FACTOR = 3.0
_NEVER = 2**40
_FORESIGHT = 25
"""An attack that is this many frames away does not show in the features."""


class _AfterOrder(NamedTuple):
    """Where and when an order leaves the unit."""

    x: int
    y: int
    ready: int
    moves: bool


@kernel
def choose_dense_order(
    world: World, workspace: ScriptWorkspace, plan: ScriptPlan, unit: UnitRecord, intent: Intent
) -> int:
    dense, seen = workspace.dense, workspace.log.steps[workspace.log.step_count].seen
    fighter_class = net.SHOOTER if type_of(world, unit).attack_range > 1 else net.MELEE
    if type_of(world, unit).can_harvest:
        fighter_class = net.HARVESTER if workspace.scan.is_at_work else net.MILITIA
    network = dense.networks[fighter_class]
    describe_situation(world, workspace, unit, dense.situation)
    weigh_situation(network, dense)
    bonus = _INTENT_BONUS * 100 / max(plan.strategy.caution, 1)
    bonus *= _ALL_IN_FACTOR if summary_of(workspace).is_all_in else 1.0
    best, highest = intent.order, -math.inf
    for arm in range(ARM_COUNT):
        order = seen.orders[arm]
        if order != NONE and arm != GLANCE_ARM and arm != OTHER_ATTACK_ARM:
            describe_order(world, workspace, unit, intent, order, dense.features)
            value = value_of_order(network, dense) + bonus * (order == intent.order)
            value += plan.noise * uniform(workspace.context.rng)
            if value > highest:
                best, highest = order, value
    return best


@inline
def _list_fighters(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    scan, dense = workspace.scan, workspace.dense
    dense.threat_count = dense.friend_count = 0
    dense.power, dense.enemy_power = _power(world, workspace, unit), 0.0
    for index in range(scan.count):
        entry = scan.neighbours[index]
        other = world.units[entry.slot]
        if index < scan.enemy_count:
            if entry.action != UNBORN and (entry.is_open or entry.is_threat):
                dense.enemy_power += _power(world, workspace, other)
            if entry.is_threat:
                _add_threat(world, dense, entry)
        elif entry.action != UNBORN and type_of(world, other).can_attack:
            dense.power += _power(world, workspace, other)
            _add_friend(world, dense, entry)


@inline
def _power(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> float:
    health = unit.hp / max(type_of(world, unit).hp, 1)
    return workspace.judge.power_of_type[unit.type] * (0.5 + 0.5 * health)


@inline
def _add_threat(world: World, dense: DenseWorkspace, entry: Neighbour) -> None:
    threat = dense.threats[dense.threat_count]
    threat.x, threat.y = world.column[entry.cell], world.row[entry.cell]
    threat.type, threat.hp, threat.ready = entry.type, max(entry.hp, 1), world.time + entry.delay
    threat.is_moving = entry.cell != world.units[entry.slot].cell
    dense.threat_count += 1


@inline
def _add_friend(world: World, dense: DenseWorkspace, entry: Neighbour) -> None:
    friend = dense.friends[dense.friend_count]
    friend.x, friend.y = world.column[entry.cell], world.row[entry.cell]
    friend.type, friend.ready = entry.type, world.time + entry.delay
    friend.range_squared = world.types[entry.type].range_squared
    dense.friend_count += 1


@inline
def squared_length(dx: int, dy: int) -> int:
    return dx * dx + dy * dy


@inline
def frames_into_range(workspace: ScriptWorkspace, unit_type: int, dx: int, dy: int) -> int:
    column, row = min(abs(dx), net.REACH_SIDE - 1), min(abs(dy), net.REACH_SIDE - 1)
    return workspace.dense.reaches[unit_type].frames[row * net.REACH_SIDE + column]


@kernel
def describe_order(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    order: int,
    features: Array[float],
) -> None:
    action, frames = action_of(order), duration(world, unit, order)
    cell = target_of(order) if action == MOVE else unit.cell
    after = _AfterOrder(world.column[cell], world.row[cell], world.time + frames, action == MOVE)
    gain = 0
    if action == MOVE and intent.goal != NONE:
        gain = steps(workspace, world, unit.cell, intent.goal) - steps(
            workspace, world, cell, intent.goal
        )
    features[net.IS_INTENDED] = order == intent.order
    features[net.PROGRESS] = max(min(gain, 1), -1)
    features[net.WAITS] = action == WAIT
    features[net.MOVES] = action == MOVE
    features[net.ATTACKS] = action == ATTACK
    features[net.DURATION] = min(frames / net.MOVE_FRAMES, 3.0)
    features[net.ROOM] = direction_count(directions_with(surroundings(world, cell), EMPTY)) / 4
    _describe_hit(world, workspace, unit, action == ATTACK, features)
    _describe_danger(world, workspace, unit, after, features)
    _describe_prospects(world, workspace.dense, unit, after, features)
    _describe_place(workspace.dense, after, features)
    _describe_duels(world, workspace, unit, after, features)
    _describe_escapes(world, workspace.dense, cell, features)


@inline
def _describe_duels(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    after: _AfterOrder,
    features: Array[float],
) -> None:
    """Who would strike first, if the unit and an enemy each went for the other."""
    dense, lead, first_hit = workspace.dense, _NEVER, _NEVER
    targets = next_exposure = 0
    for index in range(dense.threat_count):
        threat = dense.threats[index]
        approach = frames_into_range(workspace, unit.type, threat.x - after.x, threat.y - after.y)
        hit = max(after.ready + approach, either(threat.is_moving, threat.ready, 0))
        strike = _first_strike(workspace, threat, after.x, after.y)
        lead, first_hit = min(lead, strike - hit), min(first_hit, hit)
        targets += approach == 0
        next_exposure += strike <= hit
    features[net.INITIATIVE] = max(min(lead / net.MOVE_FRAMES, 1.0), -1.0)
    features[net.FIRST_HIT] = _imminence(first_hit - world.time)
    features[net.NEXT_EXPOSURE] = min(next_exposure, 3) / 2
    features[net.TARGETS] = min(targets, 3) / 2


@inline
def _describe_escapes(
    world: World, dense: DenseWorkspace, cell: int, features: Array[float]
) -> None:
    """The free cells beside this one that lie further from the nearest threat."""
    threat, escapes = dense.threats[dense.nearest_threat], 0
    x, y = world.column[cell], world.row[cell]
    escapes += (y <= threat.y) & has_mark(world, cell - world.stride, EMPTY)
    escapes += (y >= threat.y) & has_mark(world, cell + world.stride, EMPTY)
    escapes += (x <= threat.x) & has_mark(world, cell - 1, EMPTY)
    escapes += (x >= threat.x) & has_mark(world, cell + 1, EMPTY)
    features[net.ESCAPES] = escapes / 2


@inline
def _describe_hit(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    attacks: bool,
    features: Array[float],
) -> None:
    features[net.DAMAGE_DEALT] = features[net.KILLS] = 0.0
    if attacks:
        entry = workspace.scan.neighbours[workspace.scan.victim]
        unit_type, victim, left = type_of(world, unit), world.units[entry.slot], entry.hp
        worth = _worth(type_of(world, victim))
        features[net.DAMAGE_DEALT] = (
            worth * min(unit_type.max_damage / left, 1.0) * type_of(world, victim).can_attack
        )
        features[net.KILLS] = worth * (unit_type.max_damage >= left)


@inline
def _describe_danger(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    after: _AfterOrder,
    features: Array[float],
) -> None:
    """Damage, by how sure it is: before the unit can answer, as it can, too soon to flee, later."""
    free_hits = exposure = sole_exposure = cornered = approached = 0
    dense, first_hit, first_shot = workspace.dense, _NEVER, _NEVER
    escape = after.ready + type_of(world, unit).move_time
    for index in range(dense.threat_count):
        threat = dense.threats[index]
        unit_type = world.types[threat.type]
        strike, damage = (_first_strike(workspace, threat, after.x, after.y), unit_type.max_damage)
        on_the_way = _first_strike(workspace, threat, unit.x, unit.y) + unit_type.attack_time
        free_hits += damage * (either(after.moves, on_the_way, strike) < after.ready)
        exposure += damage * (strike <= after.ready)
        sole_exposure += damage * ((strike <= after.ready) & (not threat.has_other_victim))
        cornered += damage * (strike + unit_type.attack_time < escape)
        approached += damage * (strike <= escape)
        first_hit = min(first_hit, either(unit_type.attack_range > 1, _NEVER, strike))
        first_shot = min(first_shot, either(unit_type.attack_range > 1, strike, _NEVER))
    share = 1 / max(unit.hp, 1)
    features[net.FREE_HITS] = min(free_hits * share, 1.0)
    features[net.EXPOSURE] = min(exposure * share, 2.0)
    features[net.LETHAL_EXPOSURE] = exposure >= unit.hp
    features[net.SOLE_EXPOSURE] = min(sole_exposure * share, 1.0)
    features[net.CORNERED] = min(cornered * share, 1.0)
    features[net.APPROACHED] = min(approached * share, 2.0)
    features[net.MELEE_SOON] = _imminence(first_hit - after.ready)
    features[net.SHOT_SOON] = _imminence(first_shot - after.ready)


@inline
def _first_strike(workspace: ScriptWorkspace, threat: Threat, x: int, y: int) -> int:
    """The first frame on which the enemy could start an attack on the cell."""
    return threat.ready + frames_into_range(workspace, threat.type, threat.x - x, threat.y - y)


@inline
def _imminence(frames: int) -> float:
    return max(_FORESIGHT - frames, 0) * (1 / _FORESIGHT) if frames > -_FORESIGHT else 2.0


@inline
def _describe_prospects(
    world: World,
    dense: DenseWorkspace,
    unit: UnitRecord,
    after: _AfterOrder,
    features: Array[float],
) -> None:
    """The hits that the unit will be in range for afterwards, or a step away from."""
    unit_type = type_of(world, unit)
    best = lethal = sure = a_step_away = 0.0
    delay = 0
    for index in range(dense.threat_count):
        threat = dense.threats[index]
        squared = squared_length(threat.x - after.x, threat.y - after.y)
        if squared > (unit_type.attack_range + 1) ** 2:
            continue
        gain = _worth(world.types[threat.type]) * min(unit_type.max_damage / threat.hp, 1.0)
        a_step_away = max(a_step_away, gain)
        if squared <= unit_type.range_squared:
            best, delay = max(best, gain), max(delay, threat.ready - after.ready)
            lethal = max(lethal, gain * (unit_type.max_damage >= threat.hp))
            sure = max(sure, gain * (threat.ready > after.ready and not threat.is_moving))
    features[net.PROSPECT], features[net.NEXT_PROSPECT] = best, a_step_away
    features[net.LETHAL_PROSPECT], features[net.SURE_PROSPECT] = lethal, sure
    features[net.PROSPECT_DELAY] = min(delay / net.MOVE_FRAMES, 1.0)


@inline
def _describe_place(dense: DenseWorkspace, after: _AfterOrder, features: Array[float]) -> None:
    threat = dense.threats[dense.nearest_threat]
    gap = abs(threat.x - after.x) + abs(threat.y - after.y)
    company = ahead = neighbours = 0
    for index in range(dense.friend_count):
        friend = dense.friends[index]
        company += abs(friend.x - after.x) + abs(friend.y - after.y) <= 2
        neighbours += abs(friend.x - after.x) + abs(friend.y - after.y) <= 1
        ahead += abs(friend.x - threat.x) + abs(friend.y - threat.y) <= gap
    features[net.ITS_DISTANCE] = min(gap, 8) / 4
    features[net.IN_LINE] = (threat.x == after.x) | (threat.y == after.y)
    features[net.COMPANY] = min(company, 4) / 2
    features[net.NEIGHBOURS] = neighbours / 2
    features[net.FRIENDS_AHEAD] = min(ahead, 4) / 2


@inline
def _worth(unit_type: TypeRecord) -> float:
    return min(unit_type.cost, 6) / 2


@inline
def describe_situation(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, features: Array[float]
) -> None:
    dense, unit_type = workspace.dense, type_of(world, unit)
    _list_fighters(world, workspace, unit)
    power = dense.power
    _study_threats(world, dense, unit)
    threat = dense.threats[dense.nearest_threat]
    its_type = world.types[threat.type]
    features[net.ALWAYS] = 1.0
    features[net.ODDS] = (power - dense.enemy_power) / (power + dense.enemy_power + 1e-9)
    features[net.HEALTH] = unit.hp / max(unit_type.hp, 1)
    features[net.THREATS] = min(dense.threat_count, 4) / 4
    features[net.IS_DOOMED] = workspace.scan.damage_due >= unit.hp
    features[net.IS_LOADED] = unit.resources > 0
    features[net.IS_ATTACKING] = summary_of(workspace).is_attacking
    features[net.ITS_POWER] = min(workspace.judge.power_of_type[threat.type] / 5, 2.0)
    features[net.ITS_TOUGHNESS] = min(threat.hp / max(unit_type.max_damage, 1), 4.0) / 4
    features[net.IT_SHOOTS] = its_type.attack_range > 1
    features[net.IT_IS_FASTER] = its_type.move_time < unit_type.move_time
    features[net.IT_IS_MOVING] = threat.is_moving
    features[net.ITS_DELAY] = min((threat.ready - world.time) / net.MOVE_FRAMES, 2.0)
    features[net.ITS_ATTACKERS] = min(_attackers_of(dense, threat), 3) / 2
    features[net.ITS_CHALLENGERS] = min(_challengers_of(workspace, threat, world.time), 3) / 2
    features[net.IT_IS_BUSY] = threat.ready > world.time and not threat.is_moving
    features[net.IT_HARVESTS] = its_type.can_harvest


@inline
def _study_threats(world: World, dense: DenseWorkspace, unit: UnitRecord) -> None:
    least = NO_WAY
    for index in range(dense.threat_count):
        threat = dense.threats[index]
        gap = abs(threat.x - unit.x) + abs(threat.y - unit.y)
        if gap < least:
            dense.nearest_threat, least = index, gap
        threat.has_other_victim = False
        for other in range(dense.friend_count):
            friend = dense.friends[other]
            squared = squared_length(friend.x - threat.x, friend.y - threat.y)
            threat.has_other_victim |= squared <= world.types[threat.type].range_squared


@inline
def _attackers_of(dense: DenseWorkspace, threat: Threat) -> int:
    count = 0
    for index in range(dense.friend_count):
        friend = dense.friends[index]
        count += squared_length(friend.x - threat.x, friend.y - threat.y) <= friend.range_squared
    return count


@inline
def _challengers_of(workspace: ScriptWorkspace, threat: Threat, now: int) -> int:
    """The friends that could attack it within about one move."""
    count = 0
    for index in range(workspace.dense.friend_count):
        friend = workspace.dense.friends[index]
        frames = frames_into_range(workspace, friend.type, friend.x - threat.x, friend.y - threat.y)
        count += friend.ready + frames <= max(now, threat.ready) + net.MOVE_FRAMES
    return count
