"""Strategies as Python values: what each field may be, some plain ones, and how to vary one."""

import random
from collections.abc import Mapping

from bot.scripts.roles import HEAVY, LIGHT, RANGED
from bot.strategy.script.plan import EAGERLY, GUARD, WHEN_PILES_ARE_FAR, Strategy

Genes = tuple[int, ...]
"""A strategy's fields, in the order of `FIELDS`."""

FIELDS = tuple(Strategy.__annotations__)

VALUES = {name: vars(Strategy)[name].metadata["values"] for name in FIELDS}
_DEFAULTS = {name: VALUES[name][0] for name in FIELDS}
_MAX_MUTATIONS = 4
_SHARES = ("opener", "light_share", "heavy_share", "ranged_share")
_SOLDIERS = ("light", "heavy", "ranged")


def genes_of(fields: Mapping[str, int]) -> Genes:
    return tuple({**_DEFAULTS, **fields}.values())


def fields_of(genes: Genes) -> dict[str, int]:
    """Only the fields that are not at their default."""
    return {name: gene for name, gene in zip(FIELDS, genes, strict=True) if gene != _DEFAULTS[name]}


def with_fields(genes: Genes, **changes: int) -> Genes:
    return genes_of(fields_of(genes) | changes)


def bounded(genes: Genes, at_least: Mapping[str, int], at_most: Mapping[str, int]) -> Genes:
    if not (at_least or at_most):
        return genes
    raised = (max(gene, at_least.get(name, gene)) for name, gene in zip(FIELDS, genes, strict=True))
    return tuple(
        min(gene, at_most.get(name, gene)) for name, gene in zip(FIELDS, raised, strict=True)
    )


def mutated(genes: Genes, rng: random.Random) -> Genes:
    fields = dict(zip(FIELDS, genes, strict=True))
    for name in rng.sample(FIELDS, rng.randint(1, _MAX_MUTATIONS)):
        # The mix of soldiers changes as a whole, since one share alone seldom changes anything.
        for each in _SHARES if name in _SHARES else (name,):
            fields[each] = rng.choice(VALUES[each])
    return genes_of(fields)


def crossed(one: Genes, other: Genes, rng: random.Random) -> Genes:
    """A run of neighbouring fields, which belong together, is taken from the other."""
    start, end = sorted(rng.sample(range(len(FIELDS) + 1), 2))
    return one[:start] + other[start:end] + one[end:]


def describe(genes: Genes) -> str:
    """The gist of a strategy, for logs and replays."""
    fields = dict(zip(FIELDS, genes, strict=True))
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
_PLAIN_STRATEGIES: list[dict[str, int]] = [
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
RECKLESS_ARCHETYPES = [genes_of(fields | {"caution": 0}) for fields in _PLAIN_STRATEGIES]
ARCHETYPES = [*map(genes_of, _PLAIN_STRATEGIES), *RECKLESS_ARCHETYPES]
"""Where the league starts: plain strategies, each fought with care and without."""
