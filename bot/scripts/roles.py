"""What each unit type is for, read from its numbers and never from its name."""

from collections.abc import Callable, Iterable

from engine.compiler.records import Record
from engine.kernels.world import NONE
from engine.table import Table, UnitType


class Roles(Record):
    """A type's number for each role, or `NONE`. One type may fill several of the last three."""

    stockpile: int
    """The base: where loads are returned."""
    barracks: int
    worker: int
    light: int
    heavy: int
    ranged: int


def assign_roles(roles: Roles, table: Table) -> None:
    def best(types: Iterable[UnitType], merit: Callable[[UnitType], float]) -> int:
        chosen = max(types, key=merit, default=None)
        return NONE if chosen is None else table.numbers[chosen.name]

    def soldiers_of(maker: UnitType) -> list[UnitType]:
        return [table[name] for name in maker.produces if is_soldier(table[name])]

    workers = [each for each in table.types if each.can_harvest and each.can_move]
    made = {name for each in table.types for name in each.produces}
    roles.worker = best(workers, lambda each: (each.name in made) - each.cost / (each.cost + 1))
    roles.stockpile = best(
        (each for each in table.types if each.is_stockpile), lambda each: -each.cost
    )
    makers = [each for each in table.types if soldiers_of(each)]
    roles.barracks = best(makers, lambda each: len(soldiers_of(each)))
    soldiers = soldiers_of(table.types[roles.barracks]) if makers else []
    melee = [each for each in soldiers if each.attack_range <= 1] or soldiers
    roles.light = best(melee, lambda each: -each.move_time)
    roles.heavy = best(melee, lambda each: each.hp * (each.min_damage + each.max_damage))
    roles.ranged = best(soldiers, lambda each: each.attack_range)


def is_soldier(unit_type: UnitType) -> bool:
    return unit_type.can_attack and unit_type.can_move and not unit_type.can_harvest
