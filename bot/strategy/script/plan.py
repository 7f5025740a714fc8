"""The script's parameters, as kernels read them."""

from typing import Any

import numpy as np

from bot.scripts.roles import HEAVY, LIGHT, RANGED
from engine.compiler.records import Record

MAX_PLANS = 256
"""How many plans a search or a simulation can hold."""


# Values of `Strategy.militia_stance`.
GUARD, WITH_ARMY, AT_ONCE = range(3)
# Values of `Strategy.targeting`.
NEAREST, ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, WORKERS_FIRST = range(5)
# Values of `Strategy.expansion`.
ONLY_TO_REBUILD, WHEN_PILES_ARE_FAR, EAGERLY, BEFORE_BARRACKS = range(4)


def _one_of(*values: int) -> Any:
    """A field with the values that searches try. The first is the default, which presets omit."""
    return np.dtype(np.int64, metadata={"values": values})


class Strategy(Record):
    harvesters: int = _one_of(2, 1, 3, 4, 6, 0)
    """For each base."""
    militia: int = _one_of(0, 1, 2, 4, 40)
    """Workers beyond the harvesters."""
    expansion: int = _one_of(ONLY_TO_REBUILD, WHEN_PILES_ARE_FAR, EAGERLY, BEFORE_BARRACKS)
    barracks: int = _one_of(1, 0, 2, 3, 4, 5, 8)
    """How many are wanted in all. A large stock buys more, unless none is wanted or standing."""
    workers_before_barracks: int = _one_of(2, 1, 3, 4, 6, 10)
    """No barracks is begun with fewer workers, except from a large stock."""
    stock_before_barracks: int = _one_of(0, 1, 2, 4)
    """What must be left after paying for one. With 0, the stock is saved up for the first."""
    barracks_forward: int = _one_of(0, -2, 2)
    """The pull of the enemy on a building site; negative hides it behind the base."""
    youngest_builds: int = _one_of(0, 1)
    """Whether the youngest worker at home builds a barracks, or the oldest."""
    opener: int = _one_of(HEAVY, LIGHT, RANGED)
    opener_count: int = _one_of(0, 1, 2, 4)
    """The first soldiers are this many of the class `opener`; the shares rule after that."""
    light_share: int = _one_of(0, 1, 3)
    heavy_share: int = _one_of(0, 1, 3)
    ranged_share: int = _one_of(0, 1, 3)
    attack_size: int = _one_of(0, 2, 4, 7, 12)
    attack_odds: int = _one_of(0, 80, 110, 140, 200)
    """The army sets out when it has this size, and this percentage of the enemy's power."""
    local_odds: int = _one_of(0, 60, 95, 120)
    """Away from home, attackers halt below this percentage of the power that faces them."""
    all_in: int = _one_of(1, 0)
    """Whether to attack regardless once resources or time run out."""
    militia_stance: int = _one_of(AT_ONCE, WITH_ARMY, GUARD)
    targeting: int = _one_of(NEAREST, ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST, WORKERS_FIRST)
    rally_distance: int = _one_of(3, 2, 5, 8, 14)
    """Those who wait stand this far from their base, towards the enemy."""
    guard_radius: int = _one_of(6, 3, 9, 14)
    """Enemies this near a base are attacked by those who wait."""
    recall: int = _one_of(0, 6, 20)
    """How many steps further an attacker will go for such an intruder."""
    alarm_radius: int = _one_of(1, 0, 2, 3, 5)
    """Harvesters fight armed enemies that are this near."""
    muster_radius: int = _one_of(7, 0, 4, 11)
    """A base trains extra workers against stronger enemies that are this near."""
    digs: int = _one_of(0, 1)
    """Whether harvesters open a wall of piles before the army is ready."""
    falls_back: int = _one_of(0, 1)
    """Whether attackers that lack the local odds walk home, or halt."""
    raiders: int = _one_of(0, 1, 2, 4)
    """So many of the oldest soldiers go for the enemy's workers, whatever the army does."""
    guards: int = _one_of(0, 1, 2, 4)
    """So many of the youngest stay at home, unless all is at stake."""
    caution: int = _one_of(100, 0, 30, 60, 200)
    """How readily, in percent, a unit in a fight leaves its intent. With 0 it never does."""


FIELDS = tuple(Strategy.__annotations__)
VALUES: dict[str, tuple[int, ...]] = {
    name: vars(Strategy)[name].metadata["values"] for name in FIELDS
}
FIELD_COUNT = len(FIELDS)

LEARNT_FIELDS = FIELD_COUNT - 1
"""The strategy network chooses all but `caution`, which would only let it shirk exploring."""
USUAL_CAUTION = VALUES["caution"][0]

_LEARNT_VALUES = list(VALUES.values())[:LEARNT_FIELDS]
CHOICES = np.concatenate(_LEARNT_VALUES)
"""The values of those fields in a row, as the strategy network has them."""
CHOICE_COUNT = len(CHOICES)
FIRST_CHOICE = np.cumsum([0, *map(len, _LEARNT_VALUES)])
"""For each field, and for the end of the last."""


class ScriptPlan(Record):
    strategy: Strategy
    noise: float
    """The spread of a random term in the value of each order in a fight."""
    bounds_barracks: bool
    """Whether a task limits the barracks. If so, a large stock buys no more than are wanted."""
    explores: bool
    """In training: whether orders in fights are drawn from the policy, and noted."""
    is_earlier: bool
    """In training: whether it fights by the networks that the run began with."""
