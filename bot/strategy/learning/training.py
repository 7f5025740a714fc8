"""The whole offline loop: drills that refit the networks, and seasons of each map's league."""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bot.strategy.lab import Networks
from bot.strategy.learning.drill import Drill, run_drill
from bot.strategy.learning.fitting import fit, untrained
from bot.strategy.learning.league import Season, play_season
from bot.strategy.strategies import ARCHETYPES, RECKLESS_ARCHETYPES, Genes
from engine.state import State

MapJobs = Callable[[Callable[[Any], Any], list[Any]], Sequence[Any]]
"""Applies a function to each job, wherever it likes."""
League = Sequence[tuple[Genes, float]]

_PORTFOLIO_SIZE = 48
_DRILLS_REMEMBERED = 4


@dataclass(frozen=True, kw_only=True)
class Schedule:
    rounds: int
    drills: int
    """In a round; each collects `lessons` on all maps together, and refits the networks."""
    lessons: int
    newcomers: int
    """To each map's league in a round, each after a race of `heats` heats."""
    heats: int
    seed: int


def starting_knowledge(seed: int) -> tuple[list[Genes], Networks]:
    return ARCHETYPES, untrained(np.random.default_rng(seed))


class Training:
    def __init__(
        self,
        maps: Sequence[State],
        portfolio: Sequence[Genes],
        networks: Networks,
        schedule: Schedule,
    ) -> None:
        self.portfolio, self.networks = list(portfolio), networks
        self._maps, self._schedule = maps, schedule
        self._dice = random.Random(schedule.seed)
        self._leagues: Sequence[League] = [[(genes, 1.0) for genes in portfolio]] * len(maps)
        self._lessons: deque[Any] = deque(maxlen=_DRILLS_REMEMBERED)

    def steps(self, run: MapJobs) -> Iterator[str]:
        """Train, naming each step as it ends."""
        for _ in range(self._schedule.rounds):
            for _ in range(self._schedule.drills):
                self._drill(run)
                yield "drill"
            if self._schedule.newcomers:
                self._season(run)
                yield "season"

    def _drill(self, run: MapJobs) -> None:
        drills = [
            Drill(
                start=start,
                members=league,
                networks=self.networks,
                lessons=self._schedule.lessons // len(self._maps) + 1,
                seed=self._dice.getrandbits(32),
            )
            for start, league in zip(self._maps, self._leagues, strict=True)
        ]
        self._lessons.append(np.concatenate(run(run_drill, drills)))
        dice = np.random.default_rng(self._dice.getrandbits(32))
        self.networks = fit(self.networks, np.concatenate(self._lessons), dice)

    def _season(self, run: MapJobs) -> None:
        seasons = [
            Season(
                start=start,
                members=[genes for genes, _ in league],
                known=[*self.portfolio, *ARCHETYPES],
                networks=self.networks,
                newcomers=self._schedule.newcomers,
                heats=self._schedule.heats,
                seed=self._dice.getrandbits(32),
            )
            for start, league in zip(self._maps, self._leagues, strict=True)
        ]
        self._leagues = run(play_season, seasons)
        self.portfolio = _portfolio(self._leagues)


def _portfolio(leagues: Sequence[League]) -> list[Genes]:
    """The strategies with the largest shares, and the plain ones that many real bots resemble."""
    shares: defaultdict[Genes, float] = defaultdict(float)
    for league in leagues:
        for genes, share in league:
            shares[genes] += share
    best = sorted(shares, key=lambda genes: -shares[genes])[:_PORTFOLIO_SIZE]
    return list(dict.fromkeys([*best, *RECKLESS_ARCHETYPES]))
