import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from bot.arena.job import SeatCounts
from bot.arena.tournament import summarise
from bot.arena.tournament.scores import interval, score_of
from engine.outcome import Reason
from tests.bot.arena.tournament import simulation
from tests.bot.arena.tournament.made_up import game, pair, pairs, results
from tests.bot.arena.tournament.simulation import ONE_AHEAD, rating_coverage, score_coverage

PAIR_SCORES = np.array([0, 0.25, 0.5, 0.75, 1])
winners = st.lists(st.tuples(*[st.sampled_from(["a", "b", None])] * 2), min_size=1, max_size=12)


def width(score):
    return score.high - score.low


@pytest.mark.parametrize(("won", "lost"), [(1, 0), (8, 0), (0, 8), (5, 3), (70, 30)])
def test_pairs_won_or_lost_outright_get_the_exact_binomial_interval(won, lost):
    score = score_of("a", pairs(["aa"] * won + ["bb"] * lost))
    assert (score.low, score.high) == pytest.approx(binomtest(won, won + lost).proportion_ci())


def test_split_pairs_are_surer_than_the_same_score_from_swings_but_never_certain():
    split, swings = score_of("a", pairs(["ab"] * 20)), score_of("a", pairs(["aa", "bb"] * 10))
    assert split.score == swings.score == 0.5
    assert 0.1 < width(split) < width(swings) / 2


@pytest.mark.parametrize("count", [1, 3, 8, 30, 200])
@pytest.mark.parametrize(
    "chances",
    [
        (0.2,) * 5,
        (0, 0, 0.9, 0, 0.1),
        (0.03, 0, 0, 0, 0.97),
        (0, 0, 0.2, 0.05, 0.75),
        (0.1, 0, 0, 0.9, 0),
    ],
)
def test_intervals_hold_the_true_score_as_often_as_they_claim(chances, count):
    truth = PAIR_SCORES @ chances
    samples = Counter(map(tuple, np.random.default_rng(1).multinomial(count, chances, size=1500)))
    held = 0
    for sample, times in samples.items():
        evidence = dict(zip(PAIR_SCORES, sample, strict=True))
        low, high = interval(PAIR_SCORES @ sample / count, evidence)
        held += times * (low <= truth <= high)
    assert held / samples.total() > 0.935


@settings(derandomize=True, max_examples=50, deadline=None)
@given(winners)
def test_the_two_players_scores_mirror_each_other(outcomes):
    games = pairs(outcomes)
    ours, theirs = score_of("a", games), score_of("b", games)
    assert 0 <= ours.low <= ours.score <= ours.high <= 1
    assert (ours.score, ours.low) == pytest.approx((1 - theirs.score, 1 - theirs.high))


def test_repeats_narrow_neither_score_nor_rating():
    once = summarise(results(pairs(["aa"], digest="same")))
    often = summarise(results(pairs(["aa"] * 100, digest="same")))
    assert often.repeats == 198
    assert often["a"].scores.total.games == 200
    assert often["a"].scores.total.low == once["a"].scores.total.low == pytest.approx(0.025)
    assert often["a"].rating.low == pytest.approx(once["a"].rating.low, abs=0.1)


def test_a_third_player_that_varies_makes_two_deterministic_ones_no_surer():
    games = pairs(["aa"] * 100, digest="same") + pairs(["aa", "cc"] * 50, ("a", "c"))
    summary = summarise(results(games, players="a", against="bc"))
    scores = summary["a"].scores
    assert (scores.by_opponent["b"].pairs, scores.by_opponent["c"].pairs) == (1, 100)
    assert scores.total.pairs == pytest.approx(200**2 / (100**2 + 100), abs=0.01)
    assert summary["b"].rating.high > 0


@pytest.mark.parametrize("model", [simulation.steady_wins, simulation.maps_differ])
def test_intervals_hold_and_narrow_when_some_games_repeat(model):
    held, mean_width = score_coverage(model, truth=0.87, rounds=12, runs=200)
    assert held > 0.935
    assert mean_width < 0.22


def test_half_of_a_repeated_pair_adds_no_evidence():
    games = pairs(["aa"] * 2, digest="same")
    assert score_of("a", games[:3]).pairs == 1
    assert score_of("a", games[:1]).pairs == 0.5


def test_a_map_that_repeats_itself_keeps_its_weight_in_the_score():
    games = pairs(["aa"] * 10, digest="same") + pairs(["bb"] * 10, on="other")
    score = score_of("a", games)
    assert (score.score, score.pairs) == (0.5, 20)


def test_faults_go_to_their_cause_and_crashes_can_be_left_out():
    sloppy = SeatCounts(late=2, illegal=3, faults=4)
    games = [
        *pair(1, "aa", reason=Reason.CRASH),
        game(2, "b", reason=Reason.HANG, seats=(SeatCounts(), sloppy)),
        game(2, "a", ("b", "a"), reason=Reason.LATE, seats=(sloppy, SeatCounts())),
    ]
    summary = summarise(results(games))
    a, b = summary["a"], summary["b"]
    assert (a.faults.hangs, a.faults.crashes, a.faults.late_frames) == (1, 0, 0)
    assert (b.faults.crashes, b.faults.forfeits, b.faults.hangs) == (2, 1, 0)
    assert (b.faults.late_frames, b.faults.illegal_orders, b.faults.fallbacks) == (4, 6, 8)
    assert (a.scores.total.score, a.without_crashes.total.score) == (0.75, 0.5)
    assert (b.scores.total.score, b.without_crashes.total.score) == (0.25, 0)


def test_ratings_recover_the_leads_of_a_gauntlet():
    games = pairs(["aa"] * 300 + ["bb"] * 100) + pairs(["aa"] * 100 + ["cc"] * 300, ("a", "c"))
    summary = summarise(results(games, players="a", against="bc"))
    lead = 400 * math.log10(3)
    assert [each.name for each in summary.standings] == ["c", "a", "b"]
    assert [each.rating.elo for each in summary.standings] == pytest.approx([lead, 0, -lead], abs=1)


def test_repeats_keep_their_weight_in_a_rating():
    games = pairs(["aa"] * 300, digest="same") + pairs(["aa", "bb"] * 150, on="other")
    summary = summarise(results(games, maps=("m", "other")))
    assert 2 * summary["a"].rating.elo == pytest.approx(400 * math.log10(3), abs=1)


@pytest.mark.parametrize("gauntlet", [False, True])
def test_ratings_do_not_shrink_in_a_large_field(gauntlet):
    mean, first, everyone = rating_coverage(
        simulation.independent, ONE_AHEAD, rounds=1, runs=80, gauntlet=gauntlet
    )
    assert mean == pytest.approx(400, abs=40)
    assert min(first, everyone) > 0.93


@pytest.mark.parametrize("model", [simulation.independent, simulation.correlated])
def test_rating_intervals_are_neither_too_narrow_nor_too_wide(model):
    *_, everyone = rating_coverage(model, [100, 50, 0, -50, -100], rounds=4, runs=80)
    assert 0.92 < everyone < 0.99


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.permutations("abcde"), st.integers(0, 2), st.integers(1, 30))))
def test_any_games_give_finite_ratings_within_their_intervals(meetings):
    games = [
        game(number, (one, other, None)[winner], (one, other), digest="same")
        for (one, other, *_), winner, rounds in meetings
        for number in range(1, rounds + 1)
    ]
    ratings = [each.rating for each in summarise(results(games, players="abcde")).standings]
    assert sum(each.elo for each in ratings) == pytest.approx(0, abs=1e-6)
    assert all(each.low is None or each.low < each.elo for each in ratings)
    assert all(each.high is None or each.high > each.elo for each in ratings)


def test_a_player_without_games_leaves_the_others_ratings_alone():
    games = pairs(["aa", "ab", "bb", "aa"])
    summary = summarise(results(games, players="abc"))
    assert summary["a"].rating == summarise(results(games))["a"].rating
    assert (summary["c"].rating.low, summary["c"].rating.high) == (None, None)


def test_a_ratings_interval_is_that_of_its_score():
    rating = summarise(results(pairs(["aa", "bb"] * 200)))["a"].rating
    edge = binomtest(200, 400).proportion_ci().high
    assert 2 * rating.high == pytest.approx(400 * math.log10(edge / (1 - edge)), rel=0.05)


def test_a_clean_sweep_leaves_a_rating_open_at_one_end():
    summary = summarise(results(pairs(["aa"] * 2)))
    assert summary["a"].rating.high is None
    assert summary["b"].rating.low is None
    assert summary["a"].rating.low < 0 < summary["a"].rating.elo
