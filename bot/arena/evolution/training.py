"""One stage of a run: the algorithm, with games for its judge."""

from collections.abc import Iterator, Sequence
from random import Random
from statistics import fmean

from bot.agents import PresetRecipe
from bot.arena.evolution.algorithm import Generation, evolve
from bot.arena.evolution.genes import Vector, present_vector, with_values
from bot.arena.evolution.ring import Fixture, Ring, game_seed
from bot.arena.evolution.stages import Setup, Stage
from bot.arena.maps import Map
from bot.arena.players import Player

Pairing = tuple[Map, Player]


def train(stage: Stage, agent: PresetRecipe, setup: Setup, ring: Ring) -> Iterator[Generation]:
    """Yields nothing if the stage's task starts in none of its games."""
    regime, pairings = setup.regime, _pairings(stage, agent, setup, ring)

    def judge(vectors: Sequence[Vector], number: int) -> list[float]:
        """All play the same seeds, so that luck is shared."""
        fixtures = [
            Fixture(
                board,
                opponent,
                seat=(game + index) % 2,
                seed=game_seed(regime.seed, stage.name, number, index, game),
            )
            for index, (board, opponent) in enumerate(pairings)
            for game in range(regime.games)
        ]
        candidates = [with_values(agent, values_of(stage, vector)) for vector in vectors]
        rows = ring.play(f"{stage.name}, generation {number}", candidates, fixtures, stage.task)
        return [fmean(verdict.cost for verdict in row) for row in rows]

    if pairings:
        start = present_vector(agent, stage.genes) if regime.keep_start else None
        yield from evolve(stage.genes, regime, judge, Random(f"{regime.seed} {stage.name}"), start)


def values_of(stage: Stage, vector: Vector) -> dict[str, float]:
    return {gene.key: value for gene, value in zip(stage.genes, vector, strict=True)}


def _pairings(stage: Stage, agent: PresetRecipe, setup: Setup, ring: Ring) -> list[Pairing]:
    """Each map with each opponent, but for those where the agent never comes to the task."""
    pairings = [(board, opponent) for board in stage.maps for opponent in setup.opponents]
    if stage.task is None:
        return pairings
    seed = game_seed(setup.regime.seed, stage.name)
    fixtures = [Fixture(board, opponent, 0, seed) for board, opponent in pairings]
    (verdicts,) = ring.play(f"{stage.name}, choosing maps", [agent], fixtures, stage.task)
    return [pair for pair, verdict in zip(pairings, verdicts, strict=True) if verdict.has_started]
