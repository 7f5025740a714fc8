"""Seeded simulations of the SPRT's error rates and of the intervals' coverage.

`python -m tests.bot.arena.tournament.simulation` prints the tables of docs/results.md.
"""

import itertools
import random
from collections import Counter
from statistics import fmean

from bot.arena.tournament import summarise
from bot.arena.tournament.scores import score_of
from bot.arena.tournament.sprt import Sprt, SprtRun, Verdict
from tests.bot.arena.tournament.made_up import pair, results, settings


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


# Each model draws the first player's points in a pair on map `place` of MAPS, so that its mean
# over the maps is `score`, and says whether the pair repeats all others with those points.
MAPS = ("m0", "m1", "m2", "m3")


def independent(rng, score, place):
    return [float(rng.random() < score) for _ in range(2)], False


def correlated(rng, score, place):
    return [float(rng.random() < score)] * 2, False


def drawish(rng, score, place):
    draws = 1.6 * min(score, 1 - score)
    chances = [1 - score - draws / 2, draws, score - draws / 2]
    return rng.choices([0, 0.5, 1], chances, k=2), False


def steady_wins(rng, score, place):
    won = rng.random() < score
    return [float(won)] * 2, won


def nearly_constant(rng, score, place):
    """The same split pair, but for rare sweeps by either player."""
    chance = rng.random()
    if chance < 0.01 + max(2 * score - 1, 0):
        return [1, 1], False
    return ([0, 0], False) if chance > 0.99 - max(1 - 2 * score, 0) else ([1, 0], True)


def maps_differ(rng, score, place):
    """The first map is always won in the same way, and the others make up for it."""
    if place == 0:
        return [1, 1], True
    rest = (4 * score - 1) / 3
    return independent(rng, rest + (2 - place) * min(rest, 1 - rest) * 0.8, place)


MODELS = (independent, correlated, drawish, steady_wins, nearly_constant, maps_differ)


def play_round(rng, model, score, number, players=("a", "b"), maps=MAPS):
    names = {1: players[0], 0.5: None, 0: players[1]}
    games = []
    for place, name in enumerate(maps):
        points, repeats = model(rng, score, place)
        trajectory = {"digest": "same"} if repeats else {}
        games += pair(number, [names[each] for each in points], players, on=name, **trajectory)
    return games


def sprt_verdicts(model, test, lead, runs):
    """The share of each verdict. Where maps are alike there is one, to test after every pair."""
    rng, verdicts = random.Random(1), Counter()
    maps = MAPS if model is maps_differ else MAPS[:1]
    schedule = settings(maps=maps).schedule
    for _ in range(runs):
        run, rounds = SprtRun(test, schedule), itertools.count(1)
        while not run.is_over:
            games = play_round(rng, model, expected_score(lead), next(rounds), maps=maps)
            run.catch_up({game.scheduled: game for game in games})
        verdicts[run.verdict] += 1
    return {verdict: verdicts[verdict] / runs for verdict in Verdict}


def score_coverage(model, truth, rounds, runs):
    """How often the interval holds the true score, and its mean width."""
    rng, scores = random.Random(1), []
    for _ in range(runs):
        games = [each for n in range(rounds) for each in play_round(rng, model, truth, n + 1)]
        scores.append(score_of("a", games))
    held = fmean(each.low <= truth <= each.high for each in scores)
    return held, fmean(each.high - each.low for each in scores)


def rating_coverage(model, elos, rounds, runs, *, gauntlet=False, maps=MAPS[:1]):
    """The first player's mean rating, and how often its interval, and anyone's, holds the truth."""
    rng = random.Random(1)
    truth = {f"p{place}": elo - fmean(elos) for place, elo in enumerate(elos)}
    names = list(truth)
    field = {"players": names[:1], "against": names[1:]} if gauntlet else {"players": names}
    pairings = settings(**field).schedule.pairings
    firsts, held = [], []
    for _ in range(runs):
        games = []
        for number, (one, other) in itertools.product(range(1, rounds + 1), pairings):
            score = expected_score(truth[one] - truth[other])
            games += play_round(rng, model, score, number, (one, other), maps)
        summary = summarise(results(games, maps=maps, **field))
        firsts.append(summary["p0"].rating.elo)
        held.append([_holds(summary[name].rating, truth[name]) for name in names])
    return fmean(firsts), fmean(row[0] for row in held), fmean(map(fmean, held))


def _holds(rating, elo):
    return (rating.low is None or rating.low <= elo) and (rating.high is None or elo <= rating.high)


ONE_AHEAD = [400] + [-400 / 9] * 9


def print_sprt_and_scores():
    print("Model | 0:100 alpha, beta | 300:450 alpha, beta | given up | coverage of scores")
    for model in MODELS:
        errors, given_up = [], 0
        for test in (Sprt(elo1=100), Sprt(elo0=300, elo1=450)):
            null, lead = (sprt_verdicts(model, test, elo, 500) for elo in (test.elo0, test.elo1))
            errors.append(f"{null[Verdict.STRONGER]:.1%}, {lead[Verdict.NOT_STRONGER]:.1%}")
            given_up = max(given_up, null[Verdict.ONLY_REPEATS], lead[Verdict.ONLY_REPEATS])
        cases = itertools.product((0.5, 0.87, 0.97), (2, 12))
        held = [score_coverage(model, truth, rounds, 400)[0] for truth, rounds in cases]
        coverage = f"{min(held):.1%} to {max(held):.1%}"
        print(model.__name__, *errors, f"{given_up:.1%}", coverage, sep=" | ")


def print_ratings():
    print("Field | Model | Rounds | First: true, mean | Its coverage | Everyone's")
    for name, elos, rounds, models, options in (
        ("ten, one ahead", ONE_AHEAD, 1, MODELS[:5], {}),
        ("the same as a gauntlet", ONE_AHEAD, 1, MODELS[:1], {"gauntlet": True}),
        ("ten, even", [0] * 10, 1, MODELS[:1], {}),
        ("six, evenly spread", range(500, -501, -200), 3, MODELS[:2], {}),
        ("three", [200, 0, -200], 8, MODELS, {"maps": MAPS}),
        ("two, even", [0, 0], 12, MODELS, {"maps": MAPS}),
    ):
        for model in models:
            mean, first, everyone = rating_coverage(model, elos, rounds, 200, **options)
            figures = f"{elos[0]:+}, {mean:+.0f}", f"{first:.1%}", f"{everyone:.1%}"
            print(name, model.__name__, rounds, *figures, sep=" | ")


if __name__ == "__main__":
    print_sprt_and_scores()
    print_ratings()
