"""The state of one decision's search."""

from bot.search.objective import Objective
from bot.strategy.script.plan import MAX_PLANS, Plan
from engine.compiler.records import Array, Record, array
from engine.kernels.legality import Choices
from engine.kernels.rng import Rng

MAX_UNRESTRICTED = 32
MAX_OPTIONS = 12
MAX_TRIALS = 256


class Option(Record):
    """An order for the unit under study. A *trial* is one seed and one enemy plan."""

    order: int
    is_live: bool
    gain: float
    squared_gain: float
    """Sums, over the trials so far, of its value less that of the standing orders."""
    values: Array[float] = array(float, MAX_TRIALS)


class Unrestricted(Record):
    slot: int
    scripted: int
    chosen: int
    """The order that overrules the script, or `NONE`."""
    urgency: int


class FightSearch(Record):
    playout_frames: int
    contact_margin: int
    max_unrestricted: int
    first_trials: int
    max_trials: int
    margin: float
    confidence: float

    player: int
    rng: Rng
    own_plan: Plan
    objective: Objective
    unit_count: int
    units: Array[Unrestricted] = array(Unrestricted, MAX_UNRESTRICTED)

    # Each sweep studies every unit in turn, with more trials than the sweep before.
    is_done: bool
    trials_in_sweep: int
    studied: int
    trial: int
    next_option: int
    option_count: int
    options: Array[Option] = array(Option, MAX_OPTIONS)
    standing_count: int
    standing_values: Array[float] = array(float, MAX_TRIALS)
    seeds: Array[int] = array(int, MAX_TRIALS)
    enemy_of_trial: Array[int] = array(int, MAX_TRIALS)
    enemy_plans: Array[Plan] = array(Plan, MAX_PLANS)
    choices: Choices
