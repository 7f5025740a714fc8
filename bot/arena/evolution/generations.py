"""One stage of a run: the algorithm, with games as its cost function."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from statistics import fmean

from bot.agents import PresetFactory
from bot.arena.evolution.algorithm import Generation, evolve
from bot.arena.evolution.evaluator import Evaluator, Scenario, game_seed
from bot.arena.evolution.genes import Vector, present_vector, with_values
from bot.arena.evolution.regime import Regime
from bot.arena.evolution.stages import Experiment, Stage
from bot.arena.maps import Map
from bot.arena.players import Player

_MapAndOpponent = tuple[Map, Player]


def train(
    stage: Stage, agent: PresetFactory, experiment: Experiment, evaluator: Evaluator
) -> Iterator[Generation]:
    """Yields nothing if the stage's task starts in none of its first games."""
    regime = experiment.regime

    def choose_games(number: int, pairings: Iterable[_MapAndOpponent]) -> list[Scenario]:
        return _leading_to_task(
            _scenarios(stage, regime, number, pairings), stage, agent, evaluator
        )

    first = choose_games(0, product(stage.maps, experiment.opponents))
    pairings = {(f.map.name, f.opponent.name): (f.map, f.opponent) for f in first}.values()

    def evaluate(vectors: Sequence[Vector], number: int) -> list[float]:
        """All play the same seeds: common random numbers."""
        scenarios = (number > 0 and choose_games(number, pairings)) or first
        candidates = [with_values(agent, values_of(stage, vector)) for vector in vectors]
        rows = evaluator.play(
            f"{stage.name}, generation {number}", candidates, scenarios, stage.task
        )
        return [fmean(game.cost for game in row) for row in rows]

    if first:
        start = present_vector(agent, stage.genes) if regime.keep_start else None
        yield from evolve(
            stage.genes, regime, evaluate, Random(f"{regime.seed} {stage.name}"), start
        )


def values_of(stage: Stage, vector: Vector) -> dict[str, float]:
    return {gene.key: value for gene, value in zip(stage.genes, vector, strict=True)}


def _scenarios(
    stage: Stage, regime: Regime, generation: int, pairings: Iterable[_MapAndOpponent]
) -> list[Scenario]:
    return [
        Scenario(
            board,
            opponent,
            seat=(game + index) % 2,
            seed=game_seed(regime.seed, stage.name, generation, index, game),
        )
        for index, (board, opponent) in enumerate(pairings)
        for game in range(regime.games)
    ]


def _leading_to_task(
    scenarios: list[Scenario], stage: Stage, agent: PresetFactory, evaluator: Evaluator
) -> list[Scenario]:
    """Until the task starts all candidates play alike, so one finds the right seeds for all."""
    if stage.task is None:
        return scenarios
    (costs,) = evaluator.play(f"{stage.name}, choosing games", [agent], scenarios, stage.task)
    return [
        scenario._replace(seed=scenario.seed + cost.retries)
        for scenario, cost in zip(scenarios, costs, strict=True)
        if cost.retries is not None
    ]
