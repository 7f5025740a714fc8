import random
from dataclasses import replace

import orjson
import pytest
from typer.testing import CliRunner

from bot.agents import load_agent
from bot.cli.main import app
from bot.strategy import bandits
from engine.budget import Deadline
from engine.errors import InputError
from engine.game import Game
from engine.kernels.rng import Rng, seed_rng
from engine.kernels.world import NONE
from engine.maps import from_drawing, own_map
from engine.orders import Order
from engine.state import Underway
from engine.table import builtin_table

SCRIPT_ONLY = "strategy.enabled=false"
BATTLE = from_drawing("l . . . H\nr . . . .\nl . . L .", stocks=(0, 0))


def new_table(mode):
    table = bandits.BanditTable.new()
    table.exploration, table.prior_visits, table.confidence, table.mode = 0.5, 4, 0.7, mode
    return table


@pytest.mark.parametrize("seed", range(5))
def test_a_bandit_overrules_a_wrong_prior_on_noisy_evidence(seed):
    table, rng, noise = new_table(bandits.SAMPLING), Rng.new(), random.Random(seed)
    seed_rng(rng, seed)
    pull, means = table.pulls[0], {0: 0.0, 2: 0.6, 5: -0.5}
    pull.bandit = bandits.find_bandit(table, 7, 0)
    pull.orders[:] = [0 if arm in means else NONE for arm in range(bandits.ARM_COUNT)]
    table.bandits[pull.bandit].priors[0] = 0.3
    assert bandits.choose_arm(table, pull, 0, 0.05, rng) == 0
    for _ in range(300):
        pull.arm = bandits.choose_arm(table, pull, 0, 0.05, rng)
        bandits.update_bandit(table, pull, noise.gauss(means[pull.arm], 0.5))
    table.mode = bandits.DECIDING
    assert bandits.choose_arm(table, pull, 0, 0.05, rng) == 2
    assert bandits.choose_arm(table, pull, 0, 5.0, rng) == 0


def test_only_a_playout_adds_bandits_and_only_a_few():
    table = new_table(bandits.DECIDING)
    assert bandits.find_bandit(table, 1, 5) == NONE
    table.mode = bandits.SAMPLING
    found = [bandits.find_bandit(table, key, 5) for key in range(1, 7)]
    assert [each != NONE for each in found] == [True] * 4 + [False] * 2
    table.mode = bandits.DECIDING
    assert bandits.find_bandit(table, 1, 5) == found[0]
    assert bandits.find_bandit(table, 1, 6) == NONE


def test_what_is_learnt_while_units_are_busy_is_there_when_they_are_not():
    def visits_on_arrival(*overrides):
        waits = tuple(Underway(Order.wait(unit.id, 6), 0) for unit in BATTLE.units)
        game = Game(replace(BATTLE, underway=waits))
        agent = load_agent("a3n", [SCRIPT_ONLY, *overrides]).build(0)
        while not game.state().idle_units(0):
            assert agent.act(game.state(), 0, Deadline(iterations=200)) == []
            game.advance()
        agent.act(game.state(), 0, Deadline(iterations=4))
        return agent.thoughts().alternatives[0].visits

    assert visits_on_arrival("fight.ponder_frames=0") <= 3 < 50 < visits_on_arrival()


def test_alternatives_are_the_orders_played_and_changes_to_one_unit():
    agent = load_agent("a3n", [SCRIPT_ONLY]).build(0)
    orders = agent.act(BATTLE, 0, Deadline(iterations=400))
    played, *others = agent.thoughts().alternatives
    assert list(played.orders) == orders
    assert others
    assert [each.visits for each in others] == sorted((e.visits for e in others), reverse=True)
    for other in others:
        (change,) = set(other.orders) - set(orders)
        assert change.unit_id in agent.thoughts().unrestricted
        assert Game(BATTLE).vet(0, [change])[1] == []


def test_a_frames_search_stops_at_max_trials():
    agent = load_agent("a3n", [SCRIPT_ONLY, "fight.max_trials=2"]).build(0)
    agent.act(BATTLE, 0, Deadline(iterations=1000))
    assert agent.thoughts().iterations == 2 * bandits.ARM_COUNT * 3


def test_nothing_is_searched_out_of_contact():
    agent = load_agent("a3n", [SCRIPT_ONLY]).build(0)
    assert agent.act(own_map("plains16x16", builtin_table()), 0, Deadline(iterations=50))
    assert (agent.thoughts().iterations, agent.thoughts().alternatives) == (0, ())


def duel(*arguments):
    command = ["bench", "--fights", *arguments, "--workers=1", "--json"]
    return orjson.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)


def test_duels_show_who_fights_better_and_favour_no_seat():
    report = duel(f"a3n@{SCRIPT_ONLY}@10it", "random", "--positions=8")
    assert report["positions"] == 8
    assert report["lead"] > 2 * report["error"] > 0
    assert duel("light-rush", "light-rush", "--positions=3")["lead"] == 0


def test_duels_refuse_a_player_that_cannot_start_mid_game():
    with pytest.raises(InputError, match="mid-game"):
        duel("a3n", "cmd:true {port}")
