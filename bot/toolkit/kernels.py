"""The kernels that the toolkit calls."""

from bot.scripts.basics import train
from bot.scripts.catalog import Script, play_out
from bot.scripts.context import Context, timer_of
from bot.search.playout import material_balance, play_randomly
from bot.search.settings import Material
from bot.strategy.judge import Judge, assess
from engine.compiler.jit import entry, inline
from engine.compiler.records import Array, Record
from engine.kernels.copying import copy_world
from engine.kernels.distances import PILE_TOLL, UNREACHABLE, distance, update_distances
from engine.kernels.paths import first_step
from engine.kernels.regions import Regions, label_regions, update_regions
from engine.kernels.rng import below, random_seed
from engine.kernels.tiles import PILE, has_mark
from engine.kernels.world import NONE, World, cell_manhattan

NO_WAY = 2**20
"""Added to the Manhattan distance between two cells that walls keep apart."""

_RANDOM = Script.RANDOM.number


class Playouts(Record):
    """How to play games out, and for whom to judge them."""

    frames: int
    script0: int
    script1: int
    player: int
    is_learnt: bool
    material: Material
    judge: Judge
    regions: Regions
    context: Context


@entry
def next_cell(world: World, context: Context, start: int, goal: int, range_squared: int) -> int:
    """A free neighbour on a way into range of the goal, or one that gets nearer, or `NONE`."""
    paths = context.paths
    update_distances(paths.distances, world)
    paths.first_direction = below(context.rng, 4)
    step = first_step(paths, world, start, goal, range_squared)
    return paths.detour if step == NONE else step


@entry
def measure_walks(world: World, context: Context, start: int, cells: Array[int]) -> None:
    """Replace each cell by the steps from the start to it."""
    distances = context.paths.distances
    update_distances(distances, world)
    for index in range(len(cells)):
        cell = cells[index]
        steps = distance(distances, world, cell, start)
        if steps >= UNREACHABLE - PILE_TOLL:
            steps = NO_WAY + cell_manhattan(world, cell, start)
        elif cell != start and has_mark(world, cell, PILE):
            steps = max(steps - PILE_TOLL, cell_manhattan(world, cell, start))
        cells[index] = steps


@entry
def production_order(world: World, slot: int, product: int) -> int:
    return train(world, world.units[slot], product)


@entry
def play_many(root: World, world: World, playouts: Playouts, values: Array[float]) -> None:
    context = playouts.context
    if playouts.is_learnt:
        update_distances(context.paths.distances, root)
        label_regions(playouts.regions, root)
    for index in range(len(values)):
        copy_world(world, root)
        if playouts.script0 == _RANDOM and playouts.script1 == _RANDOM:
            play_randomly(world, context.rng, playouts.frames, timer_of(context))
        else:
            world.rng.state = random_seed(context.rng)
            end = world.time + playouts.frames
            play_out(world, context, playouts.script0, playouts.script1, end)
        values[index] = _value(world, playouts)


@inline
def _value(world: World, playouts: Playouts) -> float:
    own, enemy = world.sides[playouts.player], world.sides[1 - playouts.player]
    if own.count == 0 or enemy.count == 0:
        return float(min(own.count, 1) - min(enemy.count, 1))
    if playouts.is_learnt:
        update_regions(playouts.regions, world)
        chance = assess(playouts.judge, world, playouts.context.paths.distances, playouts.regions)
        return 2 * abs(playouts.player - chance) - 1
    # Half the difference, because the balance of two sides that are worth nothing is not 0.
    balance = material_balance(world, playouts.material, playouts.player)
    return (balance - material_balance(world, playouts.material, 1 - playouts.player)) / 2
