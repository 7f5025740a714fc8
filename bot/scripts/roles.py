"""What each unit type is for, read from its numbers and never from its name."""

from collections.abc import Callable, Iterable

from engine.compiler.records import Array, Record, array
from engine.kernels.world import NONE
from engine.limits import MAX_TYPES
from engine.table import Table, UnitType

ROLE_COUNT = 6
SOLDIER_ROLES = 3
LIGHT, HEAVY, RANGED, WORKER, BARRACKS, BASE = range(ROLE_COUNT)
"""Soldiers first, whose numbers stand in presets; then the other mobile role; then buildings."""


class Roles(Record):
    types: Array[int] = array(int, ROLE_COUNT)
    """The type to make for each role, or `NONE`. One type may fill several soldiers' roles."""
    of_type: Array[int] = array(int, MAX_TYPES)
    """The role that a unit of each type counts under."""


def assign_roles(roles: Roles, table: Table) -> None:
    def best(types: Iterable[UnitType], merit: Callable[[UnitType], float]) -> int:
        chosen = max(types, key=merit, default=None)
        return NONE if chosen is None else table.numbers[chosen.name]

    def soldiers_of(maker: UnitType) -> list[UnitType]:
        return [table[name] for name in maker.produces if is_soldier(table[name])]

    workers = [each for each in table.types if each.can_harvest and each.can_move]
    made = {name for each in table.types for name in each.produces}
    roles.types[WORKER] = best(
        workers, lambda each: (each.name in made) - each.cost / (each.cost + 1)
    )
    roles.types[BASE] = best(
        (each for each in table.types if each.is_stockpile), lambda each: -each.cost
    )
    makers = [each for each in table.types if soldiers_of(each)]
    roles.types[BARRACKS] = best(makers, lambda each: len(soldiers_of(each)))
    soldiers = soldiers_of(table.types[roles.types[BARRACKS]]) if makers else []
    melee = [each for each in soldiers if each.attack_range <= 1] or soldiers
    roles.types[LIGHT] = best(melee, lambda each: -each.move_time)
    roles.types[HEAVY] = best(melee, lambda each: each.hp * (each.min_damage + each.max_damage))
    roles.types[RANGED] = best(soldiers, lambda each: each.attack_range)
    for number, unit_type in enumerate(table.types):
        roles.of_type[number] = _role_of(unit_type, is_fastest=number == roles.types[LIGHT])


def _role_of(unit_type: UnitType, *, is_fastest: bool) -> int:
    if not unit_type.can_move:
        return BASE if unit_type.is_stockpile else BARRACKS
    if unit_type.can_harvest:
        return WORKER
    return RANGED if unit_type.attack_range > 1 else LIGHT if is_fastest else HEAVY


def is_soldier(unit_type: UnitType) -> bool:
    return unit_type.can_attack and unit_type.can_move and not unit_type.can_harvest
