"""The whole offline loop: self-play for the policy, outcomes for the value, and PSRO on each map.

Each step draws its own random numbers, so a run that is resumed ends as one that was not.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from bot.strategy.learning.adam import Progress, first_progress
from bot.strategy.learning.league import League, LeagueJob, grow_league
from bot.strategy.learning.maps import ALL_SIDES, SMALL_SIDES, draw_map
from bot.strategy.learning.outcomes import OutcomeJob, collect_outcomes, fit_value, untrained_value
from bot.strategy.learning.self_play import SelfPlayJob, train_policy, untrained_policy
from bot.strategy.learnt import LearntSettings
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import ARCHETYPES, RECKLESS_ARCHETYPES, Genes
from engine.compiler.vectors import Vector
from engine.state import State
from engine.table import Table

MapJobs = Callable[[Callable[[Any], Any], list[Any]], Sequence[Any]]
"""Applies a function to each job, wherever it likes."""
Figures = dict[str, float]

_PORTFOLIO_SIZE = 56
_MAPS_PER_REFIT = 24
_GAMES_PER_MAP = 40
_LEAGUE_MAPS = 32
_REFITS_PER_RIVAL = 5
_RIVALS_KEPT = 3
_RATES = (5e-5, 2.5e-3)
_ENTROPY_WEIGHTS = (0.03, 0.06)
"""What each ends at, and how much higher it starts."""


@dataclass(frozen=True, kw_only=True)
class TrainingSchedule:
    rounds: int
    refits: int
    """In a round; in each, every learner trains the policy on `samples` decisions."""
    samples: int
    learners: int
    games: int
    """In a round, for the value."""
    newcomers: int
    """To each map's league in a round, each after a race of `trials` trials."""
    trials: int
    seed: int


@dataclass(kw_only=True)
class Learnt:
    """All that a run needs to go on."""

    steps_done: int = 0
    progress: Progress
    rivals: list[Vector]
    value: Vector
    dense: Vector | None
    portfolio: list[Genes]
    leagues: list[League] = field(default_factory=list)

    @property
    def networks(self) -> Networks:
        return Networks(self.progress.weights, self.value, self.dense)


def first_learnt(start: LearntSettings | None, schedule: TrainingSchedule) -> Learnt:
    """Dense networks cannot be trained further, so an agent with those gives only its portfolio."""
    if start is not None and (start.networks is None or schedule.refits == 0):
        networks = start.weights()
    else:
        rng = np.random.default_rng(schedule.seed)
        networks = Networks(untrained_policy(rng), untrained_value(rng))
    return Learnt(
        progress=first_progress(networks.policy),
        rivals=[networks.policy],
        value=networks.value,
        dense=networks.dense,
        portfolio=start.strategies() if start else ARCHETYPES,
    )


class Training:
    def __init__(
        self, maps: Sequence[State], table: Table, learnt: Learnt, schedule: TrainingSchedule
    ) -> None:
        """Without maps it generates its own."""
        self.learnt, self._maps, self._table, self._schedule = learnt, maps, table, schedule
        self._steps: list[tuple[str, Callable[[MapJobs], Figures]]] = []
        for number in range(schedule.rounds):
            refits = range(number * schedule.refits, (number + 1) * schedule.refits)
            self._steps += [("policy", partial(self._train_policy, each)) for each in refits]
            if schedule.games:
                self._steps.append(("value", partial(self._fit_value, number)))
            if schedule.newcomers:
                self._steps.append(("league", partial(self._grow_leagues, number)))

    def __len__(self) -> int:
        return len(self._steps)

    def steps(self, run: MapJobs) -> Iterator[tuple[str, Figures]]:
        """Take the steps that are left, naming each as it ends."""
        for name, step in self._steps[self.learnt.steps_done :]:
            figures = step(run)
            self.learnt.steps_done += 1
            yield name, figures

    def _train_policy(self, number: int, run: MapJobs) -> Figures:
        """The learners start from the same weights, and their results are averaged."""
        schedule, learnt, rng = self._schedule, self.learnt, self._rng("policy", number)
        left = 1 - number / (schedule.rounds * schedule.refits)
        jobs = [
            SelfPlayJob(
                maps=self._draw_maps(rng, SMALL_SIDES, _MAPS_PER_REFIT),
                strategies=learnt.portfolio,
                progress=learnt.progress,
                earlier=rng.choice(learnt.rivals),
                samples=schedule.samples,
                rate=_RATES[1] * left * left + _RATES[0],
                entropy_weight=_ENTROPY_WEIGHTS[0] + _ENTROPY_WEIGHTS[1] * left**3,
                seed=rng.getrandbits(32),
            )
            for _ in range(schedule.learners)
        ]
        results, entropies, errors = zip(*run(train_policy, jobs), strict=True)
        learnt.progress = Progress(*np.mean(results, axis=0))
        if (number + 1) % _REFITS_PER_RIVAL == 0:
            learnt.rivals = [*learnt.rivals, learnt.progress.weights][-_RIVALS_KEPT:]
        return {"entropy": float(np.mean(entropies)), "error": float(np.mean(errors))}

    def _fit_value(self, number: int, run: MapJobs) -> Figures:
        learnt, rng = self.learnt, self._rng("value", number)
        games = min(self._schedule.games, _GAMES_PER_MAP)
        jobs = [
            OutcomeJob(
                start=start,
                strategies=learnt.portfolio,
                networks=learnt.networks,
                games=games,
                seed=rng.getrandbits(32),
            )
            for start in self._draw_maps(rng, ALL_SIDES, self._schedule.games // games)
        ]
        samples = np.concatenate(run(collect_outcomes, jobs))
        learnt.value = fit_value(learnt.value, samples, np.random.default_rng(rng.getrandbits(32)))
        return {"positions": len(samples)}

    def _grow_leagues(self, number: int, run: MapJobs) -> Figures:
        learnt, rng = self.learnt, self._rng("league", number)
        maps = self._maps or self._draw_maps(self._rng("league"), ALL_SIDES, _LEAGUE_MAPS)
        jobs = [
            LeagueJob(
                start=start,
                earlier=learnt.leagues[index] if learnt.leagues else [],
                known=[*learnt.portfolio, *ARCHETYPES],
                networks=learnt.networks,
                newcomers=self._schedule.newcomers,
                trials=self._schedule.trials,
                seed=rng.getrandbits(32),
            )
            for index, start in enumerate(maps)
        ]
        learnt.leagues = list(run(grow_league, jobs))
        learnt.portfolio = _portfolio(learnt.leagues)
        return {"members": sum(map(len, learnt.leagues)), "portfolio": len(learnt.portfolio)}

    def _rng(self, *step: object) -> random.Random:
        return random.Random(":".join(map(str, (self._schedule.seed, *step))))

    def _draw_maps(self, rng: random.Random, sides: tuple[int, ...], count: int) -> list[State]:
        if self._maps:
            return rng.choices(self._maps, k=count)
        return [draw_map(rng, sides, self._table) for _ in range(count)]


def _portfolio(leagues: Sequence[League]) -> list[Genes]:
    """The strategies with the largest shares, and the plain ones that many real bots resemble."""
    shares: defaultdict[Genes, float] = defaultdict(float)
    for league in leagues:
        for member in league:
            shares[member.genes] += member.share
    best = sorted(shares, key=lambda genes: -shares[genes])[:_PORTFOLIO_SIZE]
    return list(dict.fromkeys([*best, *RECKLESS_ARCHETYPES]))
