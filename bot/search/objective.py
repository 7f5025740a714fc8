"""What a task of the hybrid agent asks the search to maximise, as `terms` reads it."""

from enum import IntEnum, auto

from bot.scripts.roles import ROLE_COUNT
from engine.compiler.records import Array, Record, array


class Term(IntEnum):
    """In the order of the weights in presets."""

    STOCK = 0
    CARRIED = auto()
    OWN_BASE = auto()
    ENEMY_BASE = auto()
    OWN_BARRACKS = auto()
    ENEMY_BARRACKS = auto()
    OWN_WORKER = auto()
    ENEMY_WORKER = auto()
    OWN_LIGHT = auto()
    ENEMY_LIGHT = auto()
    OWN_RANGED = auto()
    ENEMY_RANGED = auto()
    OWN_HEAVY = auto()
    ENEMY_HEAVY = auto()
    CLOSENESS = auto()

    @property
    def is_enemy(self) -> bool:
        return self.name.startswith("ENEMY")


TERM_COUNT = len(Term)
SUMMED, PER_OWN, PER_BOTH = range(3)
"""A role's health is left as a sum, or divided by its number on that side, or on both sides."""

MAX_BASES = 16


class BaseGoals(Record):
    """A base, and the cells that the units nearest to it should head for."""

    cell: int
    for_empty: int
    for_loaded: int
    for_army: int


class Force(Record):
    """One side's units, by role."""

    carried: int
    number: Array[int] = array(int, ROLE_COUNT)
    health: Array[float] = array(float, ROLE_COUNT)


class Objective(Record):
    share: float
    """The terms' part in a playout's value; material is the rest. NaiveMCTS takes all or none."""
    offset: float
    weights: Array[float] = array(float, TERM_COUNT)
    counting: int
    is_building: bool
    """Slow production counts as done, and buildings past their target count for nothing."""
    workers_only: bool
    walks: bool
    """Closeness goes by the length of a path, not by Manhattan distance."""
    stock_target: int
    base_target: int
    barracks_target: int
    home_count: int
    homes: Array[BaseGoals] = array(BaseGoals, MAX_BASES)

    # Left by the last evaluation.
    own: Force
    enemy: Force
    values: Array[float] = array(float, TERM_COUNT)
