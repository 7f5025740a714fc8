"""One map's league, by PSRO: each new member is a best reply to a mixture of those before it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from bot.strategy.plans import Plan
from bot.strategy.race import Race, RaceSettings
from bot.strategy.script.workspace import Networks
from bot.strategy.simulator import SEED_RANGE, GameSimulator
from bot.strategy.strategies import variation
from engine.state import State

_NOISE = 0.05
_GAMES_PER_CELL = 6
_ENEMIES_PER_TRIAL = 3
_DOUBT = 0.4
"""The share of games against members outside the equilibrium, by how well they do."""
_SHARPNESS = 12.0
_FIRST_MEMBERS = 12
_MAX_MEMBERS = 64
"""Of those who have won, so many go on to the next round."""
_MAX_BORROWED = 24
_GAMES_TO_WIN = 18


class Member(NamedTuple):
    plan: Plan
    share: float
    """Of the mixture."""
    has_won: bool
    """Whether it was ever part of the equilibrium."""


League = Sequence[Member]


@dataclass(frozen=True, kw_only=True)
class LeagueJob:
    """Grow one map's league."""

    start: State
    earlier: League
    known: Sequence[Plan]
    """Strategies from all maps, which new members may borrow from."""
    networks: Networks
    newcomers: int
    trials: int
    seed: int


def grow_league(job: LeagueJob) -> League:
    """Largest share first. Those who have ever won stay, so that old weaknesses are not reborn."""
    league, winners = _League(job), {each.plan for each in job.earlier if each.has_won}
    for _ in range(job.newcomers):
        winners |= league.winners()
        league.admit(league.best_reply())
    winners |= league.winners()
    shares = zip(league.members, league.mixture().tolist(), strict=True)
    members = (Member(plan, share, plan in winners) for plan, share in shares)
    ranked = sorted(members, key=lambda each: -each.share)
    staying = (each for rank, each in enumerate(ranked) if each.has_won or rank < _FIRST_MEMBERS)
    return list(staying)[:_MAX_MEMBERS]


def equilibrium(payoffs: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mixture of rows that does best against the worst column."""
    count = len(payoffs)
    solution = linprog(np.ones(count), A_ub=-(payoffs.T + 1), b_ub=-np.ones(count))
    return np.asarray(solution.x / solution.x.sum())


class _League:
    def __init__(self, job: LeagueJob) -> None:
        self._job, self._rng = job, random.Random(job.seed)
        self._simulator = GameSimulator(job.start, job.networks)
        self.members: list[Plan] = []
        self._payoffs = np.zeros((0, 0))
        for plan in [each.plan for each in job.earlier] or self._best_known():
            self.admit(plan)

    def winners(self) -> set[Plan]:
        return {self.members[index] for index in np.flatnonzero(equilibrium(self._payoffs))}

    def _best_known(self) -> list[Plan]:
        """By a few games each, since a table of them all would take longer than the league."""
        known, rng = list(dict.fromkeys(self._job.known)), self._rng
        self._simulator.set_plans(0, known, _NOISE)
        rivals = rng.sample(range(len(known)), min(len(known), _FIRST_MEMBERS))
        draws = [(rival, rng.randrange(2), rng.randrange(*SEED_RANGE)) for rival in rivals]
        games = [(own, *game) for own in range(len(known)) for game in draws]
        scores = self._simulator.play(games).reshape(len(known), -1).mean(axis=1)
        return [known[index] for index in np.argsort(-scores, kind="stable")[:_FIRST_MEMBERS]]

    def admit(self, plan: Plan) -> None:
        if plan in self.members:
            return
        count = len(self.members)
        self.members.append(plan)
        self._simulator.set_plans(count, [plan], _NOISE)
        games = [
            (count, other, game % 2, self._rng.randrange(*SEED_RANGE))
            for other in range(count)
            for game in range(_GAMES_PER_CELL)
        ]
        row = self._simulator.play(games).reshape(count, _GAMES_PER_CELL).mean(axis=1)
        self._payoffs = np.pad(self._payoffs, (0, 1), constant_values=0.5)
        self._payoffs[count, :count], self._payoffs[:count, count] = row, 1 - row

    def mixture(self) -> NDArray[np.float64]:
        balance = equilibrium(self._payoffs)
        merit = np.exp(_SHARPNESS * (self._payoffs @ balance + self._payoffs.mean(axis=1)) / 2)
        return np.asarray((1 - _DOUBT) * balance + _DOUBT * merit / merit.sum())

    def best_reply(self) -> Plan:
        rng, mixture, first = self._rng, self.mixture().tolist(), len(self.members)
        (leader,) = rng.choices(self.members, mixture)
        known = rng.sample(self._job.known, min(len(self._job.known), _MAX_BORROWED))
        settings = RaceSettings(games_to_win=_GAMES_TO_WIN)
        race = Race(settings, [leader, *known], partial(variation, known), rng)
        for _ in range(self._job.trials):
            candidates = race.candidates()
            self._simulator.set_plans(first, candidates, _NOISE)
            enemies = rng.choices(range(first), mixture, k=_ENEMIES_PER_TRIAL)
            draws = [(enemy, rng.randrange(2), rng.randrange(*SEED_RANGE)) for enemy in enemies]
            games = [(first + number, *game) for number in range(len(candidates)) for game in draws]
            race.record(self._simulator.play(games).reshape(len(candidates), -1))
        return race.leader
