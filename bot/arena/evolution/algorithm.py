"""The (μ + λ) algorithm of Neufeld et al. It minimises a noisy cost, and knows no game."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

from pydantic import Field

from bot.arena.evolution.genes import Gene, Vector
from bot.settings import Probability, Settings

MAX_POPULATION = 1000

CostFunction = Callable[[Sequence[Vector], int], Sequence[float]]
"""The costs of some vectors in one generation. Each generation should use new seeds."""


class AlgorithmSettings(Settings):
    parents: int = Field(default=10, ge=1, le=MAX_POPULATION)
    children: int = Field(default=10, ge=1, le=MAX_POPULATION)
    generations: int = Field(default=10, ge=0, le=100_000)
    mutation: Probability = 0.2
    elite: int = Field(default=3, ge=0, le=MAX_POPULATION)
    """So many of the best parents play again in each generation. With 0, no cost is revised."""


@dataclass(frozen=True, kw_only=True)
class Individual:
    vector: Vector
    costs: tuple[float, ...] = ()
    """One for each time that it was evaluated."""

    @property
    def cost(self) -> float:
        return fmean(self.costs)


@dataclass(frozen=True, kw_only=True)
class Generation:
    number: int
    archive: tuple[Individual, ...]
    """The best so far, the very best first. They are the next parents."""
    newcomers_cost: float | None
    """The mean of those evaluated for the first time."""

    @property
    def archive_cost(self) -> float:
        return fmean(each.cost for each in self.archive)


def evolve(
    genes: Sequence[Gene],
    settings: AlgorithmSettings,
    evaluate: CostFunction,
    rng: Random,
    start: Vector | None,
) -> Iterator[Generation]:
    """Generation 0 is drawn uniformly, except for `start`.

    With an elite, the whole archive is evaluated again last, so that noise picks no newcomer.
    """
    drawn = [tuple(gene.draw(rng) for gene in genes) for _ in range(settings.parents)]
    newcomers = drawn if start is None else [start, *drawn[1:]]
    archive: tuple[Individual, ...] = ()
    for number in range(settings.generations + 1):
        generation = _select(number, archive, settings.elite, newcomers, evaluate)
        archive = generation.archive[: settings.parents]
        yield replace(generation, archive=archive)
        newcomers = _breed([each.vector for each in archive], genes, settings, rng)
    if settings.elite:
        yield _select(settings.generations + 1, archive, len(archive), [], evaluate)


def _select(
    number: int,
    archive: Sequence[Individual],
    elite: int,
    newcomers: list[Vector],
    evaluate: CostFunction,
) -> Generation:
    """Evaluate the elite and the newcomers, and rank all. A copy of a parent is no newcomer."""
    known = {each.vector: each for each in archive}
    novel = (vector for vector in newcomers if vector not in known)
    vectors = list(dict.fromkeys([*(each.vector for each in archive[:elite]), *novel]))
    costs = dict(zip(vectors, evaluate(vectors, number), strict=True))
    first_costs = [cost for vector, cost in costs.items() if vector not in known]
    for vector, cost in costs.items():
        earlier = known[vector].costs if vector in known else ()
        known[vector] = Individual(vector=vector, costs=(*earlier, cost))
    return Generation(
        number=number,
        archive=tuple(sorted(known.values(), key=lambda each: each.cost)),
        newcomers_cost=fmean(first_costs) if first_costs else None,
    )


def _breed(
    parents: list[Vector], genes: Sequence[Gene], settings: AlgorithmSettings, rng: Random
) -> list[Vector]:
    children: list[Vector] = []
    for first in range(0, settings.children, 2):
        children += _cross(parents[first % len(parents)], parents[(first + 1) % len(parents)], rng)
    return [
        tuple(
            gene.draw(rng) if rng.random() < settings.mutation else value
            for gene, value in zip(genes, child, strict=True)
        )
        for child in children[: settings.children]
    ]


def _cross(one: Vector, other: Vector, rng: Random) -> tuple[Vector, Vector]:
    pairs = [pair if rng.random() < 0.5 else pair[::-1] for pair in zip(one, other, strict=True)]
    return tuple(first for first, _ in pairs), tuple(second for _, second in pairs)
