"""The features of a fight that are the same for all of a unit's orders."""

from bot.scripts.family import network as net
from bot.scripts.family.neighbours import frames_into_range, note_friends, squared_length
from bot.scripts.family.staff import NO_WAY, Sight, Staff, Threat
from engine.jit import inline
from engine.kernels.world import Piece, World, kind_of
from engine.records import Array


@inline
def describe_situation(world: World, staff: Staff, piece: Piece, features: Array[float]) -> None:
    sight, kind = staff.sight, kind_of(world, piece)
    power = note_friends(world, staff, piece)
    _study_threats(world, sight, piece)
    threat = sight.threats[sight.nearest_threat]
    its_kind = world.kinds[threat.kind]
    features[net.ALWAYS] = 1.0
    features[net.ODDS] = (power - sight.enemy_power) / (power + sight.enemy_power + 1e-9)
    features[net.HEALTH] = piece.hp / max(kind.hp, 1)
    features[net.THREATS] = min(sight.threat_count, 4) / 4
    features[net.IS_DOOMED] = sight.damage_due >= piece.hp
    features[net.IS_LOADED] = piece.resources > 0
    features[net.IS_ATTACKING] = staff.briefing.is_attacking
    features[net.ITS_POWER] = min(staff.power_of_kind[threat.kind] / 5, 2.0)
    features[net.ITS_TOUGHNESS] = min(threat.hp / max(kind.max_damage, 1), 4.0) / 4
    features[net.IT_SHOOTS] = its_kind.attack_range > 1
    features[net.IT_IS_FASTER] = its_kind.move_time < kind.move_time
    features[net.IT_IS_MOVING] = threat.is_moving
    features[net.ITS_DELAY] = min((threat.ready - world.time) / net.MOVE_FRAMES, 2.0)
    features[net.ITS_ATTACKERS] = min(_attackers_of(sight, threat), 3) / 2
    features[net.ITS_CHALLENGERS] = min(_challengers_of(staff, threat, world.time), 3) / 2
    features[net.IT_IS_BUSY] = threat.ready > world.time and not threat.is_moving
    features[net.IT_HARVESTS] = its_kind.can_harvest


@inline
def _study_threats(world: World, sight: Sight, piece: Piece) -> None:
    least = NO_WAY
    for index in range(sight.threat_count):
        threat = sight.threats[index]
        gap = abs(threat.x - piece.x) + abs(threat.y - piece.y)
        if gap < least:
            sight.nearest_threat, least = index, gap
        threat.has_other_victim = False
        for other in range(sight.friend_count):
            friend = sight.friends[other]
            squared = squared_length(friend.x - threat.x, friend.y - threat.y)
            threat.has_other_victim |= squared <= world.kinds[threat.kind].range_squared


@inline
def _attackers_of(sight: Sight, threat: Threat) -> int:
    count = 0
    for index in range(sight.friend_count):
        friend = sight.friends[index]
        count += squared_length(friend.x - threat.x, friend.y - threat.y) <= friend.range_squared
    return count


@inline
def _challengers_of(staff: Staff, threat: Threat, now: int) -> int:
    """The friends that could attack it within about one move."""
    count = 0
    for index in range(staff.sight.friend_count):
        friend = staff.sight.friends[index]
        frames = frames_into_range(staff, friend.kind, friend.x - threat.x, friend.y - threat.y)
        count += friend.ready + frames <= max(now, threat.ready) + net.MOVE_FRAMES
    return count
