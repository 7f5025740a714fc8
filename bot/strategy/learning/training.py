"""The whole offline loop: actor-critic for the networks, and PSRO for the portfolio.

Each step draws its own random numbers, so a run that is resumed ends as one that was not.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from bot.strategy.judge import layers_of
from bot.strategy.learning.actor_critic import (
    GAMES_PER_UPDATE,
    LearnerJob,
    dense_layers_of,
    learn,
    rates_at,
    untrained,
)
from bot.strategy.learning.adam import Progress, averaged, first_progress
from bot.strategy.learning.league import League, LeagueJob, grow_league
from bot.strategy.learning.maps import SMALL_SIDES, MapSource, generated_map
from bot.strategy.learnt import MAX_PORTFOLIO, LearntSettings
from bot.strategy.plans import FREE, Plan
from bot.strategy.script.workspace import Networks
from bot.strategy.strategies import ARCHETYPES

MapJobs = Callable[[Callable[[Any], Any], list[Any]], Sequence[Any]]
"""Applies a function to each job, wherever it likes."""
Figures = dict[str, float]

_PORTFOLIO_SIZE = 36
_GENERATED_LEAGUES = 24
_UPDATES_APART = 100
"""How many updates the learners make before their weights are averaged."""


@dataclass(frozen=True, kw_only=True)
class TrainingSchedule:
    rounds: int
    refits: int
    """In a round. In each, the learners play `games` games between them."""
    games: int
    learners: int
    newcomers: int
    """To each map's league in a round, each after a race of `trials` trials."""
    trials: int
    seed: int


@dataclass(kw_only=True)
class Learnt:
    """All that a run needs to go on."""

    steps_done: int = 0
    fighters: Progress
    judge: Progress
    portfolio: list[Plan]
    leagues: list[League] = field(default_factory=list)

    @property
    def networks(self) -> Networks:
        return Networks(self.fighters.weights, self.judge.weights)


def first_learnt(start: LearntSettings | None, seed: int, *, keeps_judge: bool = True) -> Learnt:
    networks, portfolio = untrained(np.random.default_rng(seed)), ARCHETYPES
    if start is not None:
        given, portfolio = start.weights(), start.plans()
        networks = given if keeps_judge else given._replace(judge=networks.judge)
    return Learnt(
        fighters=first_progress(networks.fighters, dense_layers_of),
        judge=first_progress(networks.judge, layers_of),
        portfolio=list(dict.fromkeys([FREE, *portfolio]))[:MAX_PORTFOLIO],
    )


class Training:
    def __init__(
        self, maps: MapSource, first: Learnt, learnt: Learnt, schedule: TrainingSchedule
    ) -> None:
        """`learnt` is how far a run from `first` has come."""
        self.learnt, self._maps, self._schedule = learnt, maps, schedule
        self._first_fighters, self._first_portfolio = first.fighters.weights, first.portfolio
        rng, count = self._rng("maps"), round(_GENERATED_LEAGUES * maps.generated_share)
        generated = [generated_map(rng, SMALL_SIDES, maps.table) for _ in range(count)]
        self._league_maps = [*maps.given, *generated]
        self._steps: list[tuple[str, Callable[[MapJobs], Figures]]] = []
        for number in range(schedule.rounds):
            refits = range(number * schedule.refits, (number + 1) * schedule.refits)
            self._steps += [("networks", partial(self._refit, each)) for each in refits]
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

    def _refit(self, number: int, run: MapJobs) -> Figures:
        learnt, schedule, rng = self.learnt, self._schedule, self._rng("networks", number)
        updates = min(1 + schedule.games // schedule.learners // GAMES_PER_UPDATE, _UPDATES_APART)
        games, scores = 0, []
        while games < schedule.games:
            share_done = (number + games / schedule.games) / (schedule.rounds * schedule.refits)
            jobs = [
                LearnerJob(
                    fighters=learnt.fighters,
                    judge=learnt.judge,
                    earlier_fighters=self._first_fighters,
                    portfolio=[*self._first_portfolio, *learnt.portfolio],
                    maps=self._maps,
                    rates=rates_at(share_done),
                    updates=updates,
                    seed=rng.getrandbits(32),
                )
                for _ in range(schedule.learners)
            ]
            results = run(learn, jobs)
            learnt.fighters = averaged([each.fighters for each in results])
            learnt.judge = averaged([each.judge for each in results])
            games += sum(each.games for each in results)
            scores += [score for each in results for score in each.scores]
        against = {"score_against_portfolio": round(100 * fmean(scores), 1)} if scores else {}
        return {"games": games} | against

    def _grow_leagues(self, number: int, run: MapJobs) -> Figures:
        learnt, rng = self.learnt, self._rng("league", number)
        jobs = [
            LeagueJob(
                start=start,
                earlier=learnt.leagues[index] if learnt.leagues else [],
                known=[FREE, *learnt.portfolio, *ARCHETYPES],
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


def _portfolio(leagues: Sequence[League]) -> list[Plan]:
    """The network alone, those with the largest shares, and plain ones that real bots resemble."""
    shares: defaultdict[Plan, float] = defaultdict(float)
    for league in leagues:
        for member in league:
            shares[member.plan] += member.share
    best = sorted(shares, key=lambda plan: -shares[plan])[:_PORTFOLIO_SIZE]
    return list(dict.fromkeys([FREE, *best, *ARCHETYPES]))
