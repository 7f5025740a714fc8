"""How good a state is for a player, by the material on each side."""

import math

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Record
from engine.kernels.world import Side, World, member, type_of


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
        unit = member(world, side, index)
        unit_type = type_of(world, unit)
        loads += unit.resources
        units += unit_type.cost * (
            1.0 if unit.hp == unit_type.hp else _health(weights, unit.hp, unit_type.hp)
        )
    total = weights.stock * side.stock + weights.load * loads + weights.unit * units
    return total if side.count > 0 else 0.0


@inline
def _health(weights: MaterialWeights, hp: int, full_hp: int) -> float:
    share = max(hp, 0) / max(full_hp, 1)
    return math.sqrt(math.floor(share) if weights.whole_health else share)
