"""What a fighter means to do: attack, defend, or wait at the rally point out of the way."""

from bot.scripts.family.features import Intent
from bot.scripts.family.fighting import hold
from bot.scripts.family.neighbours import next_cell, power_near
from bot.scripts.family.plan import Strategy
from bot.scripts.family.staff import NO_WAY, Staff, steps
from bot.scripts.family.walking import any_free_neighbour, head_for, touches_loaded_friend
from engine.jit import inline, kernel
from engine.kernels.packing import attack, move, wait
from engine.kernels.tiles import MOBILE, OCCUPIED, has_mark
from engine.kernels.world import NONE, Piece, World, cell_squared_distance, kind_of

_RALLY_DEPTH = 2
_SOLDIERS_PER_RANK = 3
_CALM_DISTANCE = 9
_CALM_WAIT = 20
_HOME_GROUND = 6
_SUPPORT_RADIUS = 5


@kernel
def soldier_intent(
    world: World, staff: Staff, strategy: Strategy, piece: Piece, home: int, attacks: bool
) -> Intent:
    sight = staff.sight
    if sight.victim != NONE:
        victim = world.pieces[sight.victim]
        return Intent(attack(victim.cell), victim.cell)
    target = sight.target if attacks or home == NONE else sight.intruder
    if target != NONE and _awaits_support(world, staff, strategy, piece, home):
        return Intent(hold(world, sight), NONE)
    if target != NONE:
        return _close_in(world, staff, piece, world.pieces[target])
    if home == NONE:
        return _stand_by(world, staff)
    return _rally(world, staff, strategy, piece, home)


@inline
def _awaits_support(
    world: World, staff: Staff, strategy: Strategy, piece: Piece, home: int
) -> bool:
    needed = strategy.local_odds * staff.sight.enemy_power / 100
    if needed == 0 or home == NONE or staff.briefing.is_desperate:
        return False
    is_abroad = steps(staff, world, piece.cell, home) > _HOME_GROUND
    side = world.sides[piece.owner]
    return is_abroad and power_near(world, staff, side, piece.cell, _SUPPORT_RADIUS) < needed


@inline
def _close_in(world: World, staff: Staff, piece: Piece, enemy: Piece) -> Intent:
    goal, range_squared = next_cell(enemy), kind_of(world, piece).range_squared
    if cell_squared_distance(world, piece.cell, goal) <= range_squared:
        return Intent(hold(world, staff.sight), goal)
    return head_for(world, staff, piece, goal, range_squared)


@inline
def _rally(world: World, staff: Staff, strategy: Strategy, piece: Piece, home: int) -> Intent:
    """Wait in a band on the enemy's side of the base."""
    sight, from_home = staff.sight, steps(staff, world, piece.cell, home)
    depth = _RALLY_DEPTH + staff.briefing.soldiers // _SOLDIERS_PER_RANK
    if strategy.rally_distance + depth < from_home < NO_WAY:
        return head_for(world, staff, piece, home, 1)
    can_advance = sight.target != NONE or _CALM_DISTANCE < sight.foe_distance < NO_WAY
    if from_home < strategy.rally_distance and can_advance and sight.foe_distance > from_home:
        return head_for(world, staff, piece, sight.foe, 1)
    if _is_in_the_way(world, piece) and kind_of(world, piece).can_move:
        step = any_free_neighbour(world, staff, piece)
        if step != NONE:
            return Intent(move(step), NONE)
    return _stand_by(world, staff)


@inline
def _stand_by(world: World, staff: Staff) -> Intent:
    is_calm = staff.sight.armed_distance > _CALM_DISTANCE and staff.sight.threat_count == 0
    return Intent(wait(_CALM_WAIT) if is_calm else hold(world, staff.sight), NONE)


@inline
def _is_in_the_way(world: World, piece: Piece) -> bool:
    """Next to a building, a pile or a worker with a load."""
    found = touches_loaded_friend(world, piece)
    for direction in range(4):
        cell = piece.cell + world.steps[direction]
        found |= has_mark(world, cell, OCCUPIED) & (not has_mark(world, cell, MOBILE))
    return found
