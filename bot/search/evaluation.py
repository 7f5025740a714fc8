"""How good a state is for a player, by the material on each side."""

import math

from engine.jit import inline, kernel
from engine.kernels.world import Side, World, kind_of, member
from engine.records import Record


class MaterialWeights(Record):
    stock: float
    load: float
    unit: float
    whole_health: bool


@kernel
def material_balance(world: World, weights: MaterialWeights, player: int) -> float:
    """From -1 to 1: microRTS's `SimpleSqrtEvaluationFunction3`, with its 0.5 for no material."""
    own = _material(world, weights, world.sides[player])
    both = own + _material(world, weights, world.sides[1 - player])
    return 2 * own / both - 1 if both != 0 else 0.5


@inline
def _material(world: World, weights: MaterialWeights, side: Side) -> float:
    loads, units = 0, 0.0
    for index in range(side.count):
        piece = member(world, side, index)
        kind = kind_of(world, piece)
        loads += piece.resources
        units += kind.cost * (1.0 if piece.hp == kind.hp else _health(weights, piece.hp, kind.hp))
    total = weights.stock * side.stock + weights.load * loads + weights.unit * units
    return total if side.count > 0 else 0.0


@inline
def _health(weights: MaterialWeights, hp: int, full_hp: int) -> float:
    share = max(hp, 0) / max(full_hp, 1)
    return math.sqrt(math.floor(share) if weights.whole_health else share)
