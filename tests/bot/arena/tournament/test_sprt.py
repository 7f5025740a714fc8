import math

import pytest

from bot.arena.tournament.schedule import ScheduledGame
from bot.arena.tournament.sprt import Sprt, SprtRun, Verdict
from engine.errors import InputError
from tests.bot.arena.tournament import simulation
from tests.bot.arena.tournament.made_up import pair, pairs, results, settings
from tests.bot.arena.tournament.simulation import expected_score, sprt_verdicts


def run_on(games, given_up=(), maps=("m",)):
    run = SprtRun(Sprt(), settings(maps=maps).schedule)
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


def test_deterministic_players_are_given_up_on():
    report = run_on(pairs(["aa"] * 500, digest="same"))
    assert (report.verdict, report.pairs, report.repeats) == (Verdict.ONLY_REPEATS, 1, 100)


def test_deterministic_players_are_told_apart_by_many_maps():
    maps = [f"m{number}" for number in range(30)]
    games = [game for name in maps for game in pair(1, "aa", on=name, digest="same")]
    assert run_on(games, maps=maps).verdict is Verdict.STRONGER


def test_steady_wins_count_as_often_as_varied_losses():
    games = []
    for number in range(1, 300):
        games += pair(number, "aa", digest="same") if number % 8 else pair(number, "bb")
    report = run_on(games)
    assert (report.verdict, report.repeats) == (Verdict.STRONGER, 0)


def test_a_map_that_repeats_itself_keeps_its_weight():
    games = pairs(["aa"] * 200, digest="same") + pairs(["ab", "bb"] * 100, on="other")
    assert run_on(games, maps=("m", "other")).verdict is Verdict.STRONGER


def test_the_first_maps_of_a_round_do_not_decide():
    winners = {f"m{number}": "aa" if number < 25 else "bb" for number in range(80)}
    games = [game for name in winners for game in pair(1, winners[name], on=name)]
    assert run_on(games, maps=winners).verdict is Verdict.NOT_STRONGER


def test_it_waits_for_a_slow_game_but_not_for_one_that_was_given_up():
    games = pairs(["aa"] * 40)[1:]
    assert run_on(games).pairs == 0
    assert run_on(games, {ScheduledGame(1, "m", ("a", "b"))}).verdict is Verdict.STRONGER


@pytest.mark.parametrize("model", simulation.MODELS)
@pytest.mark.parametrize(("lead", "right"), [(0, Verdict.NOT_STRONGER), (150, Verdict.STRONGER)])
def test_wrong_verdicts_are_as_rare_as_promised(model, lead, right):
    shares = sprt_verdicts(model, Sprt(elo1=150), lead, runs=150)
    assert shares[Verdict.ONLY_REPEATS] < 0.2
    assert shares[right] + shares[Verdict.ONLY_REPEATS] > 0.92


@pytest.mark.parametrize("bad", [{"elo0": 50}, {"elo1": math.nan}, {"elo1": 1e9}, {"alpha": 0}])
def test_senseless_bounds_are_refused(bad):
    with pytest.raises(InputError, match="SPRT"):
        Sprt(**bad)
