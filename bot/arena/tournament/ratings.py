"""Elo ratings by the Bradley-Terry model. Strengths are in logits, with a mean of zero."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize
from scipy.sparse.csgraph import connected_components
from scipy.special import betaincinv, expit, log_expit, logit

from bot.arena.tournament.scores import TAIL, Observation, effective_trials, evidence_from

ELO_PER_LOGIT = 400 / math.log(10)
_PSEUDOCOUNT = 1

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class Rating:
    """Relative to the mean of the field."""

    elo: float
    low: float | None
    """None for a player that never scored: the games set no lower bound."""
    high: float | None
    """None for a player that never dropped a point."""


def fit_ratings(observed: Mapping[str, Sequence[Observation]]) -> dict[str, Rating]:
    """`observed` holds each player's games. Groups that no game links are rated apart."""
    met = {name: {game.opponent for game in games} for name, games in observed.items()}
    count, labels = connected_components(np.array([[b in met[a] for b in met] for a in met]))
    ratings = dict.fromkeys(observed, Rating(elo=0.0, low=None, high=None))
    for label in range(count):
        group = [name for name, own in zip(observed, labels, strict=True) if own == label]
        if len(group) > 1:
            ratings |= _rate({name: observed[name] for name in group})
    return ratings


def _rate(observed: Mapping[str, Sequence[Observation]]) -> dict[str, Rating]:
    """Each player's score and its interval, as performance ratings against the fitted field.

    The fit alone would shrink a gauntlet's player, which shares in every opponent's prior.
    """
    games, scores, trials = _cross_tables(observed)
    strengths = _fit(games, scores)
    performances = np.array(
        [
            [_performance(score, strengths, row) for score in _score_and_bounds(own)]
            for own, row in zip(observed.values(), games, strict=True)
        ]
    )
    centres = performances[:, 0]
    reaches = (performances - centres[:, None]) * _error_ratios(games, scores, trials)[:, None]
    elos = ((centres - centres.mean())[:, None] + reaches) * ELO_PER_LOGIT
    return {
        name: Rating(
            elo=elo,
            low=low if math.isfinite(low) else None,
            high=high if math.isfinite(high) else None,
        )
        for name, (elo, low, high) in zip(observed, elos.tolist(), strict=True)
    }


def _cross_tables(observed: Mapping[str, Sequence[Observation]]) -> tuple[Floats, Floats, Floats]:
    """Games, mean score and effective trials of the row's player against the column's."""
    index = {name: place for place, name in enumerate(observed)}
    cells: defaultdict[tuple[int, int], list[Observation]] = defaultdict(list)
    for name, own in observed.items():
        for game in own:
            cells[index[name], index[game.opponent]].append(game)
    games, scores, trials = np.zeros((3, len(index), len(index)))
    for cell, some in cells.items():
        games[cell] = len(some)
        scores[cell] = sum(game.points for game in some) / len(some)
        trials[cell] = effective_trials(evidence_from(some), _PSEUDOCOUNT)
    return games, scores, trials


def _score_and_bounds(games: Sequence[Observation]) -> tuple[float, float, float]:
    """The score under Jeffreys' prior, which is never 0 or 1, and its Jeffreys interval."""
    points = sum(game.points for game in games)
    trials = effective_trials(evidence_from(games), _PSEUDOCOUNT)
    won, lost = trials * points / len(games), trials * (1 - points / len(games))
    low, high = betaincinv(won + 0.5, lost + 0.5, [TAIL, 1 - TAIL])
    return (points + 0.5) / (len(games) + 1), low if won else 0.0, high if lost else 1.0


def _performance(score: float, strengths: Floats, games: Floats) -> float:
    """The strength that is expected to make this score in so many games against each player."""
    lead = float(logit(score))
    if math.isinf(lead):
        return lead

    def surplus(strength: float) -> float:
        return float(games @ (expit(strength - strengths) - score))

    return float(brentq(surplus, strengths.min() + lead - 1, strengths.max() + lead + 1))


def _error_ratios(games: Floats, scores: Floats, trials: Floats) -> Floats:
    """Each rating's standard error, over what it would be if all other strengths were known.

    Both are sandwich estimates: the fit weighs a pairing by its games, but its noise follows from
    its effective trials. The chances come from those too, so that repeats change nothing.
    """
    chances = _chances(_fit(trials, scores))
    weights = games * chances * (1 - chances)
    noise = weights * games / np.where(games > 0, trials, 1)
    inverse = np.linalg.inv(_information(weights))
    variances = np.diag(inverse @ _laplacian(noise) @ inverse)
    return np.asarray(np.sqrt(variances / noise.sum(axis=1)) * weights.sum(axis=1))


def _fit(games: Floats, scores: Floats) -> Floats:
    """Firth's penalised likelihood: finite after a clean sweep, for about one draw a player."""

    def information(strengths: Floats) -> Floats:
        chances = _chances(strengths)
        return _information(games * chances * (1 - chances))

    # The sum of the strengths pins their mean, which the games leave free.
    def loss(strengths: Floats) -> float:
        likelihood = np.sum(games * scores * log_expit(strengths[:, None] - strengths))
        penalty = np.linalg.slogdet(information(strengths)).logabsdet / 2
        return float(strengths.sum() ** 2 / 2 - likelihood - penalty)

    def gradient(strengths: Floats) -> Floats:
        chances, covariance = _chances(strengths), np.linalg.inv(information(strengths))
        variances = np.diag(covariance)
        lead_variances = variances[:, None] + variances - 2 * covariance
        leverages = games * chances * (1 - chances) * lead_variances
        residuals = games * (scores - chances) + leverages * (0.5 - chances)
        return np.asarray(strengths.sum() - residuals.sum(axis=1))

    start = np.zeros(len(games))
    return np.asarray(minimize(loss, start, jac=gradient, hess=information, method="trust-exact").x)


def _chances(strengths: Floats) -> Floats:
    return np.asarray(expit(strengths[:, None] - strengths))


def _information(weights: Floats) -> Floats:
    """Fisher's information, made invertible by the term that pins the mean."""
    return _laplacian(weights) + 1


def _laplacian(weights: Floats) -> Floats:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)
