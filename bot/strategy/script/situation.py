"""The features of a fight that are the same for all of a unit's orders."""

from bot.strategy.script import network as net
from bot.strategy.script.neighbours import frames_into_range, note_friends, squared_length
from bot.strategy.script.workspace import NO_WAY, EnemyScan, ScriptWorkspace, Threat
from engine.compiler.jit import inline
from engine.compiler.records import Array
from engine.kernels.world import UnitRecord, World, type_of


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
    features[net.IS_ATTACKING] = workspace.summary.is_attacking
    features[net.ITS_POWER] = min(workspace.power_of_type[threat.type] / 5, 2.0)
    features[net.ITS_TOUGHNESS] = min(threat.hp / max(unit_type.max_damage, 1), 4.0) / 4
    features[net.IT_SHOOTS] = its_type.attack_range > 1
    features[net.IT_IS_FASTER] = its_type.move_time < unit_type.move_time
    features[net.IT_IS_MOVING] = threat.is_moving
    features[net.ITS_DELAY] = min((threat.ready - world.time) / net.MOVE_FRAMES, 2.0)
    features[net.ITS_ATTACKERS] = min(_attackers_of(scan, threat), 3) / 2
    features[net.ITS_CHALLENGERS] = min(_challengers_of(workspace, threat, world.time), 3) / 2
    features[net.IT_IS_BUSY] = threat.ready > world.time and not threat.is_moving
    features[net.IT_HARVESTS] = its_type.can_harvest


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
