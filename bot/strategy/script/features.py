"""The features of a unit's orders, each a vector with a lane for each order.

They turn on when each enemy could first start an attack on a cell. A unit that moves stays on its
old cell until the move ends, and an attack needs its victim in range when it starts. Times count
from now, and features are scaled to lie within about 0 and 1.
"""

from typing import NamedTuple

from numpy import float32

from bot.scripts.roles import WORKER
from bot.strategy.script import network as net
from bot.strategy.script.neighbours import reach_index
from bot.strategy.script.network import ByOrder
from bot.strategy.script.summary import hp_left
from bot.strategy.script.workspace import REACH_SIDE, EnemyScan, ScriptWorkspace, Threat
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array
from engine.compiler.vectors import (
    Vector,
    bits_of,
    larger,
    ones,
    only_where,
    smaller,
    store,
    vector_of,
)
from engine.kernels.distances import distance_in, field_towards
from engine.kernels.packing import action_of
from engine.kernels.starting import duration
from engine.kernels.tiles import EMPTY, has_mark
from engine.kernels.world import ATTACK, NONE, WAIT, TypeRecord, UnitRecord, World, type_of

_NEVER = 2**40
_FORESIGHT = 25
"""An attack that is this many frames away does not show in the features."""


class Intent(NamedTuple):
    """What a unit would do if nobody could hurt it."""

    order: int
    goal: int
    """The cell that it is heading for, or `NONE`."""


class _After(NamedTuple):
    """Where and when each order leaves the unit."""

    x: Vector
    y: Vector
    ready: Vector


@kernel
def describe_orders(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, intent: Intent, held_frames: int
) -> None:
    """Fill in `workspace.choice`. A lane whose order is not a candidate means nothing."""
    features, scan, unit_type = workspace.choice.features, workspace.scan, type_of(world, unit)
    action, intended_frames = action_of(intent.order), duration(world, unit, intent.order)
    after = _After(
        _by_cell(0, 1, 0, -1, 0) + float32(unit.x),
        _by_cell(-1, 0, 1, 0, 0) + float32(unit.y),
        _by_action(unit_type.move_time, held_frames, unit_type.attack_time, intended_frames),
    )
    attacks, intended_lane = (
        _by_action(0, 0, 1, action == ATTACK),
        workspace.choice.candidates[0].lane,
    )
    lanes = vector_of((0, 1, 2, 3, 4, 5, 6, 7))
    _set(features, net.IS_INTENDED, ones(abs(lanes - float32(intended_lane)) <= 0))
    _set(features, net.PROGRESS, _progress(world, workspace, unit.cell, intent.goal))
    _set(features, net.HOMEWARD, _progress(world, workspace, unit.cell, scan.home))
    _set(features, net.FORWARD, _progress(world, workspace, unit.cell, scan.enemy_home))
    _set(features, net.WAITS, _by_action(0, 1, 0, action == WAIT))
    _set(features, net.MOVES, _by_action(1, 0, 0, 0))
    _set(features, net.ATTACKS, attacks)
    _set(features, net.DURATION, smaller(after.ready / net.MOVE_FRAMES, 3))
    _describe_hit(world, workspace, unit, attacks, features)
    _describe_danger(world, workspace, unit, after, features)
    _describe_prospects(world, scan, unit, after, features)
    _describe_place(scan, after, features)
    _describe_duels(world, workspace, unit, after, features)
    _describe_room(world, scan, unit, after, features)
    _list_threat_rows(world, workspace, after)


@inline
def _by_cell(up: float, right: float, down: float, left: float, here: float) -> Vector:
    return vector_of((up, right, down, left, here, here, here, here))


@inline
def _by_action(move: float, hold: float, attack: float, intent: float) -> Vector:
    """The last three are in `HOLD_LANE`, `ATTACK_LANE` and `INTENT_LANE`."""
    return vector_of((move, move, move, move, hold, attack, intent, intent))


@inline
def _everywhere(number: float) -> Vector:
    return _by_action(number, number, number, number)


@inline
def _set(features: Array[ByOrder], feature: int, values: Vector) -> None:
    store(features[feature].lanes, values)


@inline
def _progress(world: World, workspace: ScriptWorkspace, cell: int, goal: int) -> Vector:
    if goal == NONE:
        return _everywhere(0)
    distances = workspace.context.paths.distances
    field = field_towards(distances, world, goal)
    here = distance_in(distances, world, field, goal, cell)
    left = _by_cell(
        distance_in(distances, world, field, goal, cell - world.stride),
        distance_in(distances, world, field, goal, cell + 1),
        distance_in(distances, world, field, goal, cell + world.stride),
        distance_in(distances, world, field, goal, cell - 1),
        here,
    )
    return larger(smaller(_everywhere(here) - left, 1), -1)


@inline
def _list_threat_rows(world: World, workspace: ScriptWorkspace, after: _After) -> None:
    choice = workspace.choice
    choice.threat_count = 0
    for index in range(workspace.scan.threat_count):
        threat = workspace.scan.threats[index]
        dx, dy = abs(after.x - float32(threat.x)), abs(after.y - float32(threat.y))
        long, short = larger(dx, dy), smaller(dx, dy)
        role = min(workspace.context.roles.of_type[threat.type], WORKER)
        place = long * (long + 1) / 2 + short + float32(role * net.OFFSETS)
        row = place * net.DELAYS + _delay_class(_ready(world, threat) - after.ready)
        is_near = long <= net.WIDEST_OFFSET
        _set(choice.threat_rows, choice.threat_count, only_where(is_near, row - NONE) + NONE)
        choice.threat_count += bits_of(is_near) != 0
        if choice.threat_count == net.MAX_THREAT_ROWS:
            return


@inline
def _delay_class(frames: Vector) -> Vector:
    """By how long after the unit an enemy is ready."""
    early = ones(frames + net.MOVE_FRAMES > 1) + ones(frames * 2 + net.MOVE_FRAMES > 0)
    return early + ones(frames >= 0) + ones(frames > 0) + ones(frames * 2 >= net.MOVE_FRAMES)


@inline
def _describe_duels(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    after: _After,
    features: Array[ByOrder],
) -> None:
    """Who would strike first, if the unit and an enemy each went for the other."""
    lead = first_hit = _everywhere(_NEVER)
    targets = next_exposure = _everywhere(0)
    for index in range(workspace.scan.threat_count):
        threat = workspace.scan.threats[index]
        approach = _frames_into_range(workspace, unit.type, unit, threat)
        hit = larger(after.ready + approach, _ready(world, threat) * float32(threat.is_moving))
        strike = _first_strike(world, workspace, unit, threat)
        lead, first_hit = smaller(lead, strike - hit), smaller(first_hit, hit)
        targets = targets + ones(approach <= 0)
        next_exposure = next_exposure + ones(strike <= hit)
    _set(features, net.INITIATIVE, larger(smaller(lead / net.MOVE_FRAMES, 1), -1))
    _set(features, net.FIRST_HIT, _imminence(first_hit))
    _set(features, net.NEXT_EXPOSURE, smaller(next_exposure, 3) / 2)
    _set(features, net.TARGETS, smaller(targets, 3) / 2)


@inline
def _describe_room(
    world: World, scan: EnemyScan, unit: UnitRecord, after: _After, features: Array[ByOrder]
) -> None:
    """The empty cells beside the unit, and those of them that lie away from the nearest threat."""
    threat = scan.threats[scan.nearest_threat]
    up, down = (
        _emptiness(world, unit.cell - world.stride),
        _emptiness(world, unit.cell + world.stride),
    )
    left, right = _emptiness(world, unit.cell - 1), _emptiness(world, unit.cell + 1)
    dx, dy = after.x - float32(threat.x), after.y - float32(threat.y)
    escapes = only_where(dy <= 0, up) + only_where(dy >= 0, down)
    escapes = escapes + only_where(dx <= 0, left) + only_where(dx >= 0, right)
    _set(features, net.ROOM, (up + down + left + right) / 4)
    _set(features, net.ESCAPES, escapes / 2)


@inline
def _emptiness(world: World, cell: int) -> Vector:
    """The cell may lie in the border."""
    return _by_cell(
        has_mark(world, max(cell - world.stride, 0), EMPTY),
        has_mark(world, cell + 1, EMPTY),
        has_mark(world, min(cell + world.stride, world.cell_count - 1), EMPTY),
        has_mark(world, cell - 1, EMPTY),
        has_mark(world, cell, EMPTY),
    )


@inline
def _describe_hit(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    attacks: Vector,
    features: Array[ByOrder],
) -> None:
    dealt = kills = hits_building = 0.0
    if workspace.scan.victim != NONE:
        damage, victim = type_of(world, unit).max_damage, world.units[workspace.scan.victim]
        left, its_type = hp_left(workspace, victim), type_of(world, victim)
        share = min(damage / left, 1.0)
        dealt = _worth(its_type) * share * its_type.can_attack
        kills = _worth(its_type) * (damage >= left)
        hits_building = (0.5 + share) * (not its_type.can_move)
    _set(features, net.DAMAGE_DEALT, attacks * float32(dealt))
    _set(features, net.KILLS, attacks * float32(kills))
    _set(features, net.HITS_BUILDING, attacks * float32(hits_building))


@inline
def _describe_danger(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    after: _After,
    features: Array[ByOrder],
) -> None:
    """Damage, by how sure it is: before the unit can answer, as it can, too soon to flee, later."""
    free_hits = exposure = sole_exposure = cornered = approached = _everywhere(0)
    first_hit = first_shot = _everywhere(_NEVER)
    escape = after.ready + float32(type_of(world, unit).move_time)
    for index in range(workspace.scan.threat_count):
        threat = workspace.scan.threats[index]
        its_type, strike = world.types[threat.type], _first_strike(world, workspace, unit, threat)
        damage, shoots = _everywhere(its_type.max_damage), its_type.attack_range > 1
        free_hits = free_hits + only_where(
            _free_hit(world, workspace, unit, threat) < after.ready, damage
        )
        exposed = only_where(strike <= after.ready, damage)
        exposure = exposure + exposed
        sole_exposure = sole_exposure + exposed * float32(not threat.has_other_victim)
        cornered = cornered + only_where(strike + float32(its_type.attack_time) < escape, damage)
        approached = approached + only_where(strike <= escape, damage)
        first_hit = smaller(first_hit, strike + float32(_NEVER * shoots))
        first_shot = smaller(first_shot, strike + float32(_NEVER * (not shoots)))
    hp = float32(max(unit.hp, 1))
    _set(features, net.FREE_HITS, smaller(free_hits / hp, 1))
    _set(features, net.EXPOSURE, smaller(exposure / hp, 2))
    _set(features, net.LETHAL_EXPOSURE, ones(exposure >= float32(unit.hp)))
    _set(features, net.SOLE_EXPOSURE, smaller(sole_exposure / hp, 1))
    _set(features, net.CORNERED, smaller(cornered / hp, 1))
    _set(features, net.APPROACHED, smaller(approached / hp, 2))
    _set(features, net.MELEE_SOON, _imminence(first_hit - after.ready))
    _set(features, net.SHOT_SOON, _imminence(first_shot - after.ready))


@inline
def _first_strike(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, threat: Threat
) -> Vector:
    """When the enemy could first start an attack on the cell where each order leaves the unit."""
    return _ready(world, threat) + _frames_into_range(workspace, threat.type, unit, threat)


@inline
def _free_hit(world: World, workspace: ScriptWorkspace, unit: UnitRecord, threat: Threat) -> Vector:
    """When the enemy could attack the unit where it stands. A move escapes until the hit lands."""
    offset = reach_index(unit.x - threat.x, unit.y - threat.y)
    strike = _ready(world, threat) + workspace.reaches[threat.type].frames[offset]
    return strike + _by_action(world.types[threat.type].attack_time, 0, 0, 0)


@inline
def _frames_into_range(
    workspace: ScriptWorkspace, unit_type: int, unit: UnitRecord, threat: Threat
) -> Vector:
    frames = workspace.reaches[unit_type].frames
    at = reach_index(unit.x - threat.x, unit.y - threat.y)
    up, down = frames[at - REACH_SIDE], frames[at + REACH_SIDE]
    return _by_cell(up, frames[at + 1], down, frames[at - 1], frames[at])


@inline
def _ready(world: World, threat: Threat) -> Vector:
    return _everywhere(threat.ready - world.time)


@inline
def _imminence(frames: Vector) -> Vector:
    return smaller(larger(_everywhere(1) - frames / _FORESIGHT, 0), 2)


@inline
def _describe_prospects(
    world: World, scan: EnemyScan, unit: UnitRecord, after: _After, features: Array[ByOrder]
) -> None:
    """The hits that the unit will be in range for afterwards, or a step away from."""
    unit_type = type_of(world, unit)
    best = lethal = sure = a_step_away = delay = _everywhere(0)
    for index in range(scan.threat_count):
        threat = scan.threats[index]
        dx, dy = after.x - float32(threat.x), after.y - float32(threat.y)
        squared, its_delay = dx * dx + dy * dy, _ready(world, threat) - after.ready
        share = min(unit_type.max_damage / threat.hp, 1.0)
        gain = _everywhere(_worth(world.types[threat.type]) * share)
        is_near = squared <= float32((unit_type.attack_range + 1) ** 2)
        in_range = squared <= float32(unit_type.range_squared)
        a_step_away, gain = (
            larger(a_step_away, only_where(is_near, gain)),
            only_where(in_range, gain),
        )
        best, delay = larger(best, gain), larger(delay, only_where(in_range, its_delay))
        lethal = larger(lethal, gain * float32(unit_type.max_damage >= threat.hp))
        sure = larger(sure, only_where(its_delay > 0, gain * float32(not threat.is_moving)))
    _set(features, net.PROSPECT, best)
    _set(features, net.NEXT_PROSPECT, a_step_away)
    _set(features, net.LETHAL_PROSPECT, lethal)
    _set(features, net.SURE_PROSPECT, sure)
    _set(features, net.PROSPECT_DELAY, smaller(delay / net.MOVE_FRAMES, 1))


@inline
def _describe_place(scan: EnemyScan, after: _After, features: Array[ByOrder]) -> None:
    threat = scan.threats[scan.nearest_threat]
    dx, dy = abs(after.x - float32(threat.x)), abs(after.y - float32(threat.y))
    company = ahead = neighbours = _everywhere(0)
    for index in range(scan.friend_count):
        friend = scan.friends[index]
        apart = abs(after.x - float32(friend.x)) + abs(after.y - float32(friend.y))
        its_gap = abs(friend.x - threat.x) + abs(friend.y - threat.y)
        company, neighbours = company + ones(apart <= 2), neighbours + ones(apart <= 1)
        ahead = ahead + ones(dx + dy >= float32(its_gap))
    _set(features, net.ITS_DISTANCE, smaller(dx + dy, 8) / 4)
    _set(features, net.IN_LINE, ones(smaller(dx, dy) <= 0))
    _set(features, net.COMPANY, smaller(company, 4) / 2)
    _set(features, net.NEIGHBOURS, neighbours / 2)
    _set(features, net.FRIENDS_AHEAD, smaller(ahead, 4) / 2)


@inline
def _worth(unit_type: TypeRecord) -> float:
    return min(unit_type.cost, 6) / 2
