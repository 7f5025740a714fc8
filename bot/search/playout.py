"""Random playouts."""

from bot.scripts.biased import start_biased_order
from engine.compiler.jit import inline, kernel
from engine.kernels.advancing import advance, is_running
from engine.kernels.rng import Rng, random_seed
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import IDLE, World, member

_WORK_OF_ORDER = 16


@kernel
def play_randomly(world: World, rng: Rng, frames: int, timer: Timer) -> None:
    """Each unit sees the orders drawn before its own, as in microRTS, so none ever clash."""
    end = world.time + frames
    world.rng.state = random_seed(rng)
    _list_idle(world)
    while is_running(world, end) and not count_work(timer, _WORK_OF_ORDER * world.ready_count):
        for index in range(world.ready_count):
            unit = world.units[world.ready[index]]
            if unit.alive:
                start_biased_order(world, unit, world.rng)
        advance(world, end)


@inline
def _list_idle(world: World) -> None:
    count = 0
    for player in range(2):
        side = world.sides[player]
        for index in range(side.count):
            unit = member(world, side, index)
            world.ready[count] = unit.slot
            count += unit.action == IDLE
    world.ready_count = count
