"""The fight search's settings, and its state on one frame. Its bandits are the script's."""

from pydantic import Field

from bot.search.objective import Objective
from bot.strategy.phases import Follower
from bot.strategy.script.bandits import LONGEST_PLAYOUT, LONGEST_SEARCH, BanditSettings
from bot.strategy.script.plan import MAX_PLANS, ScriptPlan
from engine.compiler.records import Array, Record, array
from engine.kernels.rng import Rng

MAX_UNRESTRICTED = 32
ENEMY_DRAWS = 64
CHECKPOINT_FRAMES = 10

_MAX_CHECKPOINTS = (LONGEST_SEARCH + LONGEST_PLAYOUT) // CHECKPOINT_FRAMES + 3


class FightSettings(BanditSettings):
    """Naive sampling over the orders of both players' units near a fight."""

    max_unrestricted: int = Field(default=16, ge=0, le=MAX_UNRESTRICTED)
    """With 0, the plan alone decides."""
    contact_margin: int = Field(default=4, ge=0, le=64)
    """The search begins this many steps outside a unit's own or an armed enemy's range."""
    win_worth: float = Field(default=18, ge=0)
    """In resources: what the learnt chance to win adds to material, at the end of a playout."""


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
    playouts: int
    mean_outlook: float
    leads: Array[float] = array(float, _MAX_CHECKPOINTS)
    """The player's, at the checkpoints of the last playout."""
    enemy_draws: Array[int] = array(int, ENEMY_DRAWS)
    enemies: Array[Follower] = array(Follower, MAX_PLANS)
