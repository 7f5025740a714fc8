"""The search's settings, as kernels read them. `settings` explains and fills them."""

from bot.search.evaluation import MaterialWeights
from bot.search.objective import Objective
from engine.compiler.records import Array, Record, array
from engine.limits import MAX_TYPES


class Parameters(Record):
    epsilon_explore: float
    epsilon_local: float
    epsilon_global: float
    untried_first: bool
    depth: int
    playout_frames: int
    discount: float
    max_nodes: int

    unrestricted: int
    selection: int
    ready_only: bool
    authors_rushes: bool
    scripts_of_type: Array[int] = array(int, MAX_TYPES)
    """One bit for each script's number."""

    material: MaterialWeights
    objective: Objective
