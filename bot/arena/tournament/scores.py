"""Scores with intervals. The unit of evidence is a pair: one map and seed, from both seats."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from scipy.special import betaincinv

from bot.arena.tournament.results import PlayedGame

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
_PSEUDOCOUNT = 2
"""Lost and won pairs added to the variance, since a short run may have missed a rare result."""

PairCounts = Mapping[float, float]
"""How many independent pairs had each score from 0 to 1."""


@dataclass(frozen=True, kw_only=True)
class Score:
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    """From 0 to 1, a draw counting half. With no games it is 0.5, between 0 and 1."""
    low: float
    high: float
    pairs: float
    """The effective number of pairs. A game without its return game counts half."""


class Observation(NamedTuple):
    """One game as one of its players saw it."""

    opponent: str
    map: str
    round: int
    seat: int
    points: float
    trajectory: Hashable
    """Equal for two games on one map and from one seat if one repeats the other."""


def observe(player: str, games: Iterable[PlayedGame]) -> list[Observation]:
    return [
        Observation(
            opponent=game.opponent(player),
            map=game.map,
            round=game.round,
            seat=game.players.index(player),
            points=game.points(player),
            trajectory=game.trajectory,
        )
        for game in games
    ]


def score_of(player: str, games: Iterable[PlayedGame]) -> Score:
    return score_from(observe(player, games))


def score_from(games: Sequence[Observation]) -> Score:
    outcomes = Counter(game.points for game in games)
    mean = sum(game.points for game in games) / len(games) if games else 0.5
    evidence = evidence_from(games)
    low, high = interval(mean, evidence)
    return Score(
        games=len(games),
        wins=outcomes[1],
        draws=outcomes[0.5],
        losses=outcomes[0],
        score=mean,
        low=low,
        high=high,
        pairs=round(sum(evidence.values()), 2),
    )


def evidence_from(games: Sequence[Observation]) -> PairCounts:
    """Every game keeps its weight, and the total is Kish's effective sample size."""
    samples = _independent_samples(games)
    weights: defaultdict[float, float] = defaultdict(float)
    squares = 0.0
    for sample in samples:
        weights[sum(game.points for game in sample) / len(sample)] += len(sample)
        pairs = len({game.seat for game in sample}) / 2
        squares += len(sample) ** 2 / pairs
    return {score: weight * len(games) / squares for score, weight in weights.items()}


def _independent_samples(games: Sequence[Observation]) -> Iterable[list[Observation]]:
    """The pairs; but against an opponent whose games never varied, all of a map's are one.

    Once seeds are seen to matter, a repeat is a fresh sample of a likely game. To drop it would
    favour whichever result comes about in more ways.
    """
    trajectories: dict[object, Hashable] = {}
    varied = {
        game.opponent
        for game in games
        if trajectories.setdefault((game.opponent, game.map, game.seat), game.trajectory)
        != game.trajectory
    }
    samples: defaultdict[object, list[Observation]] = defaultdict(list)
    for game in games:
        number = game.round if game.opponent in varied else None
        samples[game.opponent, game.map, number].append(game)
    return samples.values()


def interval(mean: float, evidence: PairCounts) -> tuple[float, float]:
    """The Clopper-Pearson interval on the effective sample size, as by Korn and Graubard."""
    trials = effective_trials(evidence)
    won, lost = trials * mean, trials * (1 - mean)
    low = betaincinv(won, lost + 1, TAIL) if won > 0 else 0.0
    high = betaincinv(won + 1, lost, 1 - TAIL) if lost > 0 else 1.0
    return float(low), float(high)


def effective_trials(evidence: PairCounts, pseudocount: float = _PSEUDOCOUNT) -> float:
    """The number of Bernoulli trials whose mean varies as much as that of these pairs."""
    padded = [*evidence.items(), (0.0, pseudocount), (1.0, pseudocount)]
    total = sum(count for _, count in padded)
    mean = sum(score * count for score, count in padded) / total
    variance = sum((score - mean) ** 2 * count for score, count in padded) / total
    return sum(evidence.values()) * mean * (1 - mean) / variance
