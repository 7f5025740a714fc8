"""The ways to pick the unrestricted units."""

import random

from bot.scripts.basics import damage_rate, nearest_enemy
from bot.search.settings import Parameters, Selection
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.rng import Rng, uniform
from engine.kernels.world import IDLE, NONE, UnitRecord, World, member, squared_distance, type_of
from engine.limits import MAX_UNITS
from engine.state import State

_CLOSEST, _FARTHEST = Selection.CLOSEST.number, Selection.FARTHEST.number
_LEAST_HP, _MOST_HP = Selection.LEAST_HP.number, Selection.MOST_HP.number
_LOWEST_ATTACK_VALUE = Selection.LOWEST_ATTACK_VALUE.number
_RANDOM, _RANDOM_EACH_NODE = Selection.RANDOM.number, Selection.RANDOM_EACH_NODE.number
_LAST = 1e30


class UnitKeys(Record):
    keys: Array[float] = array(float, MAX_UNITS)
    """For each of a side's units; the lowest are unrestricted."""
    rng: Rng
    """For `RANDOM_EACH_NODE`."""
    root_seed: int
    """The RNG's state at the root, so that its picks can be told afterwards."""
    random_key_count: int
    random_keys: Array[float] = array(float, MAX_UNITS)
    """The keys for `RANDOM`, below 1, by serial number. Units born in the tree have none."""


@kernel
def rank_units(world: World, parameters: Parameters, unit_keys: UnitKeys, player: int) -> None:
    side = world.sides[player]
    if not 0 < parameters.unrestricted < side.count and not parameters.abstraction.ready_only:
        return
    for index in range(side.count):
        unit = member(world, side, index)
        is_candidate = _is_candidate(world, parameters, unit)
        unit_keys.keys[index] = _key(world, parameters, unit_keys, unit) if is_candidate else _LAST


@kernel
def is_unrestricted(
    world: World, parameters: Parameters, unit_keys: UnitKeys, player: int, index: int
) -> bool:
    """For the side's `index`-th unit, after `rank_units`. The older unit wins a tie."""
    side = world.sides[player]
    if parameters.unrestricted == 0 or not _is_candidate(
        world, parameters, member(world, side, index)
    ):
        return False
    if parameters.unrestricted >= side.count:
        return True
    key, ahead = unit_keys.keys[index], 0
    for other in range(side.count):
        ahead += unit_keys.keys[other] < key or (unit_keys.keys[other] == key and other < index)
    return ahead < parameters.unrestricted


@entry
def mark_unrestricted(
    world: World, parameters: Parameters, unit_keys: UnitKeys, player: int, flags: Array[bool]
) -> None:
    """For each of the player's units, whether it is unrestricted at the root."""
    unit_keys.rng.state = unit_keys.root_seed
    rank_units(world, parameters, unit_keys, player)
    for index in range(len(flags)):
        flags[index] = is_unrestricted(world, parameters, unit_keys, player, index)


@inline
def _is_candidate(world: World, parameters: Parameters, unit: UnitRecord) -> bool:
    return not parameters.abstraction.ready_only or (
        unit.action == IDLE and type_of(world, unit).can_move
    )


@inline
def _key(world: World, parameters: Parameters, unit_keys: UnitKeys, unit: UnitRecord) -> float:
    way = parameters.selection
    if way == _RANDOM_EACH_NODE:
        return uniform(unit_keys.rng)
    if way == _RANDOM:
        return (
            unit_keys.random_keys[unit.serial] if unit.serial < unit_keys.random_key_count else 1.0
        )
    if way in (_CLOSEST, _FARTHEST):
        enemy = nearest_enemy(world, unit)
        gap = 0.0 if enemy == NONE else float(squared_distance(unit, world.units[enemy]))
        return gap if way == _CLOSEST else -gap
    if way in (_LEAST_HP, _MOST_HP):
        return float(unit.hp if way == _LEAST_HP else -unit.hp)
    attack_value = damage_rate(world, unit) / max(unit.hp, 1)
    return attack_value if way == _LOWEST_ATTACK_VALUE else -attack_value


class RandomSelection:
    """Units that are drawn once, and replaced only when they die."""

    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._chosen: set[int] = set()

    def random_keys(self, state: State, count: int) -> list[float]:
        """A key below 1 for each unit. Each player's `count` chosen units have the lowest."""
        for player in (0, 1):
            ids = [unit.id for unit in state.units_of(player)]
            others = [unit_id for unit_id in ids if unit_id not in self._chosen]
            vacancies = min(count, len(ids)) - (len(ids) - len(others))
            self._chosen.update(self._rng.sample(others, max(vacancies, 0)))
        return [-1.0 if unit.id in self._chosen else self._rng.random() for unit in state.units]
