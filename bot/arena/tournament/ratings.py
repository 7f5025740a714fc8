"""Elo ratings, fitted to all pairings at once by Bradley and Terry's model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, ndtri

from bot.arena.tournament.scores import CONFIDENCE, Score

ELO_PER_LOGIT = 400 / math.log(10)
_IMAGINED_DRAWS = 0.5
"""Drawn pairs added to each pairing, which keep the rating of an unbeaten player finite."""

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Rating:
    """Relative to the mean of the field."""

    elo: float
    low: float | None
    """None for a player that never scored: the games set no lower bound."""
    high: float | None
    """None for a player that never dropped a point."""


def fit_ratings(
    players: Sequence[str], pairings: Mapping[tuple[str, str], Score]
) -> dict[str, Rating]:
    """`pairings` holds the first player's score for every pairing of the schedule, once."""
    sides = np.array(
        [[(name == one) - (name == other) for name in players] for one, other in pairings], float
    )
    pairs = np.array([score.pairs for score in pairings.values()], float)
    means = np.array([score.score for score in pairings.values()])
    trials = pairs + _IMAGINED_DRAWS
    won = pairs * means + _IMAGINED_DRAWS / 2
    strengths, errors = _fit(sides, won, trials)
    reach = ndtri((1 + CONFIDENCE) / 2) * errors * ELO_PER_LOGIT
    scored = (sides > 0).T @ (pairs * means) + (sides < 0).T @ (pairs * (1 - means))
    dropped = (sides < 0).T @ (pairs * means) + (sides > 0).T @ (pairs * (1 - means))
    return {
        name: Rating(
            elo=float(elo),
            low=float(elo - reach[index]) if scored[index] > 0 else None,
            high=float(elo + reach[index]) if dropped[index] > 0 else None,
        )
        for index, (name, elo) in enumerate(zip(players, strengths * ELO_PER_LOGIT, strict=True))
    }


def _fit(sides: Floats, won: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Strengths in logits with a mean of zero, and their standard errors."""
    count = sides.shape[1]

    # The last term of each function pins the mean, which the games leave free.
    def loss(strengths: Floats) -> float:
        leads = sides @ strengths
        fit = won @ log_expit(leads) + (trials - won) @ log_expit(-leads)
        return float(strengths.sum() ** 2 / 2 - fit)

    def slope(strengths: Floats) -> Floats:
        return np.asarray(sides.T @ (trials * expit(sides @ strengths) - won) + strengths.sum())

    def curvature(strengths: Floats) -> Floats:
        chances = expit(sides @ strengths)
        return np.asarray((sides.T * trials * chances * (1 - chances)) @ sides + 1)

    strengths = minimize(loss, np.zeros(count), jac=slope, hess=curvature, method="trust-exact").x
    variances = np.diag(np.linalg.inv(curvature(strengths))) - 1 / count**2
    return strengths, np.sqrt(variances)
