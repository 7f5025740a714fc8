"""The features that all of a unit's orders share. They are scaled to lie within about 0 and 1."""

from bot.strategy.script import network as net
from bot.strategy.script.neighbours import note_friends, reach_index, squared_length
from bot.strategy.script.workspace import (
    NO_WAY,
    EnemyScan,
    ScriptWorkspace,
    Threat,
    steps,
    summary_of,
)
from engine.compiler.jit import inline
from engine.compiler.records import Array
from engine.kernels.world import NOBODY, NONE, UnitRecord, World, type_of

_NEAR = 4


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
        offset = reach_index(friend.x - threat.x, friend.y - threat.y)
        frames = float(workspace.reaches[friend.type].frames[offset])
        count += friend.ready + frames <= max(now, threat.ready) + net.MOVE_FRAMES
    return count
