"""Scores with intervals. The unit of evidence is a pair: one map and seed, from both seats."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scipy.special import betaincinv

from bot.arena.tournament.game import Game

CONFIDENCE = 0.95
_DOUBT = 2
"""So many lost and so many won pairs are imagined when judging the spread of the real ones."""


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
    """The evidence: pairs that repeat no other. A game without its return game counts half."""


def score_of(player: str, games: Iterable[Game]) -> Score:
    """Every game counts towards the score, but repeats add nothing to its certainty."""
    pairs: defaultdict[object, list[Game]] = defaultdict(list)
    outcomes: Counter[float] = Counter()
    for game in games:
        pairs[game.round, game.map, game.opponent(player)].append(game)
        outcomes[game.points(player)] += 1
    count = outcomes.total()
    mean = (outcomes[1] + outcomes[0.5] / 2) / count if count else 0.5
    evidence = _evidence(player, pairs.values())
    low, high = interval(mean, evidence)
    return Score(
        games=count,
        wins=outcomes[1],
        draws=outcomes[0.5],
        losses=outcomes[0],
        score=mean,
        low=low,
        high=high,
        pairs=sum(evidence.values()),
    )


def _evidence(player: str, pairs: Iterable[list[Game]]) -> dict[float, float]:
    """How many distinct pairs had each score."""
    distinct = {frozenset(game.course for game in pair): pair for pair in pairs}
    paired = {course for courses in distinct if len(courses) == 2 for course in courses}
    evidence: defaultdict[float, float] = defaultdict(float)
    for courses, pair in distinct.items():
        if len(pair) == 2 or not courses <= paired:
            evidence[sum(game.points(player) for game in pair) / len(pair)] += len(pair) / 2
    return evidence


def interval(mean: float, evidence: Mapping[float, float]) -> tuple[float, float]:
    """Clopper and Pearson's exact interval, on as many coin tosses as the pairs are worth."""
    tosses = worth_in_tosses(evidence)
    heads, tails = tosses * mean, tosses * (1 - mean)
    tail = (1 - CONFIDENCE) / 2
    low = betaincinv(heads, tails + 1, tail) if heads > 0 else 0.0
    high = betaincinv(heads + 1, tails, 1 - tail) if tails > 0 else 1.0
    return float(low), float(high)


def worth_in_tosses(evidence: Mapping[float, float]) -> float:
    """One toss for a pair if all were won or lost outright; more as far as they vary less."""
    padded = [*evidence.items(), (0.0, _DOUBT), (1.0, _DOUBT)]
    total = sum(count for _, count in padded)
    mean = sum(score * count for score, count in padded) / total
    variance = sum((score - mean) ** 2 * count for score, count in padded) / total
    return sum(evidence.values()) * mean * (1 - mean) / variance
