"""The fight search's settings, and its state during one frame."""

from pydantic import Field

from bot.search.objective import Objective
from bot.settings import KernelSettings, Probability
from bot.strategy.script.plan import MAX_PLANS, ScriptPlan
from engine.compiler.records import Array, Record, array
from engine.kernels.rng import Rng

MAX_UNRESTRICTED = 32
ENEMY_DRAWS = 64
CHECKPOINT_FRAMES = 5

_MAX_PLAYOUT_FRAMES = 10_000
_MAX_SEARCH_FRAMES = 1000


class FightSettings(KernelSettings):
    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the plan alone decides."""
    contact_margin: int = Field(default=3, ge=0, le=64)
    """A unit is unrestricted this many steps outside its own or an armed enemy's range."""
    search_frames: int = Field(default=30, ge=0, le=_MAX_SEARCH_FRAMES)
    """Decisions are searched this far ahead."""
    playout_frames: int = Field(default=80, ge=2, le=_MAX_PLAYOUT_FRAMES)
    """How long a playout goes on after a decision."""
    ponder_frames: int = Field(default=10, ge=0, le=_MAX_SEARCH_FRAMES)
    """The search starts this long before a busy unit's order ends."""
    ponder_share: Probability = 0.4
    """Of a frame's budget, while all unrestricted units are busy."""
    exploration: float = Field(default=0.5, ge=0)
    max_trials: int = Field(default=1000, ge=1, le=10**6)
    """A frame's search stops at this many playouts for each order of each unrestricted unit."""
    prior_visits: int = Field(default=4, ge=1, le=10**6)
    """The network's value counts as this many playouts."""
    confidence: float = Field(default=0.7, ge=0)
    """The order played is the best after this, over the root of its visits, is taken off."""
    margin: float = Field(default=0.0, ge=0)
    """By how much more an order must lead the intended one than the strategy's caution asks."""


class Unrestricted(Record):
    slot: int
    urgency: int


class FightSearch(Record):
    settings: FightSettings
    player: int
    rng: Rng
    own_plan: ScriptPlan
    objective: Objective
    unit_count: int
    units: Array[Unrestricted] = array(Unrestricted, MAX_UNRESTRICTED)
    leads: Array[float] = array(
        float, (_MAX_SEARCH_FRAMES + _MAX_PLAYOUT_FRAMES) // CHECKPOINT_FRAMES + 1
    )
    enemy_draws: Array[int] = array(int, ENEMY_DRAWS)
    """Each playout takes one of these numbers of enemy plans."""
    enemy_plans: Array[ScriptPlan] = array(ScriptPlan, MAX_PLANS)
