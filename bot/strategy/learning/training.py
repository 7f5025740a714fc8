"""The whole offline loop: rollout policy iteration for the networks, and PSRO on each map."""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bot.strategy.learning.fitting import fit, untrained
from bot.strategy.learning.league import LeagueJob, grow_league
from bot.strategy.learning.sampling import SamplingJob, collect_samples
from bot.strategy.simulator import Networks
from bot.strategy.strategies import ARCHETYPES, RECKLESS_ARCHETYPES, Genes
from engine.state import State

MapJobs = Callable[[Callable[[Any], Any], list[Any]], Sequence[Any]]
"""Applies a function to each job, wherever it likes."""
League = Sequence[tuple[Genes, float]]

_PORTFOLIO_SIZE = 48
_ITERATIONS_REMEMBERED = 4


@dataclass(frozen=True, kw_only=True)
class TrainingSchedule:
    rounds: int
    refits: int
    """In a round; each collects `samples` on all maps together, and refits the networks."""
    samples: int
    newcomers: int
    """To each map's league in a round, each after a race of `trials` trials."""
    trials: int
    seed: int


def untrained_start(seed: int) -> tuple[list[Genes], Networks]:
    return ARCHETYPES, untrained(np.random.default_rng(seed))


class Training:
    def __init__(
        self,
        maps: Sequence[State],
        portfolio: Sequence[Genes],
        networks: Networks,
        schedule: TrainingSchedule,
    ) -> None:
        self.portfolio, self.networks = list(portfolio), networks
        self._maps, self._schedule = maps, schedule
        self._rng = random.Random(schedule.seed)
        self._leagues: Sequence[League] = [[(genes, 1.0) for genes in portfolio]] * len(maps)
        self._samples: deque[Any] = deque(maxlen=_ITERATIONS_REMEMBERED)

    def steps(self, run: MapJobs) -> Iterator[str]:
        """Train, naming each step as it ends."""
        for _ in range(self._schedule.rounds):
            for _ in range(self._schedule.refits):
                self._iterate_policy(run)
                yield "policy iteration"
            if self._schedule.newcomers:
                self._grow_leagues(run)
                yield "league round"

    def _iterate_policy(self, run: MapJobs) -> None:
        jobs = [
            SamplingJob(
                start=start,
                members=league,
                networks=self.networks,
                samples=self._schedule.samples // len(self._maps) + 1,
                seed=self._rng.getrandbits(32),
            )
            for start, league in zip(self._maps, self._leagues, strict=True)
        ]
        self._samples.append(np.concatenate(run(collect_samples, jobs)))
        rng = np.random.default_rng(self._rng.getrandbits(32))
        self.networks = fit(self.networks, np.concatenate(self._samples), rng)

    def _grow_leagues(self, run: MapJobs) -> None:
        jobs = [
            LeagueJob(
                start=start,
                members=[genes for genes, _ in league],
                known=[*self.portfolio, *ARCHETYPES],
                networks=self.networks,
                newcomers=self._schedule.newcomers,
                trials=self._schedule.trials,
                seed=self._rng.getrandbits(32),
            )
            for start, league in zip(self._maps, self._leagues, strict=True)
        ]
        self._leagues = run(grow_league, jobs)
        self.portfolio = _portfolio(self._leagues)


def _portfolio(leagues: Sequence[League]) -> list[Genes]:
    """The strategies with the largest shares, and the plain ones that many real bots resemble."""
    shares: defaultdict[Genes, float] = defaultdict(float)
    for league in leagues:
        for genes, share in league:
            shares[genes] += share
    best = sorted(shares, key=lambda genes: -shares[genes])[:_PORTFOLIO_SIZE]
    return list(dict.fromkeys([*best, *RECKLESS_ARCHETYPES]))
