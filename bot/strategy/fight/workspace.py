"""The fight search's settings, and its state during one decision."""

from typing import Self

from pydantic import Field, model_validator

from bot.search.objective import Objective
from bot.settings import KernelSettings
from bot.strategy.phases import Follower
from bot.strategy.script.plan import MAX_PLANS, ScriptPlan
from engine.compiler.records import Array, Record, array
from engine.kernels.legality import Choices
from engine.kernels.rng import Rng

MAX_UNRESTRICTED = 32
MAX_OPTIONS = 12
MAX_TRIALS = 256


class FightSettings(KernelSettings):
    """Racing the orders of the units near a fight."""

    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the plan alone decides."""
    contact_margin: int = Field(default=4, ge=0, le=64)
    """A unit is unrestricted this many steps outside its own or an armed enemy's range."""
    playout_frames: int = Field(default=70, ge=2, le=10_000)
    """The length of a playout."""
    win_worth: float = Field(default=12, ge=0)
    """In resources: what the learnt chance to win adds to material, at the end of a playout."""
    first_trials: int = Field(default=4, ge=1, le=MAX_TRIALS)
    """Of each order, in the first sweep over the units."""
    max_trials: int = Field(default=108, ge=1, le=MAX_TRIALS)
    """Each sweep has three times as many, up to this."""
    margin: float = Field(default=0.25, ge=0)
    """In resources."""
    confidence: float = Field(default=1.0, ge=0)
    """An order is changed when its gain, less this many standard errors, is above the margin."""

    @model_validator(mode="after")
    def _check_trials(self) -> Self:
        if self.max_trials < self.first_trials:
            raise ValueError("max_trials must not be below first_trials")
        return self


class Option(Record):
    """An order for the unit being searched. A *trial* is one seed and one enemy plan."""

    order: int
    is_live: bool
    trials: int
    gain: float
    squared_gain: float
    """Sums, over the trials so far, of its value less that of the incumbent orders."""
    values: Array[float] = array(float, MAX_TRIALS)


class Weighed(Record):
    order: int
    trials: int
    value: float


class Unrestricted(Record):
    slot: int
    scripted: int
    chosen: int
    """The order that overrules the script, or `NONE`."""
    urgency: int
    weighed_count: int
    weighed: Array[Weighed] = array(Weighed, MAX_OPTIONS + 1)
    """The orders of its last sweep, for replays."""


class FightSearch(Record):
    settings: FightSettings
    player: int
    rng: Rng
    own_plan: ScriptPlan
    objective: Objective
    unit_count: int
    units: Array[Unrestricted] = array(Unrestricted, MAX_UNRESTRICTED)

    # Each sweep searches every unit in turn, with more trials than the sweep before.
    is_done: bool
    trials_in_sweep: int
    current: int
    trial: int
    next_option: int
    option_count: int
    options: Array[Option] = array(Option, MAX_OPTIONS)
    incumbent_count: int
    incumbent_values: Array[float] = array(float, MAX_TRIALS)
    seeds: Array[int] = array(int, MAX_TRIALS)
    enemy_of_trial: Array[int] = array(int, MAX_TRIALS)
    enemies: Array[Follower] = array(Follower, MAX_PLANS)
    choices: Choices
