"""The pentanomial GSPRT (generalised sequential probability ratio test) of an A/B comparison."""

import math
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import StrEnum

from scipy.optimize import brentq

from bot.arena.tournament.results import PlayedGame
from bot.arena.tournament.schedule import Schedule, ScheduledGame
from engine.errors import InputError

MAX_ELO = 1000
STALE_PAIRS = 100
STALE_ROUNDS = 3
"""Players pass for deterministic after both this many pairs and rounds of nothing but repeats.

Players that vary in one pair of 30 are mistaken for such in one test of 30.
"""
_PRIOR_WEIGHT = 1e-3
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
        weights = [*pairs.items(), (0.0, _PRIOR_WEIGHT), (1.0, _PRIOR_WEIGHT)]
        return _log_likelihood_loss(weights, self.elo0) - _log_likelihood_loss(weights, self.elo1)


def _log_likelihood_loss(weights: list[tuple[float, float]], elo: float) -> float:
    """The log-likelihood lost by the best distribution of pair scores that has this lead."""
    mean = 1 / (1 + 10 ** (-elo / 400))
    gaps = [(score - mean, weight) for score, weight in weights]
    inside = 1 - 1e-12

    def imbalance(multiplier: float) -> float:
        return sum(weight * gap / (1 + multiplier * gap) for gap, weight in gaps)

    multiplier = brentq(imbalance, -inside / (1 - mean), inside / mean)
    return sum(weight * math.log1p(multiplier * gap) for gap, weight in gaps)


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
    """Pairs that add no evidence: the later rounds of players whose games have never varied."""


class SprtRun:
    """Reads whole rounds in order, so that neither short games nor the first maps weigh more."""

    def __init__(self, test: Sprt, schedule: Schedule) -> None:
        self._test = test
        [(self._player, self._opponent)] = schedule.pairings
        self._maps = schedule.maps
        self._round = 1
        self._patience = max(STALE_PAIRS, STALE_ROUNDS * len(schedule.maps))
        self._all_pairs: Counter[float] = Counter()
        self._distinct_pairs: dict[object, float] = {}
        self._maps_played: set[str] = set()
        self.llr = 0.0

    @property
    def verdict(self) -> Verdict:
        if self.llr >= self._test.upper:
            return Verdict.STRONGER
        if self.llr <= self._test.lower:
            return Verdict.NOT_STRONGER
        return Verdict.ONLY_REPEATS if self._repeats >= self._patience else Verdict.UNDECIDED

    @property
    def is_over(self) -> bool:
        return self.verdict is not Verdict.UNDECIDED

    @property
    def _evidence(self) -> Counter[float]:
        """As for a score: every pair once any game has varied, and until then each map once."""
        has_varied = len(self._distinct_pairs) > len(self._maps_played)
        return self._all_pairs if has_varied else Counter(self._distinct_pairs.values())

    @property
    def _repeats(self) -> int:
        return self._all_pairs.total() - self._evidence.total()

    def catch_up(
        self, games: Mapping[ScheduledGame, PlayedGame], given_up: Container[ScheduledGame] = ()
    ) -> None:
        """Read on, up to a verdict or to the first round that is still being played."""
        while not self.is_over and (pairs := self._next_round(games, given_up)) is not None:
            for first, second in pairs:
                score = (first.points(self._player) + second.points(self._player)) / 2
                self._all_pairs[score] += 1
                self._distinct_pairs[first.trajectory, second.trajectory] = score
                self._maps_played.add(first.map)
            if self._all_pairs:
                self.llr = self._test.log_likelihood_ratio(self._evidence)
            self._round += 1

    def _next_round(
        self, games: Mapping[ScheduledGame, PlayedGame], given_up: Container[ScheduledGame]
    ) -> list[tuple[PlayedGame, PlayedGame]] | None:
        pairs = []
        for name in self._maps:
            first = ScheduledGame(self._round, name, (self._player, self._opponent))
            second = first.swapped
            if first in games and second in games:
                pairs.append((games[first], games[second]))
            elif first not in given_up and second not in given_up:
                return None
        return pairs

    def report(self) -> SprtReport:
        return SprtReport(
            player=self._player,
            opponent=self._opponent,
            test=self._test,
            verdict=self.verdict,
            llr=self.llr,
            lower=self._test.lower,
            upper=self._test.upper,
            pairs=self._evidence.total(),
            repeats=self._repeats,
        )
