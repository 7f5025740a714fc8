"""Random playouts, and how good the state that they end in is by its material."""

import math

from bot.scripts.biased import start_biased_order
from bot.search.settings import Material
from engine.compiler.jit import inline, kernel
from engine.kernels.advancing import advance, is_running
from engine.kernels.rng import Rng, random_seed
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import IDLE, Side, World, member, type_of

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


@kernel
def material_balance(world: World, weights: Material, player: int) -> float:
    """From -1 to 1: microRTS's `SimpleSqrtEvaluationFunction3`, with its 0.5 for no material."""
    own = _material(world, weights, world.sides[player])
    both = own + _material(world, weights, world.sides[1 - player])
    return 2 * own / both - 1 if both != 0 else 0.5


@inline
def _material(world: World, weights: Material, side: Side) -> float:
    loads, units = 0, 0.0
    for index in range(side.count):
        unit = member(world, side, index)
        unit_type = type_of(world, unit)
        loads += unit.resources
        units += unit_type.cost * (
            1.0 if unit.hp == unit_type.hp else _health(weights, unit.hp, unit_type.hp)
        )
    total = weights.stock * side.stock + weights.load * loads + weights.unit * units
    return total if side.count > 0 else 0.0


@inline
def _health(weights: Material, hp: int, full_hp: int) -> float:
    share = max(hp, 0) / max(full_hp, 1)
    return math.sqrt(math.floor(share) if weights.whole_health else share)
