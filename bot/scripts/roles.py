"""What each unit type is for, read from its numbers and never from its name."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array, as_numpy, copy_bytes
from engine.kernels.world import NONE, UnitRecord
from engine.limits import MAX_TYPES
from engine.table import Table, UnitType

ROLE_COUNT = 6
SOLDIER_ROLES = 3
LIGHT, HEAVY, RANGED, WORKER, BARRACKS, BASE = range(ROLE_COUNT)
"""Soldiers first, whose numbers stand in presets; then the other mobile role; then buildings."""


class Faction(Record):
    types: Array[int] = array(int, ROLE_COUNT)
    """The type to make for each role, or `NONE`. One type may fill several soldiers' roles."""


class Roles(Record):
    usual: Faction
    factions: Array[Faction] = array(Faction, MAX_TYPES)
    """For each type, since a table may have several races. `usual` fills the gaps."""
    of_type: Array[int] = array(int, MAX_TYPES)
    """The role that a unit of each type counts under."""


def assign_roles(roles: Roles, table: Table) -> None:
    copy_bytes(roles, _roles_of(table), Roles.DTYPE.itemsize)


@lru_cache(maxsize=8)
def _roles_of(table: Table) -> Roles:
    roles = Roles.new()
    usual = _types_for_roles(table, table.types)
    as_numpy(roles.usual.types)[:] = [usual[role] for role in range(ROLE_COUNT)]
    for number, unit_type in enumerate(table.types):
        own = _types_for_roles(table, _relatives(table, unit_type))
        types = [usual[role] if own[role] == NONE else own[role] for role in range(ROLE_COUNT)]
        as_numpy(roles.factions[number].types)[:] = types
        roles.of_type[number] = _role_of(unit_type, is_fastest=number == types[LIGHT])
    return roles


@inline
def type_made_by(roles: Roles, maker: UnitRecord, role: int) -> int:
    return roles.factions[maker.type].types[role]


def _relatives(table: Table, unit_type: UnitType) -> list[UnitType]:
    """The types that production links it with, in either direction."""
    families, names = [{each.name, *each.produces} for each in table.types], {unit_type.name}
    while new := {name for family in families if family & names for name in family} - names:
        names |= new
    return [each for each in table.types if each.name in names]


def _types_for_roles(table: Table, candidates: Sequence[UnitType]) -> dict[int, int]:
    def best(types: Iterable[UnitType], merit: Callable[[UnitType], float]) -> int:
        chosen = max(types, key=merit, default=None)
        return NONE if chosen is None else table.numbers[chosen.name]

    def soldiers_of(maker: UnitType) -> list[UnitType]:
        return [table[name] for name in maker.produces if is_soldier(table[name])]

    workers = [each for each in candidates if each.can_harvest and each.can_move]
    made = {name for each in table.types for name in each.produces}
    barracks = best(filter(soldiers_of, candidates), lambda each: len(soldiers_of(each)))
    soldiers = [] if barracks == NONE else soldiers_of(table.types[barracks])
    melee = [each for each in soldiers if each.attack_range <= 1] or soldiers
    return {
        WORKER: best(workers, lambda each: (each.name in made) - each.cost / (each.cost + 1)),
        BASE: best((each for each in candidates if each.is_stockpile), lambda each: -each.cost),
        BARRACKS: barracks,
        LIGHT: best(melee, lambda each: -each.move_time),
        HEAVY: best(melee, lambda each: each.hp * (each.min_damage + each.max_damage)),
        RANGED: best(soldiers, lambda each: each.attack_range),
    }


def _role_of(unit_type: UnitType, *, is_fastest: bool) -> int:
    if not unit_type.can_move:
        return BASE if unit_type.is_stockpile else BARRACKS
    if unit_type.can_harvest:
        return WORKER
    return RANGED if unit_type.attack_range > 1 else LIGHT if is_fastest else HEAVY


def is_soldier(unit_type: UnitType) -> bool:
    return unit_type.can_attack and unit_type.can_move and not unit_type.can_harvest
