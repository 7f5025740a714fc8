import math
import random

import pytest

from bot.arena.tournament.schedule import Fixture
from bot.arena.tournament.sprt import Sprt, SprtRun, Verdict
from engine.errors import InputError
from tests.bot.arena.tournament.made_up import pair, pairs, results, settings


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def run_on(games, given_up=()):
    run = SprtRun(Sprt(), settings().schedule)
    run.catch_up(results(games).games, given_up)
    return run.report()


def test_pairs_won_or_lost_outright_give_walds_ratio():
    chance = expected_score(50)
    wald = 30 * math.log(chance / 0.5) + 20 * math.log((1 - chance) / 0.5)
    assert Sprt().log_likelihood_ratio({1.0: 30, 0.0: 20}) == pytest.approx(wald, abs=1e-3)


def test_it_stops_at_the_first_crossing():
    report = run_on(pairs(["aa"] * 40 + ["bb"] * 100))
    needed = math.ceil(math.log(19) / math.log(expected_score(50) / 0.5))
    assert (report.verdict, report.pairs) == (Verdict.STRONGER, needed)


@pytest.mark.parametrize("winners", ["bb", "ab", (None, None)])
def test_an_equal_or_weaker_player_fails(winners):
    assert run_on(pairs([winners] * 40)).verdict is Verdict.NOT_STRONGER


def test_repeats_are_no_evidence():
    report = run_on(pairs(["aa"] * 500, digest="same"))
    assert (report.verdict, report.pairs, report.repeats) == (Verdict.ONLY_REPEATS, 1, 20)


def test_it_waits_for_a_slow_game_but_not_for_one_that_was_given_up():
    games = pairs(["aa"] * 40)[1:]
    assert run_on(games).pairs == 0
    assert run_on(games, {Fixture(1, "m", ("a", "b"))}).verdict is Verdict.STRONGER


@pytest.mark.parametrize(("lead", "wrong"), [(0, Verdict.STRONGER), (150, Verdict.NOT_STRONGER)])
def test_wrong_verdicts_are_as_rare_as_promised(lead, wrong):
    dice, chance = random.Random(1), expected_score(lead)
    verdicts = []
    for _ in range(300):
        run, games = SprtRun(Sprt(elo1=150), settings().schedule), {}
        while not run.is_over:
            winners = dice.choices("ab", [chance, 1 - chance], k=2)
            games |= {game.fixture: game for game in pair(len(games) // 2 + 1, winners)}
            run.catch_up(games)
        verdicts.append(run.verdict)
    assert 0 < verdicts.count(wrong) / len(verdicts) < 0.07


@pytest.mark.parametrize("bad", [{"elo0": 50}, {"elo1": math.nan}, {"elo1": 1e9}, {"alpha": 0}])
def test_senseless_bounds_are_refused(bad):
    with pytest.raises(InputError, match="SPRT"):
        Sprt(**bad)
