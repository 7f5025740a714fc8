"""The features of an order. They turn on when each enemy could first start an attack on a cell.

A unit that moves stays on its old cell until the move ends, and an attack needs its victim in range
when it starts. Features are scaled to lie within about 0 and 1.
"""

from typing import NamedTuple

from bot.scripts.roles import WORKER
from bot.strategy.script import network as net
from bot.strategy.script.neighbours import frames_into_range, note_friends, squared_length
from bot.strategy.script.summary import hp_left
from bot.strategy.script.workspace import (
    NO_WAY,
    EnemyScan,
    ScriptWorkspace,
    Threat,
    steps,
    summary_of,
)
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, either
from engine.kernels.packing import action_of, target_of
from engine.kernels.starting import duration
from engine.kernels.tiles import EMPTY, direction_count, directions_with, has_mark, surroundings
from engine.kernels.world import (
    ATTACK,
    MOVE,
    NOBODY,
    NONE,
    WAIT,
    TypeRecord,
    UnitRecord,
    World,
    type_of,
)

_NEVER = 2**40
_NEAR = 4
_FORESIGHT = 25
"""An attack that is this many frames away does not show in the features."""


class Intent(NamedTuple):
    """What a unit would do if nobody could hurt it."""

    order: int
    goal: int
    """The cell that it is heading for, or `NONE`."""


class _AfterOrder(NamedTuple):
    """Where and when an order leaves the unit."""

    x: int
    y: int
    ready: int
    moves: bool


@kernel
def describe_order(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    candidate: net.Candidate,
) -> None:
    order, features, scan = candidate.order, candidate.features, workspace.scan
    action, frames = action_of(order), duration(world, unit, order)
    cell = target_of(order) if action == MOVE else unit.cell
    after = _AfterOrder(world.column[cell], world.row[cell], world.time + frames, action == MOVE)
    features[net.IS_INTENDED] = order == intent.order
    features[net.PROGRESS] = _progress(world, workspace, unit.cell, cell, intent.goal)
    features[net.HOMEWARD] = _progress(world, workspace, unit.cell, cell, scan.home)
    features[net.FORWARD] = _progress(world, workspace, unit.cell, cell, scan.enemy_home)
    features[net.WAITS] = action == WAIT
    features[net.MOVES] = action == MOVE
    features[net.ATTACKS] = action == ATTACK
    features[net.DURATION] = min(frames / net.MOVE_FRAMES, 3.0)
    features[net.ROOM] = direction_count(directions_with(surroundings(world, cell), EMPTY)) / 4
    _describe_hit(world, workspace, unit, action == ATTACK, features)
    _describe_danger(world, workspace, unit, after, features)
    _describe_prospects(world, scan, unit, after, features)
    _describe_place(scan, after, features)
    _describe_duels(world, workspace, unit, after, features)
    _describe_escapes(world, scan, cell, features)
    _list_threat_rows(workspace, after, candidate)


@inline
def _progress(world: World, workspace: ScriptWorkspace, start: int, end: int, goal: int) -> int:
    if start == end or goal == NONE:
        return 0
    gain = steps(workspace, world, start, goal) - steps(workspace, world, end, goal)
    return max(min(gain, 1), -1)


@inline
def _list_threat_rows(
    workspace: ScriptWorkspace, after: _AfterOrder, candidate: net.Candidate
) -> None:
    scan, count = workspace.scan, 0
    for index in range(scan.threat_count):
        threat = scan.threats[index]
        dx, dy = abs(threat.x - after.x), abs(threat.y - after.y)
        long, short = max(dx, dy), min(dx, dy)
        if long <= net.WIDEST_OFFSET and count < net.MAX_THREAT_ROWS:
            role = min(workspace.context.roles.of_type[threat.type], WORKER)
            place = role * net.OFFSETS + long * (long + 1) // 2 + short
            candidate.rows[count] = place * net.DELAYS + _delay_class(threat.ready - after.ready)
            count += 1
    candidate.row_count = count


@inline
def _delay_class(frames: int) -> int:
    """By how long after the unit an enemy is ready."""
    half = net.MOVE_FRAMES // 2
    early = int(frames > 1 - net.MOVE_FRAMES) + (frames > -half) + (frames >= 0)
    return early + (frames > 0) + (frames >= half)


@inline
def _describe_duels(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    after: _AfterOrder,
    features: Array[float],
) -> None:
    """Who would strike first, if the unit and an enemy each went for the other."""
    scan, lead, first_hit = workspace.scan, _NEVER, _NEVER
    targets = next_exposure = 0
    for index in range(scan.threat_count):
        threat = scan.threats[index]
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
def _describe_escapes(world: World, scan: EnemyScan, cell: int, features: Array[float]) -> None:
    """The free cells beside this one that lie further from the nearest threat."""
    threat, escapes = scan.threats[scan.nearest_threat], 0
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
    features[net.DAMAGE_DEALT] = features[net.KILLS] = features[net.HITS_BUILDING] = 0.0
    if attacks:
        unit_type, victim = type_of(world, unit), world.units[workspace.scan.victim]
        left = hp_left(workspace, victim)
        worth = _worth(type_of(world, victim))
        features[net.DAMAGE_DEALT] = (
            worth * min(unit_type.max_damage / left, 1.0) * type_of(world, victim).can_attack
        )
        features[net.KILLS] = worth * (unit_type.max_damage >= left)
        if not type_of(world, victim).can_move:
            features[net.HITS_BUILDING] = 0.5 + min(unit_type.max_damage / left, 1.0)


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
    scan, first_hit, first_shot = workspace.scan, _NEVER, _NEVER
    escape = after.ready + type_of(world, unit).move_time
    for index in range(scan.threat_count):
        threat = scan.threats[index]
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
    world: World, scan: EnemyScan, unit: UnitRecord, after: _AfterOrder, features: Array[float]
) -> None:
    """The hits that the unit will be in range for afterwards, or a step away from."""
    unit_type = type_of(world, unit)
    best = lethal = sure = a_step_away = 0.0
    delay = 0
    for index in range(scan.threat_count):
        threat = scan.threats[index]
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
def _describe_place(scan: EnemyScan, after: _AfterOrder, features: Array[float]) -> None:
    threat = scan.threats[scan.nearest_threat]
    gap = abs(threat.x - after.x) + abs(threat.y - after.y)
    company = ahead = neighbours = 0
    for index in range(scan.friend_count):
        friend = scan.friends[index]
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
    scan, unit_type = workspace.scan, type_of(world, unit)
    power = note_friends(world, workspace, unit)
    _study_threats(world, scan, unit)
    threat = scan.threats[scan.nearest_threat]
    its_type = world.types[threat.type]
    features[net.ALWAYS] = 1.0
    features[net.ODDS] = (power - scan.enemy_power) / (power + scan.enemy_power + 1e-9)
    features[net.HEALTH] = unit.hp / max(unit_type.hp, 1)
    features[net.THREATS] = min(scan.threat_count, 4) / 4
    features[net.IS_DOOMED] = scan.damage_due >= unit.hp
    features[net.IS_LOADED] = unit.resources > 0
    features[net.IS_ATTACKING] = summary_of(workspace).is_attacking
    features[net.ITS_POWER] = min(workspace.judge.survey.power_of_type[threat.type] / 5, 2.0)
    features[net.ITS_TOUGHNESS] = min(threat.hp / max(unit_type.max_damage, 1), 4.0) / 4
    features[net.IT_SHOOTS] = its_type.attack_range > 1
    features[net.IT_IS_FASTER] = its_type.move_time < unit_type.move_time
    features[net.IT_IS_MOVING] = threat.is_moving
    features[net.ITS_DELAY] = min((threat.ready - world.time) / net.MOVE_FRAMES, 2.0)
    features[net.ITS_ATTACKERS] = min(_attackers_of(scan, threat), 3) / 2
    features[net.ITS_CHALLENGERS] = min(_challengers_of(workspace, threat, world.time), 3) / 2
    features[net.IT_IS_BUSY] = threat.ready > world.time and not threat.is_moving
    features[net.IT_HARVESTS] = its_type.can_harvest
    features[net.TOUGHNESS] = min(unit.hp / 4, 2.0)
    features[net.SLOWNESS] = min(unit_type.move_time / net.MOVE_FRAMES, 2.0)
    _describe_stakes(world, workspace, unit, features)


@inline
def _describe_stakes(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, features: Array[float]
) -> None:
    """Where the fight is, and whom a trade or a delay would serve."""
    scan, own, enemy = workspace.scan, summary_of(workspace), workspace.summaries[1 - unit.owner]
    scan.enemy_home = enemy.outpost
    features[net.NEAR_HOME] = _nearness(world, workspace, unit.cell, scan.home)
    features[net.NEAR_ITS_HOME] = _nearness(world, workspace, unit.cell, scan.enemy_home)
    features[net.WHOLE_ODDS] = _odds(own.power, enemy.power)
    features[net.WORKER_ODDS] = _odds(own.workers, enemy.workers)
    features[net.BARRACKS_ODDS] = _odds(own.barracks, enemy.barracks)
    features[net.IS_ALL_IN] = own.is_all_in
    features[net.IS_LATE] = min(world.time / workspace.judge.survey.frame_limit, 1.0)
    features[net.IS_DRY] = world.sides[NOBODY].count == 0


@inline
def _nearness(world: World, workspace: ScriptWorkspace, cell: int, home: int) -> float:
    return 0.0 if home == NONE else 2 * _NEAR / (_NEAR + steps(workspace, world, cell, home))


@inline
def _odds(own: float, enemy: float) -> float:
    return 2 * (own - enemy) / (own + enemy + 1)


@inline
def _study_threats(world: World, scan: EnemyScan, unit: UnitRecord) -> None:
    least = NO_WAY
    for index in range(scan.threat_count):
        threat = scan.threats[index]
        gap = abs(threat.x - unit.x) + abs(threat.y - unit.y)
        if gap < least:
            scan.nearest_threat, least = index, gap
        threat.has_other_victim = False
        for other in range(scan.friend_count):
            friend = scan.friends[other]
            squared = squared_length(friend.x - threat.x, friend.y - threat.y)
            threat.has_other_victim |= squared <= world.types[threat.type].range_squared


@inline
def _attackers_of(scan: EnemyScan, threat: Threat) -> int:
    count = 0
    for index in range(scan.friend_count):
        friend = scan.friends[index]
        count += squared_length(friend.x - threat.x, friend.y - threat.y) <= friend.range_squared
    return count


@inline
def _challengers_of(workspace: ScriptWorkspace, threat: Threat, now: int) -> int:
    """The friends that could attack it within about one move."""
    count = 0
    for index in range(workspace.scan.friend_count):
        friend = workspace.scan.friends[index]
        frames = frames_into_range(workspace, friend.type, friend.x - threat.x, friend.y - threat.y)
        count += friend.ready + frames <= max(now, threat.ready) + net.MOVE_FRAMES
    return count
