"""A member of the family, as kernels read it."""

from engine.compiler.records import Record

MAX_PLANS = 256
"""How many plans a search or a simulation can hold."""

LIGHT, HEAVY, RANGED = range(3)
SOLDIER_CLASSES = 3

# Values of `Strategy.militia_stance`.
GUARD, WITH_ARMY, AT_ONCE = range(3)
# Values of `Strategy.targeting`.
NEAREST, ARMED_FIRST, BUILDINGS_FIRST, FRAIL_FIRST = range(4)
# Values of `Strategy.expansion`.
ONLY_TO_REBUILD, WHEN_PILES_ARE_FAR, EAGERLY = range(3)


class Strategy(Record):
    """`bot.strategy.strategies` lists the values that each field takes."""

    harvesters: int
    """For each base."""
    militia: int
    """Workers beyond the harvesters."""
    expansion: int
    barracks: int
    """How many are wanted in all."""
    workers_before_barracks: int
    """No barracks is begun with fewer workers."""
    stock_before_barracks: int
    """What must be left after paying for one. With 0, the stock is saved up for the first."""
    barracks_forward: int
    """The pull of the enemy on a building site; negative hides it behind the base."""
    youngest_builds: int
    """Whether the youngest worker at home builds a barracks, or the oldest."""
    opener: int
    opener_count: int
    """The first soldiers are this many of the class `opener`; the shares rule after that."""
    light_share: int
    heavy_share: int
    ranged_share: int
    attack_size: int
    attack_odds: int
    """The army sets out when it has this size, and this percentage of the enemy's power."""
    local_odds: int
    """Away from home, attackers halt below this percentage of the power that faces them."""
    all_in: int
    """Whether to attack regardless once resources or time run out."""
    militia_stance: int
    targeting: int
    rally_distance: int
    """Those who wait stand this far from their base, towards the enemy."""
    guard_radius: int
    """Enemies this near a base are attacked by those who wait."""
    recall: int
    """How many steps further an attacker will go for such an intruder."""
    alarm_radius: int
    """Harvesters fight armed enemies that are this near."""
    muster_radius: int
    """A base trains extra workers against stronger enemies that are this near."""
    digs: int
    """Whether harvesters open a wall of piles before the army is ready."""
    caution: int
    """How readily, in percent, a unit in a fight leaves its intention. With 0 it never does."""


class Plan(Record):
    strategy: Strategy
    noise: float
    """The spread of a random term in the value of each order in a fight."""
