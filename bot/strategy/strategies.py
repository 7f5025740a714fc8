"""Strategies as Python values: some plain ones, how to vary one, and how to describe one."""

import random
from collections.abc import Mapping, Sequence

from bot.scripts.roles import HEAVY, LIGHT, RANGED
from bot.strategy.plans import Plan, plan_with
from bot.strategy.script.plan import EAGERLY, FIELDS, GUARD, VALUES, WHEN_PILES_ARE_FAR

Fields = dict[str, int]
"""All of a strategy's fields, or only those that the strategy network is not to choose."""

DEFAULTS = {name: VALUES[name][0] for name in FIELDS}

_MAX_MUTATIONS = 3
_FREED = 0.3
_MIX = ("opener", "light_share", "heavy_share", "ranged_share")
_SOLDIERS = ("light", "heavy", "ranged")
_FROM_PORTFOLIO = 0.3
_CROSSED = 0.2


def mutated(fields: Mapping[str, int], rng: random.Random, names: Sequence[str] = FIELDS) -> Fields:
    """A few of the named fields get a value, or are left to the network."""
    result = dict(fields)
    for name in rng.sample(names, rng.randint(1, min(_MAX_MUTATIONS, len(names)))):
        is_freed = name in result and rng.random() < _FREED
        # The mix of soldiers changes as a whole, since one share alone seldom changes anything.
        for each in _MIX if name in _MIX else (name,):
            result[each] = rng.choice(VALUES[each])
            if is_freed:
                del result[each]
    return result


def crossed(one: Mapping[str, int], other: Mapping[str, int], rng: random.Random) -> Fields:
    """A run of neighbouring fields, which belong together, is taken from the other."""
    start, end = sorted(rng.sample(range(len(FIELDS) + 1), 2))
    taken = FIELDS[start:end]
    kept = {name: value for name, value in one.items() if name not in taken}
    return kept | {name: other[name] for name in taken if name in other}


def variation(
    portfolio: Sequence[Plan], leader: Plan, rng: random.Random, names: Sequence[str] = FIELDS
) -> Plan:
    """A challenger of one phase."""
    roll, fields, other = rng.random(), dict(leader[0].fixed), rng.choice(portfolio)
    if roll < _FROM_PORTFOLIO:
        return other
    if roll < _FROM_PORTFOLIO + _CROSSED:
        return plan_with(crossed(fields, dict(other[0].fixed), rng))
    return plan_with(mutated(fields, rng, names))


def describe(fields: Mapping[str, int]) -> str:
    """The gist of a whole strategy, for logs and replays."""
    parts = [f"{fields['harvesters']} harvesting"]
    if fields["militia"]:
        parts.append("worker rush" if fields["militia"] > 10 else f"{fields['militia']} militia")
    if fields["barracks"]:
        mix = [name for name in _SOLDIERS if fields[f"{name}_share"]] or [
            _SOLDIERS[fields["opener"]]
        ]
        parts.append(f"{fields['barracks']} barracks of {' and '.join(mix)}")
    if fields["expansion"]:
        parts.append("expanding")
    waits = fields["attack_size"] or fields["attack_odds"]
    parts.append(
        f"attack at {fields['attack_size']} and {fields['attack_odds']}%" if waits else "attack"
    )
    return ", ".join([*parts, f"caution {fields['caution']}%"])


_WORKER_RUSH = {"barracks": 0, "militia": 40}
_ARMY = {"militia_stance": GUARD, "attack_size": 4, "attack_odds": 110, "local_odds": 95}
_PLAIN_STRATEGIES: list[Fields] = [
    _WORKER_RUSH | {"harvesters": 1},
    _WORKER_RUSH,
    {"harvesters": 1, "workers_before_barracks": 1, "opener": LIGHT},
    {"opener": LIGHT},
    {"opener": HEAVY},
    {"opener": RANGED},
    {"opener": RANGED, "workers_before_barracks": 1, "militia_stance": GUARD},
    {"heavy_share": 1, "ranged_share": 1, "barracks": 2, "militia": 1},
    {"militia": 40, "stock_before_barracks": 2, "heavy_share": 1, "ranged_share": 1, "digs": 1},
    _ARMY | {"harvesters": 3, "barracks": 2, "ranged_share": 1, "expansion": WHEN_PILES_ARE_FAR},
    _ARMY
    | {"harvesters": 4, "barracks": 3, "light_share": 1, "ranged_share": 1, "expansion": EAGERLY},
]
RECKLESS_ARCHETYPES = [plan_with(DEFAULTS | each | {"caution": 0}) for each in _PLAIN_STRATEGIES]
ARCHETYPES = [*(plan_with(DEFAULTS | each) for each in _PLAIN_STRATEGIES), *RECKLESS_ARCHETYPES]
"""Where the league starts: plain strategies, each fought with care and without."""
