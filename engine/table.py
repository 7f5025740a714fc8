"""Unit types, and the three tables that microRTS ships."""

from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

from engine.errors import InputError
from engine.limits import MAX_NUMBER, MAX_TYPES
from engine.plain import set_fields, whole


class ClashStrategy(IntEnum):
    """Who is cancelled when two orders of one frame claim the same cell or resources."""

    CANCEL_BOTH = 1
    CANCEL_RANDOM = 2
    CANCEL_ALTERNATING = 3


@dataclass(frozen=True, kw_only=True)
class UnitType:
    """One row of a table. The defaults are those that microRTS sends for unused fields."""

    name: str
    cost: int = 1
    hp: int = 1
    min_damage: int = 1
    max_damage: int = 1
    attack_range: int = 1
    produce_time: int = 10
    move_time: int = 10
    attack_time: int = 10
    harvest_time: int = 10
    return_time: int = 10
    """Sent on the wire but unused: returning a load takes `move_time`."""
    harvest_amount: int = 1
    sight_radius: int = 0
    is_resource: bool = False
    is_stockpile: bool = False
    can_harvest: bool = False
    can_move: bool = False
    can_attack: bool = False
    produces: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        converters: dict[Any, Any] = {int: whole, bool: bool, str: str}
        for field in fields(self):
            value = converters.get(field.type, tuple)(getattr(self, field.name))
            set_fields(self, **{field.name: value})
            if field.type is int and not 0 <= value <= MAX_NUMBER:
                raise InputError(
                    f"unit type {self.name!r}: {field.name} is {value}, "
                    f"but must be from 0 to {MAX_NUMBER}"
                )
        if self.min_damage > self.max_damage:
            raise InputError(f"unit type {self.name!r}: min_damage is above max_damage")


@dataclass(frozen=True)
class Table:
    """The unit types of a game and its clash strategy. `table["Worker"]` gives a type."""

    types: tuple[UnitType, ...]
    clash_strategy: ClashStrategy = ClashStrategy.CANCEL_BOTH

    def __post_init__(self) -> None:
        if not 1 <= len(self.types) <= MAX_TYPES:
            raise InputError(f"a table has 1 to {MAX_TYPES} unit types, not {len(self.types)}")
        if self.clash_strategy not in list(ClashStrategy):
            raise InputError(f"clash strategy {self.clash_strategy} is not 1, 2 or 3")
        set_fields(self, types=tuple(self.types), clash_strategy=ClashStrategy(self.clash_strategy))
        for number, unit_type in enumerate(self.types):
            if self._numbers[unit_type.name] != number:
                raise InputError(f"the table lists unit type {unit_type.name!r} twice")
            for product in unit_type.produces:
                if product not in self._numbers:
                    raise InputError(f"{unit_type.name!r} produces the unknown type {product!r}")

    @property
    def numbers(self) -> dict[str, int]:
        """Each type's place in the table, by name. Every use gives a copy."""
        return self._numbers.copy()

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {unit_type.name: number for number, unit_type in enumerate(self.types)}

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether a game follows from its orders alone, with no chance."""
        return self.clash_strategy != ClashStrategy.CANCEL_RANDOM and all(
            each.min_damage == each.max_damage for each in self.types if each.can_attack
        )

    def __getitem__(self, name: str) -> UnitType:
        return self.types[self._numbers[name]]


def _fighter(name: str, *, damage: int, **numbers: int) -> UnitType:
    mobile = UnitType(name=name, can_move=True, can_attack=True, attack_time=5, sight_radius=2)
    return replace(mobile, min_damage=damage, max_damage=damage, **numbers)  # type: ignore[arg-type]


_VERSION_2 = (
    UnitType(name="Resource", is_resource=True),
    UnitType(
        name="Base",
        cost=10,
        hp=10,
        produce_time=200,
        sight_radius=5,
        is_stockpile=True,
        produces=("Worker",),
    ),
    UnitType(
        name="Barracks",
        cost=5,
        hp=4,
        produce_time=100,
        sight_radius=3,
        produces=("Light", "Heavy", "Ranged"),
    ),
    replace(
        _fighter("Worker", damage=1, produce_time=50, harvest_time=20, sight_radius=3),
        can_harvest=True,
        produces=("Base", "Barracks"),
    ),
    _fighter("Light", damage=2, cost=2, hp=4, produce_time=80, move_time=8),
    _fighter("Heavy", damage=4, cost=3, hp=8, produce_time=120),
    _fighter("Ranged", damage=1, cost=2, attack_range=3, produce_time=100, sight_radius=3),
)

_CHANGES_FROM_VERSION_2: dict[int, dict[str, dict[str, int]]] = {
    1: {
        "Base": {"produce_time": 250},
        "Barracks": {"produce_time": 200},
        "Heavy": {"cost": 2, "hp": 4, "move_time": 12},
    },
    2: {},
    3: {
        "Base": {"produce_time": 10},
        "Worker": {"min_damage": 0, "max_damage": 2},
        "Light": {"min_damage": 1, "max_damage": 3},
        "Heavy": {"min_damage": 0, "max_damage": 6},
        "Ranged": {"min_damage": 1, "max_damage": 2},
    },
}


@cache
def builtin_table(version: int = 2, clash_strategy: int = 1) -> Table:
    """One of microRTS's own tables. Competitions use the defaults."""
    if version not in _CHANGES_FROM_VERSION_2:
        raise InputError(f"unit table version {version} is not 1, 2 or 3")
    if clash_strategy not in list(ClashStrategy):
        raise InputError(f"clash strategy {clash_strategy} is not 1, 2 or 3")
    changes = _CHANGES_FROM_VERSION_2[version]
    types = (replace(each, **changes.get(each.name, {})) for each in _VERSION_2)  # type: ignore[arg-type]
    return Table(tuple(types), ClashStrategy(clash_strategy))
