"""Random playouts."""

from bot.scripts.biased import start_biased_order
from engine.jit import inline, kernel
from engine.kernels.advancing import advance, is_running
from engine.kernels.dice import Dice, random_seed
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import IDLE, World, member

_WORK_OF_ORDER = 16


@kernel
def play_randomly(world: World, dice: Dice, frames: int, timer: Timer) -> None:
    """Each piece sees the orders drawn before its own, as in microRTS, so none ever clash."""
    end = world.time + frames
    world.dice.state = random_seed(dice)
    _list_idle(world)
    while is_running(world, end) and not count_work(timer, _WORK_OF_ORDER * world.ready_count):
        for index in range(world.ready_count):
            piece = world.pieces[world.ready[index]]
            if piece.alive:
                start_biased_order(world, piece, world.dice)
        advance(world, end)


@inline
def _list_idle(world: World) -> None:
    count = 0
    for player in range(2):
        side = world.sides[player]
        for index in range(side.count):
            piece = member(world, side, index)
            world.ready[count] = piece.slot
            count += piece.action == IDLE
    world.ready_count = count
