"""The whole offline loop: rollout policy iteration for fights, outcomes for the value, and PSRO.

Each step draws its own random numbers, so a run that is resumed ends as one that was not.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.strategy.learning.fitting import fit, untrained
from bot.strategy.learning.league import League, LeagueJob, grow_league
from bot.strategy.learning.maps import ALL_SIDES, SMALL_SIDES, draw_map
from bot.strategy.learning.outcomes import OutcomeJob, collect_outcomes, fit_value, untrained_value
from bot.strategy.learning.sampling import SamplingJob, collect_samples
from bot.strategy.learnt import LearntSettings
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import ARCHETYPES, RECKLESS_ARCHETYPES, Genes
from engine.state import State
from engine.table import Table

MapJobs = Callable[[Callable[[Any], Any], list[Any]], Sequence[Any]]
"""Applies a function to each job, wherever it likes."""
Figures = dict[str, int]

_PORTFOLIO_SIZE = 48
_GAMES_PER_MAP = 40
_GENERATED_MAPS = 24
_REFITS_REMEMBERED = 4


@dataclass(frozen=True, kw_only=True)
class TrainingSchedule:
    rounds: int
    refits: int
    """In a round; each collects `samples` on all maps together, and refits the fight networks."""
    samples: int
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
    networks: Networks
    portfolio: list[Genes]
    leagues: list[League] = field(default_factory=list)
    samples: list[NDArray[Any]] = field(default_factory=list)
    """Of the last few refits."""


def first_learnt(start: LearntSettings | None, seed: int) -> Learnt:
    if start is not None:
        return Learnt(networks=start.weights(), portfolio=start.strategies())
    rng = np.random.default_rng(seed)
    return Learnt(networks=Networks(untrained(rng), untrained_value(rng)), portfolio=ARCHETYPES)


class Training:
    def __init__(
        self, maps: Sequence[State], table: Table, learnt: Learnt, schedule: TrainingSchedule
    ) -> None:
        """Without maps it generates its own."""
        self.learnt, self._maps, self._table, self._schedule = learnt, maps, table, schedule
        rng = self._rng("maps")
        self._league_maps = maps or [
            draw_map(rng, SMALL_SIDES, table) for _ in range(_GENERATED_MAPS)
        ]
        self._steps: list[tuple[str, Callable[[MapJobs], Figures]]] = []
        for number in range(schedule.rounds):
            refits = range(number * schedule.refits, (number + 1) * schedule.refits)
            self._steps += [("fights", partial(self._refit_fighters, each)) for each in refits]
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

    def _refit_fighters(self, number: int, run: MapJobs) -> Figures:
        learnt, rng, maps = self.learnt, self._rng("fights", number), self._league_maps
        leagues = [[(each.genes, each.share) for each in league] for league in learnt.leagues]
        jobs = [
            SamplingJob(
                start=start,
                members=leagues[index] if leagues else [(genes, 1.0) for genes in learnt.portfolio],
                networks=learnt.networks,
                samples=self._schedule.samples // len(maps) + 1,
                seed=rng.getrandbits(32),
            )
            for index, start in enumerate(maps)
        ]
        learnt.samples = [*learnt.samples, np.concatenate(run(collect_samples, jobs))][
            -_REFITS_REMEMBERED:
        ]
        samples, generator = (
            np.concatenate(learnt.samples),
            np.random.default_rng(rng.getrandbits(32)),
        )
        fighters = fit(learnt.networks.fighters, samples, generator)
        learnt.networks = learnt.networks._replace(fighters=fighters)
        return {"samples": len(samples)}

    def _fit_value(self, number: int, run: MapJobs) -> Figures:
        learnt, rng = self.learnt, self._rng("value", number)
        left = range(self._schedule.games, 0, -_GAMES_PER_MAP)
        jobs = [
            OutcomeJob(
                start=start,
                strategies=learnt.portfolio,
                networks=learnt.networks,
                games=min(games, _GAMES_PER_MAP),
                seed=rng.getrandbits(32),
            )
            for games, start in zip(left, self._draw_maps(rng, len(left)), strict=True)
        ]
        samples = np.concatenate(run(collect_outcomes, jobs))
        value = fit_value(
            learnt.networks.value, samples, np.random.default_rng(rng.getrandbits(32))
        )
        learnt.networks = learnt.networks._replace(value=value)
        return {"positions": len(samples)}

    def _grow_leagues(self, number: int, run: MapJobs) -> Figures:
        learnt, rng = self.learnt, self._rng("league", number)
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
            for index, start in enumerate(self._league_maps)
        ]
        learnt.leagues = list(run(grow_league, jobs))
        learnt.portfolio = _portfolio(learnt.leagues)
        return {"members": sum(map(len, learnt.leagues)), "portfolio": len(learnt.portfolio)}

    def _rng(self, *step: object) -> random.Random:
        return random.Random(":".join(map(str, (self._schedule.seed, *step))))

    def _draw_maps(self, rng: random.Random, count: int) -> list[State]:
        if self._maps:
            return rng.choices(self._maps, k=count)
        return [draw_map(rng, ALL_SIDES, self._table) for _ in range(count)]


def _portfolio(leagues: Sequence[League]) -> list[Genes]:
    """The strategies with the largest shares, and the plain ones that many real bots resemble."""
    shares: defaultdict[Genes, float] = defaultdict(float)
    for league in leagues:
        for member in league:
            shares[member.genes] += member.share
    best = sorted(shares, key=lambda genes: -shares[genes])[:_PORTFOLIO_SIZE]
    return list(dict.fromkeys([*best, *RECKLESS_ARCHETYPES]))
