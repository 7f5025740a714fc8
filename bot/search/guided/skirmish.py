"""The state of one decision's search."""

from bot.scripts.family.plan import MAX_PLANS, Plan
from bot.search.objective import Objective
from engine.kernels.dice import Dice
from engine.kernels.legality import Choices
from engine.records import Array, Record, array

MAX_UNRESTRICTED = 32
MAX_OPTIONS = 12
MAX_HEATS = 256


class Option(Record):
    """An order for the unit under study. A *heat* is one seed and one enemy plan."""

    order: int
    is_live: bool
    gain: float
    squared_gain: float
    """Sums, over the heats so far, of its value less that of the standing orders."""
    values: Array[float] = array(float, MAX_HEATS)


class Unrestricted(Record):
    slot: int
    scripted: int
    chosen: int
    """The order that overrules the script, or `NONE`."""
    urgency: int


class Skirmish(Record):
    playout_frames: int
    contact_margin: int
    max_unrestricted: int
    first_heats: int
    max_heats: int
    margin: float
    confidence: float

    player: int
    dice: Dice
    own_plan: Plan
    objective: Objective
    unit_count: int
    units: Array[Unrestricted] = array(Unrestricted, MAX_UNRESTRICTED)

    # Each sweep studies every unit in turn, with more heats than the sweep before.
    is_done: bool
    heats_in_sweep: int
    studied: int
    heat: int
    next_option: int
    option_count: int
    options: Array[Option] = array(Option, MAX_OPTIONS)
    standing_count: int
    standing_values: Array[float] = array(float, MAX_HEATS)
    seeds: Array[int] = array(int, MAX_HEATS)
    enemy_of_heat: Array[int] = array(int, MAX_HEATS)
    enemy_plans: Array[Plan] = array(Plan, MAX_PLANS)
    choices: Choices
