"""One stage of a run: the algorithm, with games for its judge."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from statistics import fmean

from bot.agents import PresetFactory
from bot.arena.evolution.algorithm import Generation, evolve
from bot.arena.evolution.evaluator import Evaluator, Fixture, game_seed
from bot.arena.evolution.genes import Vector, present_vector, with_values
from bot.arena.evolution.regime import Regime
from bot.arena.evolution.stages import Setup, Stage
from bot.arena.maps import Map
from bot.arena.players import Player

Pairing = tuple[Map, Player]


def train(
    stage: Stage, agent: PresetFactory, setup: Setup, ring: Evaluator
) -> Iterator[Generation]:
    """Yields nothing if the stage's task starts in none of its first games."""
    regime = setup.regime

    def scout(number: int, pairings: Iterable[Pairing]) -> list[Fixture]:
        return _leading_to_task(_fixtures(stage, regime, number, pairings), stage, agent, ring)

    first = scout(0, product(stage.maps, setup.opponents))
    pairings = {(f.map.name, f.opponent.name): (f.map, f.opponent) for f in first}.values()

    def judge(vectors: Sequence[Vector], number: int) -> list[float]:
        """All play the same seeds, so that luck is shared."""
        fixtures = (number > 0 and scout(number, pairings)) or first
        candidates = [with_values(agent, values_of(stage, vector)) for vector in vectors]
        rows = ring.play(f"{stage.name}, generation {number}", candidates, fixtures, stage.task)
        return [fmean(verdict.cost for verdict in row) for row in rows]

    if first:
        start = present_vector(agent, stage.genes) if regime.keep_start else None
        yield from evolve(stage.genes, regime, judge, Random(f"{regime.seed} {stage.name}"), start)


def values_of(stage: Stage, vector: Vector) -> dict[str, float]:
    return {gene.key: value for gene, value in zip(stage.genes, vector, strict=True)}


def _fixtures(
    stage: Stage, regime: Regime, generation: int, pairings: Iterable[Pairing]
) -> list[Fixture]:
    return [
        Fixture(
            board,
            opponent,
            seat=(game + index) % 2,
            seed=game_seed(regime.seed, stage.name, generation, index, game),
        )
        for index, (board, opponent) in enumerate(pairings)
        for game in range(regime.games)
    ]


def _leading_to_task(
    fixtures: list[Fixture], stage: Stage, agent: PresetFactory, ring: Evaluator
) -> list[Fixture]:
    """Until the task starts all candidates play alike, so one finds the right seeds for all."""
    if stage.task is None:
        return fixtures
    (verdicts,) = ring.play(f"{stage.name}, choosing games", [agent], fixtures, stage.task)
    return [
        fixture._replace(seed=fixture.seed + verdict.replays)
        for fixture, verdict in zip(fixtures, verdicts, strict=True)
        if verdict.replays is not None
    ]
