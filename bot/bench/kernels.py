"""Loops round the kernels that are too quick to time one call at a time."""

from bot.search.playout import play_randomly
from engine.compiler.jit import entry
from engine.kernels.copying import copy_world
from engine.kernels.rng import Rng
from engine.kernels.timer import Timer
from engine.kernels.world import World


@entry
def copy_many(target: World, source: World, times: int) -> None:
    for _ in range(times):
        copy_world(target, source)


@entry
def play_many(root: World, world: World, rng: Rng, timer: Timer, frames: int, times: int) -> None:
    for _ in range(times):
        copy_world(world, root)
        play_randomly(world, rng, frames, timer)
