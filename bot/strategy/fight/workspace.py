"""The fight search's settings, and its state during one frame."""

from pydantic import Field

from bot.search.objective import Objective
from bot.settings import KernelSettings, Probability
from bot.strategy.script.plan import MAX_PLANS, ScriptPlan
from engine.compiler.records import Array, Record, array
from engine.kernels.rng import Rng

MAX_UNRESTRICTED = 32
ENEMY_DRAWS = 64


class FightSettings(KernelSettings):
    """Naive sampling over the orders of both sides' units near a fight."""

    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the script and the policy alone decide."""
    contact_margin: int = Field(default=3, ge=0, le=64)
    """A search begins when a unit is this many steps outside its own or an armed enemy's range."""
    search_frames: int = Field(default=25, ge=0, le=1000)
    """Decisions are searched this far ahead."""
    playout_frames: int = Field(default=70, ge=2, le=10_000)
    """The policy's value stands for what comes after."""
    ponder_frames: int = Field(default=10, ge=0, le=1000)
    """The search starts this long before a busy unit's order ends."""
    ponder_share: Probability = 0.4
    """Of a frame's budget, while all unrestricted units are busy."""
    exploration: float = Field(default=0.1, ge=0)
    """Scales the noise in an order's value, which shrinks with the root of its visits."""
    max_trials: int = Field(default=1000, ge=1, le=10**6)
    """A frame's search stops at this many playouts for each order of each unrestricted unit."""
    prior_visits: int = Field(default=12, ge=1, le=10**6)
    """The policy's opinion counts as this many playouts."""
    confidence: float = Field(default=0.1, ge=0)
    """The order played is the best after this, over the root of its visits, is taken off."""
    margin: float = Field(default=0.0, ge=0)
    """The resources by which it must lead the policy's first choice."""


class Unrestricted(Record):
    slot: int
    urgency: int


class FightSearch(Record):
    settings: FightSettings
    player: int
    rng: Rng
    own_plan: ScriptPlan
    objective: Objective
    first_preference: float
    """The task's evaluation of the root, less its material."""
    unit_count: int
    units: Array[Unrestricted] = array(Unrestricted, MAX_UNRESTRICTED)
    enemy_draws: Array[int] = array(int, ENEMY_DRAWS)
    """Each playout takes one of these numbers of enemy plans."""
    enemy_plans: Array[ScriptPlan] = array(ScriptPlan, MAX_PLANS)
