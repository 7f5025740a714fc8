"""A whole turn, and a whole game, by classic scripts."""

from bot.scripts.catalog import script_order, take_census
from bot.scripts.context import Context, conceal, give, issue_given, must_end_turn
from engine.jit import entry, kernel
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.distances import survey
from engine.kernels.world import IDLE, World, member


@entry
def choose_orders(world: World, context: Context, player: int, script: int) -> None:
    """Leave the player's orders in `context.orders`."""
    survey(context.paths.distances, world)
    context.orders.count = 0
    _take_turn(world, context, player, script)


@entry
def play_out(world: World, context: Context, script0: int, script1: int, frame_limit: int) -> None:
    """The same game that `choose_orders` would play frame by frame."""
    context.orders.count = 0
    while is_running(world, frame_limit):
        survey(context.paths.distances, world)
        _take_turn(world, context, 0, script0)
        _take_turn(world, context, 1, script1)
        issue_given(world, context.orders)
        advance_to_decision(world, frame_limit)


@kernel
def _take_turn(world: World, context: Context, player: int, script: int) -> None:
    side, first = world.sides[player], context.orders.count
    if side.idle == 0:
        return
    take_census(world, context, player)
    for index in range(side.count):
        piece = member(world, side, index)
        if piece.action == IDLE:
            if must_end_turn(world, context, context.orders.count - first):
                break
            give(world, context.orders, piece, script_order(world, context, piece, script))
    conceal(world, context.orders, first)
