"""What a task of the hybrid agent asks the search to maximise, as `terms` reads it."""

from engine.compiler.records import Array, Record, array
from engine.limits import MAX_TYPES

TERM_COUNT = 15
STOCK, CARRIED, OWN_BASE, ENEMY_BASE, OWN_BARRACKS, ENEMY_BARRACKS = range(6)
OWN_WORKER, ENEMY_WORKER = 6, 7
"""Such a pair follows for each later role."""
CLOSENESS = 14

ROLE_COUNT = 6
BASE, BARRACKS, WORKER, LIGHT, RANGED, HEAVY = range(ROLE_COUNT)

SUMMED, PER_OWN, PER_BOTH = range(3)
"""A role's health is left as a sum, or divided by its number on that side, or on both sides."""

MAX_HOMES = 16


class Home(Record):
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
    role_of_type: Array[int] = array(int, MAX_TYPES)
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
    homes: Array[Home] = array(Home, MAX_HOMES)

    # Left by the last evaluation.
    own: Force
    enemy: Force
    values: Array[float] = array(float, TERM_COUNT)
