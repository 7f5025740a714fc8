"""One map's league: each newcomer must answer the best mixture of all members so far."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from bot.strategy.lab import SEED_RANGE, Lab, Networks
from bot.strategy.race import Race, RaceSettings
from bot.strategy.strategies import Genes
from engine.state import State

_NOISE = 0.05
_GAMES_PER_CELL = 4
_ENEMIES_PER_HEAT = 3
_DOUBT = 0.4
"""The share of games against members outside the equilibrium, by how well they do."""
_SHARPNESS = 12.0
_MAX_MEMBERS = 16
"""So many go on to the next season."""
_MAX_BORROWED = 24
_GAMES_TO_WIN = 18


@dataclass(frozen=True, kw_only=True)
class Season:
    """A job: grow one map's league."""

    start: State
    members: Sequence[Genes]
    known: Sequence[Genes]
    """Strategies from all maps, which newcomers may borrow from."""
    networks: Networks
    newcomers: int
    heats: int
    seed: int


def play_season(season: Season) -> list[tuple[Genes, float]]:
    """The best members with their shares of the mixture, largest first."""
    league = _League(season)
    for _ in range(season.newcomers):
        league.admit(league.best_reply())
    ranked = sorted(
        zip(league.members, league.mixture().tolist(), strict=True), key=lambda each: -each[1]
    )
    return ranked[:_MAX_MEMBERS]


def equilibrium(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mixture of rows that does best against the worst column."""
    count = len(payoffs)
    solution = linprog(np.ones(count), A_ub=-(payoffs.T + 1), b_ub=-np.ones(count))
    return np.asarray(solution.x / solution.x.sum())


class _League:
    def __init__(self, season: Season) -> None:
        self._season, self._dice = season, random.Random(season.seed)
        self._lab = Lab(season.start, season.networks)
        self.members: list[Genes] = []
        self._payoffs = np.zeros((0, 0))
        for genes in season.members:
            self.admit(genes)

    def admit(self, genes: Genes) -> None:
        if genes in self.members:
            return
        count = len(self.members)
        self.members.append(genes)
        self._lab.set_plans(count, [genes], _NOISE)
        fixtures = [
            (count, other, game % 2, self._dice.randrange(*SEED_RANGE))
            for other in range(count)
            for game in range(_GAMES_PER_CELL)
        ]
        row = self._lab.play(fixtures).reshape(count, _GAMES_PER_CELL).mean(axis=1)
        self._payoffs = np.pad(self._payoffs, (0, 1), constant_values=0.5)
        self._payoffs[count, :count], self._payoffs[:count, count] = row, 1 - row

    def mixture(self) -> NDArray[np.float64]:
        balance = equilibrium(self._payoffs)
        merit = np.exp(_SHARPNESS * (self._payoffs @ balance + self._payoffs.mean(axis=1)) / 2)
        return np.asarray((1 - _DOUBT) * balance + _DOUBT * merit / merit.sum())

    def best_reply(self) -> Genes:
        dice, mixture, first = self._dice, self.mixture().tolist(), len(self.members)
        (leader,) = dice.choices(self.members, mixture)
        known = dice.sample(self._season.known, min(len(self._season.known), _MAX_BORROWED))
        race = Race(RaceSettings(games_to_win=_GAMES_TO_WIN), leader, known, dice)
        for _ in range(self._season.heats):
            entrants = race.entrants()
            self._lab.set_plans(first, entrants, _NOISE)
            enemies = dice.choices(range(first), mixture, k=_ENEMIES_PER_HEAT)
            games = [(enemy, dice.randrange(2), dice.randrange(*SEED_RANGE)) for enemy in enemies]
            fixtures = [
                (first + number, *game) for number in range(len(entrants)) for game in games
            ]
            race.record(self._lab.play(fixtures).reshape(len(entrants), -1))
        return race.leader
