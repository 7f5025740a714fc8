"""A sequential probability ratio test, which ends an A/B comparison once the evidence is in."""

import math
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import StrEnum

from scipy.optimize import brentq

from bot.arena.tournament.game import Game
from bot.arena.tournament.schedule import Fixture, Schedule
from engine.errors import InputError

MAX_ELO = 1000
STALE_PAIRS = 20
STALE_ROUNDS = 3
"""The test is given up after both this many pairs and this many rounds of nothing but repeats."""
_UNSEEN = 1e-3
"""The weight of a lost and of a won pair before any is seen, so that every mean is possible."""


class Verdict(StrEnum):
    STRONGER = "stronger"
    NOT_STRONGER = "not stronger"
    ONLY_REPEATS = "only repeats"
    UNDECIDED = "undecided"


@dataclass(frozen=True, kw_only=True)
class Sprt:
    """Is the first player's lead `elo1` rather than `elo0`?"""

    elo0: float = 0.0
    elo1: float = 50.0
    alpha: float = 0.05
    """The chance of "stronger" when the lead is `elo0`."""
    beta: float = 0.05
    """The chance of "not stronger" when the lead is `elo1`."""

    def __post_init__(self) -> None:
        if not -MAX_ELO <= self.elo0 < self.elo1 <= MAX_ELO:
            raise InputError(
                f"the SPRT needs elo0 below elo1, both within {MAX_ELO} of zero, "
                f"not {self.elo0:g} and {self.elo1:g}"
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError("the SPRT's alpha and beta must be above 0 and below 0.5")

    @property
    def lower(self) -> float:
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        return math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, pairs: Mapping[float, int]) -> float:
        """`pairs` counts the pairs with each score from 0 to 1."""
        weights = [*pairs.items(), (0.0, _UNSEEN), (1.0, _UNSEEN)]
        return _misfit(weights, self.elo0) - _misfit(weights, self.elo1)


def _misfit(weights: list[tuple[float, float]], elo: float) -> float:
    """The log-likelihood lost by the best distribution of pair scores that has this lead."""
    mean = 1 / (1 + 10 ** (-elo / 400))
    gaps = [(score - mean, weight) for score, weight in weights]
    inside = 1 - 1e-12

    def imbalance(tilt: float) -> float:
        return sum(weight * gap / (1 + tilt * gap) for gap, weight in gaps)

    tilt = brentq(imbalance, -inside / (1 - mean), inside / mean)
    return sum(weight * math.log1p(tilt * gap) for gap, weight in gaps)


@dataclass(frozen=True, kw_only=True)
class SprtReport:
    player: str
    opponent: str
    test: Sprt
    verdict: Verdict
    llr: float
    lower: float
    upper: float
    pairs: int
    repeats: int
    """Pairs that were passed over, since they repeat an earlier one."""


class SprtRun:
    """Reads pairs in the schedule's order: as they finish, short games would come first."""

    def __init__(self, test: Sprt, schedule: Schedule) -> None:
        self._test = test
        [(self._player, self._opponent)] = schedule.pairings
        self._ahead = schedule.pairs()
        self._next = next(self._ahead)
        self._patience = max(STALE_PAIRS, STALE_ROUNDS * len(schedule.maps))
        self._seen: set[object] = set()
        self._scores: Counter[float] = Counter()
        self._repeats = self._streak = 0
        self.llr = 0.0

    @property
    def verdict(self) -> Verdict:
        if self.llr >= self._test.upper:
            return Verdict.STRONGER
        if self.llr <= self._test.lower:
            return Verdict.NOT_STRONGER
        return Verdict.ONLY_REPEATS if self._streak >= self._patience else Verdict.UNDECIDED

    @property
    def is_over(self) -> bool:
        return self.verdict is not Verdict.UNDECIDED

    def catch_up(self, games: Mapping[Fixture, Game], given_up: Container[Fixture] = ()) -> None:
        """Read on, up to a verdict or to the first pair that is still being played."""
        while not self.is_over:
            pair = (self._next, self._next.return_game)
            if all(fixture in games for fixture in pair):
                self._add([games[fixture] for fixture in pair])
            elif not any(fixture in given_up for fixture in pair):
                return
            self._next = next(self._ahead)

    def _add(self, pair: list[Game]) -> None:
        courses = tuple(game.course for game in pair)
        if courses in self._seen:
            self._repeats += 1
            self._streak += 1
            return
        self._seen.add(courses)
        self._streak = 0
        self._scores[sum(game.points(self._player) for game in pair) / 2] += 1
        self.llr = self._test.log_likelihood_ratio(self._scores)

    def report(self) -> SprtReport:
        return SprtReport(
            player=self._player,
            opponent=self._opponent,
            test=self._test,
            verdict=self.verdict,
            llr=self.llr,
            lower=self._test.lower,
            upper=self._test.upper,
            pairs=self._scores.total(),
            repeats=self._repeats,
        )
