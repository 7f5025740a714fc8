"""What units and sides are worth, in resources and in a fight."""

import math

from engine.compiler.jit import inline, kernel
from engine.kernels.world import HARVEST, PRODUCE, TypeRecord, UnitRecord, World, member, type_of
from engine.table import UnitType

_STOCK_WORTH = 0.75
_LOAD_WORTH = 0.5
_UNIT_WORTH = 0.4
"""What any unit is worth on top of its cost, for the time that it took to make."""
_LAST_HP_SHARE = 0.4
"""The share of its worth that a unit keeps down to its last hit point."""
_MAKING_SHARE = 0.25
_POWER_OF_RANGE = 0.6


def power_of(unit_type: UnitType) -> float:
    """Lanchester's square law: a group's strength is the sum of these, squared."""
    if not unit_type.can_attack:
        return 0.0
    rate = (unit_type.min_damage + unit_type.max_damage) / 2 * 5 / max(unit_type.attack_time, 1)
    return math.sqrt(unit_type.hp * rate) * (1 + _POWER_OF_RANGE * (unit_type.attack_range - 1))


@kernel
def worth(world: World, player: int) -> float:
    """All that a player has and has begun."""
    side = world.sides[player]
    total = _STOCK_WORTH * side.stock
    for index in range(side.count):
        unit = member(world, side, index)
        total += unit_worth(world, unit) + _LOAD_WORTH * unit.resources
        if unit.action == PRODUCE:
            gain = _MAKING_SHARE * world.types[unit.product].cost + _UNIT_WORTH
            total += gain * progress(world, unit)
        elif unit.action == HARVEST:
            total += _LOAD_WORTH * progress(world, unit)
    return total if side.count > 0 else 0.0


@inline
def lead_of(world: World, player: int) -> float:
    return worth(world, player) - worth(world, 1 - player)


@inline
def is_soldier(unit_type: TypeRecord) -> bool:
    return unit_type.can_attack & (not unit_type.can_harvest)


@inline
def unit_worth(world: World, unit: UnitRecord) -> float:
    unit_type = type_of(world, unit)
    health = _LAST_HP_SHARE + (1 - _LAST_HP_SHARE) * unit.hp / max(unit_type.hp, 1)
    return (unit_type.cost + _UNIT_WORTH) * health


@inline
def progress(world: World, unit: UnitRecord) -> float:
    """Of its order under way, from 0 to 1."""
    return (world.time - unit.started) / (unit.due - unit.started)
