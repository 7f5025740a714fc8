"""Which of an agent's settings vary, over what ranges, and the agent that a vector stands for."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from random import Random
from typing import Any

from bot.factory import ConfigurableFactory
from bot.presets.files import current_key
from engine.errors import InputError

Vector = tuple[float, ...]

_NUMBER = r"\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*"
_RANGE = re.compile(rf"\s*([\w.-]+)\s*={_NUMBER}:{_NUMBER}")
_DIGITS = 3
"""A real gene has about this many digits of its range, so that presets stay readable."""


@dataclass(frozen=True, kw_only=True)
class Gene:
    key: str
    """Dotted. A number stands for a place in a list, from 0."""
    low: float
    high: float
    is_whole: bool = False

    def draw(self, rng: Random) -> float:
        if self.is_whole:
            return rng.randint(int(self.low), int(self.high))
        places = _DIGITS - math.floor(math.log10(self.high - self.low))
        return min(max(round(rng.uniform(self.low, self.high), places), self.low), self.high)


def parse_genes(texts: Iterable[str], agent: ConfigurableFactory) -> tuple[Gene, ...]:
    """From `KEY=LOW:HIGH` texts. The key of a list or a table stands for all that it holds."""
    genes: dict[str, Gene] = {}
    for text in texts:
        for gene in _genes_of(text, agent):
            if genes.setdefault(gene.key, gene) is not gene:
                raise InputError(f"the setting {gene.key!r} has two ranges")
    for gene in genes.values():
        for end in (gene.low, gene.high):
            with_values(agent, {gene.key: end})
    return tuple(genes.values())


def present_vector(agent: ConfigurableFactory, genes: Iterable[Gene]) -> Vector | None:
    """The agent's own values, if all lie in their ranges."""
    leaves = _leaves(agent.document)
    pairs = [(gene, leaves[gene.key]) for gene in genes]
    fits = all(isinstance(own, int | float) and gene.low <= own <= gene.high for gene, own in pairs)
    return tuple(own for _, own in pairs) if fits else None


def with_values(agent: ConfigurableFactory, values: Mapping[str, float]) -> ConfigurableFactory:
    document = agent.document
    for key, value in values.items():
        *path, last = key.split(".")
        holder: Any = document
        for part in path:
            holder = holder[_index_into(holder, part)]
        holder[_index_into(holder, last)] = value
    try:
        return agent.with_document(document)
    except InputError as error:
        raise InputError(f"a range leads to a setting that is refused: {error}") from error


def _index_into(holder: object, part: str) -> int | str:
    return int(part) if isinstance(holder, list) else part


def _genes_of(text: str, agent: ConfigurableFactory) -> list[Gene]:
    match = _RANGE.fullmatch(text)
    if match is None:
        raise InputError(f"the range {text!r} is not of the form KEY=LOW:HIGH")
    key, low, high = current_key(match[1]), float(match[2]), float(match[3])
    if not (low < high and math.isfinite(high - low)):
        raise InputError(f"the range {text!r} must run from a lower number to a higher one")
    leaves = _leaves(agent.document)
    found = {name: own for name, own in leaves.items() if f"{name}.".startswith(f"{key}.")}
    if not found:
        near = get_close_matches(key, leaves, n=1)
        hint = f"; did you mean {near[0]!r}?" if near else ""
        raise InputError(f"agent {agent.name} has no setting {key!r}{hint}")
    return [
        Gene(key=name, low=low, high=high, is_whole=not isinstance(own, float))
        for name, own in found.items()
    ]


def _leaves(value: Any, prefix: str = "") -> dict[str, Any]:
    if not isinstance(value, dict | list):
        return {prefix[:-1]: value}
    leaves: dict[str, Any] = {}
    for name, item in value.items() if isinstance(value, dict) else enumerate(value):
        leaves |= _leaves(item, f"{prefix}{name}.")
    return leaves
