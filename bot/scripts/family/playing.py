"""Playing on from a world with a plan for each side, and judging where that ends."""

from bot.scripts.context import issue_given, timer_of
from bot.scripts.family.plan import Plan
from bot.scripts.family.staff import Staff, study_ground
from bot.scripts.family.turn import take_turn
from engine.jit import entry, inline, kernel
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.regions import follow_piles
from engine.kernels.world import HARVEST, PRODUCE, Piece, World, kind_of, member

_STOCK_WORTH = 0.75
_LOAD_WORTH = 0.5
_BODY_WORTH = 0.4
"""What any piece is worth on top of its cost, for the time that it took to make."""
_WRECK_SHARE = 0.4
"""The share of its worth that a piece keeps down to its last hit point."""
_MAKING_SHARE = 0.25


@entry
def take_in(world: World, staff: Staff) -> None:
    """Call for each real state, before any other kernel of the family."""
    study_ground(staff, world)
    follow_piles(staff.regions, world)


@kernel
def play_until(world: World, staff: Staff, own: Plan, enemy: Plan, seat: int, frame: int) -> None:
    """The staff's regions must be following this world. Its timer may stop the game sooner."""
    orders = staff.context.orders
    plan0, plan1 = (own, enemy) if seat == 0 else (enemy, own)
    orders.count = 0
    advance_to_decision(world, frame)
    while is_running(world, frame) and not timer_of(staff.context).is_expired:
        take_turn(world, staff, plan0, 0)
        take_turn(world, staff, plan1, 1)
        issue_given(world, orders)
        advance_to_decision(world, frame)


@kernel
def worth(world: World, player: int) -> float:
    """All that a player has and has begun, in resources."""
    side = world.sides[player]
    total = _STOCK_WORTH * side.stock
    for index in range(side.count):
        piece = member(world, side, index)
        kind = kind_of(world, piece)
        health = _WRECK_SHARE + (1 - _WRECK_SHARE) * piece.hp / max(kind.hp, 1)
        total += (kind.cost + _BODY_WORTH) * health + _LOAD_WORTH * piece.resources
        if piece.action == PRODUCE:
            gain = _MAKING_SHARE * world.kinds[piece.product].cost + _BODY_WORTH
            total += gain * _progress(world, piece)
        elif piece.action == HARVEST:
            total += _LOAD_WORTH * _progress(world, piece)
    return total if side.count > 0 else 0.0


@inline
def _progress(world: World, piece: Piece) -> float:
    return (world.time - piece.started) / (piece.due - piece.started)
