"""Chooses candidates' games, and has the workers play those that the checkpoint lacks."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

import orjson
from rich.progress import Progress

from bot import logs
from bot.arena.evolution.algorithm import Generation, evolve
from bot.arena.evolution.checkpoint import Checkpoint
from bot.arena.evolution.fitness_game import MAX_RETRIES, FitnessGame, GameCost, play_fitness_game
from bot.arena.evolution.genes import Vector, present_vector
from bot.arena.evolution.stages import Experiment, Stage
from bot.arena.job import GameJob, Terms
from bot.arena.maps import Map
from bot.arena.players import Player
from bot.arena.resume import code_fingerprint
from bot.arena.runner import Failure, Runner
from bot.arena.tournament.scores import Observation, Score, score_from
from bot.factory import ConfigurableFactory
from bot.presets.files import current_key
from engine.errors import UserError

_Pairing = tuple[Map, Player]


class Scenario(NamedTuple):
    """A game in which the candidate's seat is still empty."""

    map: Map
    opponent: Player
    seat: int
    seed: int


def game_seed(*key: object, for_check: bool = False) -> int:
    """The final check has seeds of its own, and each leaves room for two rounds of retries."""
    number = int.from_bytes(hashlib.blake2b(repr(key).encode(), digest_size=4).digest())
    return (2 * number + for_check) * (2 * MAX_RETRIES + 1)


def job_of(candidate: ConfigurableFactory, scenario: Scenario, terms: Terms) -> GameJob:
    own = Player(name=candidate.name, source=candidate)
    players = (scenario.opponent, own) if scenario.seat else (own, scenario.opponent)
    return GameJob(players=players, map=scenario.map, terms=terms, seed=scenario.seed)


class Evaluator:
    def __init__(
        self, runner: Runner, checkpoint: Checkpoint, experiment: Experiment, progress: Progress
    ) -> None:
        self._runner, self._checkpoint, self._experiment = runner, checkpoint, experiment
        self._progress, self._bar = progress, progress.add_task("")
        self.played = 0
        """Games since this start; those read from the checkpoint do not count."""

    def train(self, stage: Stage, agent: ConfigurableFactory) -> Iterator[Generation]:
        """Yields nothing if the stage's task starts in none of its first games."""
        regime = self._experiment.regime
        first = self._scenarios(stage, agent, 0, product(stage.maps, self._experiment.opponents))
        pairings = {(f.map.name, f.opponent.name): (f.map, f.opponent) for f in first}.values()

        def evaluate(vectors: Sequence[Vector], number: int) -> list[float]:
            """All play the same seeds: common random numbers."""
            scenarios = (number > 0 and self._scenarios(stage, agent, number, pairings)) or first
            candidates = [stage.apply(agent, vector) for vector in vectors]
            title = f"{stage.name}, generation {number}"
            rows = self._play(title, candidates, scenarios, stage.task)
            return [fmean(game.cost for game in row) for row in rows]

        if first:
            start = present_vector(agent, stage.genes) if regime.keep_start else None
            rng = Random(f"{regime.seed} {stage.name}")
            yield from evolve(stage.genes, regime, evaluate, rng, start)

    def final_check(
        self, before: ConfigurableFactory, after: ConfigurableFactory
    ) -> dict[str, Score]:
        """Both agents' scores on maps and seeds that training did not use."""
        seed, rounds = self._experiment.regime.seed, self._experiment.regime.check_rounds
        scenarios = [
            Scenario(board, opponent, seat, game_seed(seed, board.name, number, for_check=True))
            for number in range(rounds)
            for board in self._experiment.check_maps
            for opponent in self._experiment.opponents
            for seat in (0, 1)
        ]
        if not scenarios:
            return {}
        old, new = self._play("final check", [before, after], scenarios)
        return {"before": _score(scenarios, old), "after": _score(scenarios, new)}

    def _scenarios(
        self,
        stage: Stage,
        agent: ConfigurableFactory,
        generation: int,
        pairings: Iterable[_Pairing],
    ) -> list[Scenario]:
        regime = self._experiment.regime
        key = regime.seed, stage.name, generation
        scenarios = [
            Scenario(board, opponent, seat=(game + index) % 2, seed=game_seed(*key, index, game))
            for index, (board, opponent) in enumerate(pairings)
            for game in range(regime.games)
        ]
        if stage.task is None:
            return scenarios
        # Until the task starts all candidates play alike, so one finds the right seeds for all.
        (costs,) = self._play(f"{stage.name}, choosing games", [agent], scenarios, stage.task)
        return [
            scenario._replace(seed=scenario.seed + cost.retries)
            for scenario, cost in zip(scenarios, costs, strict=True)
            if cost.retries is not None
        ]

    def _play(
        self,
        title: str,
        candidates: Iterable[ConfigurableFactory],
        scenarios: Sequence[Scenario],
        task: str | None = None,
    ) -> list[list[GameCost]]:
        """For each candidate, a cost for each scenario."""
        costs, keys, missing = self._checkpoint.costs, [], {}
        for candidate in candidates:
            keys.append(
                _keys(_as_stored(candidate.settings, self._checkpoint.agent), scenarios, task)
            )
            for key, scenario in zip(keys[-1], scenarios, strict=True):
                if key not in costs:
                    job = job_of(candidate, scenario, self._experiment.terms)
                    missing[key] = FitnessGame(job=job, seat=scenario.seat, task=task)
        self._progress.reset(self._bar, description=title, total=len(missing))
        jobs = [(key, game, self._checkpoint.code) for key, game in missing.items()]
        for (key, _, _), cost in self._runner.as_finished(_play_keyed, jobs):
            if isinstance(cost, Failure):
                raise UserError(f"a game failed, and those before it are kept: {cost.message}")
            self._checkpoint.add(key, cost)
            self._progress.advance(self._bar)
            self.played += 1
        return [[costs[key] for key in row] for row in keys]


def _score(scenarios: list[Scenario], costs: list[GameCost]) -> Score:
    return score_from(
        [
            Observation(game.opponent.name, game.map.name, game.seed, game.seat, 1 - end.cost, end)
            for game, end in zip(scenarios, costs, strict=True)
        ]
    )


def _play_keyed(item: tuple[str, FitnessGame, str]) -> GameCost:
    _, game, code = item
    logs.configure()
    if code != code_fingerprint():
        raise UserError(
            "the code of the rules or agents is not that of the run's earlier games. "
            "Go back to it, or start a new run with --agent set to this run's agent.toml"
        )
    return play_fitness_game(game)


def _as_stored(settings: Any, stored: Any) -> Any:
    """Without the settings that agents have gained since the run began: no key holds those."""
    if not (isinstance(settings, dict) and isinstance(stored, dict)):
        return settings
    return {key: _as_stored(settings.get(current_key(key)), each) for key, each in stored.items()}


def _keys(candidate: object, scenarios: Sequence[Scenario], task: str | None) -> list[str]:
    settings = orjson.dumps([candidate, task])
    games = ((each.map.name, each.opponent.name, each.seat, each.seed) for each in scenarios)
    return [
        hashlib.blake2b(settings + orjson.dumps(game), digest_size=12).hexdigest() for game in games
    ]
