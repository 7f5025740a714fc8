import pytest

from bot.scripts.agent import state_after
from bot.scripts.catalog import Script
from bot.toolkit import Simulation
from engine.errors import InputError
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

DUEL = own_map("duel8x8", builtin_table())


def test_playouts_differ_follow_the_seed_and_leave_the_game_alone():
    game = Simulation(DUEL, seed=1)
    values = game.playouts(0, 50).tolist()
    assert values == Simulation(DUEL, seed=1).playouts(0, 50).tolist()
    assert values != Simulation(DUEL, seed=2).playouts(0, 50).tolist()
    assert values != game.clone().playouts(0, 50).tolist()
    assert len(set(values)) > 3
    game.advance()
    assert (game.time, game.state().units, game.state().underway) == (1, DUEL.units, ())


@pytest.mark.parametrize("player", [0, 1])
def test_a_playout_by_scripts_is_the_game_that_they_play(player):
    scripts = Script.WORKER_RUSH, Script.RANGED_RUSH
    end = Simulation(state_after(scripts, DUEL, 200, seed=0))
    (value,) = Simulation(DUEL).playouts(
        player, 1, frames=200, script=scripts[player], enemy_script=scripts[1 - player]
    )
    assert value == end.value(player) != 0


@pytest.mark.parametrize(
    ("drawing", "value"), [("w .", 1), (". W", -1), ("$ .", 0), ("w W", 0), ("h W", 0.5)]
)
def test_the_value_is_the_lead_in_material(drawing, value):
    game = Simulation(from_drawing(drawing, stocks=(0, 0)))
    assert (game.value(0), game.value(1)) == (value, -value)


def test_random_orders_vary_and_are_those_of_the_units_that_live_now():
    game = Simulation(from_drawing("w L . .\n. . . w"))
    game.issue(game.script_orders(1, "nokav"))
    game.advance_to(6)
    drawn = {tuple(game.random_orders(0)) for _ in range(40)}
    assert len(drawn) > 3 and {order.unit_id for (order,) in drawn} == {2}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"player": 2}, "0 or 1"),
        ({"count": -1}, "-1 playouts"),
        ({"frames": -5}, "-5 frames"),
        ({"script": "a3n"}, "no script is called 'a3n'; there are worker-rush"),
    ],
)
def test_a_mistake_never_reaches_a_kernel(arguments, message):
    with pytest.raises(InputError, match=message):
        Simulation(DUEL).playouts(**{"player": 0, "count": 1} | arguments)


def test_the_learnt_value_knows_that_a_base_alone_cannot_win():
    game = Simulation(from_drawing("b . . . . . L L", stocks=(0, 0)))
    assert game.value(0) > 0
    assert game.win_chance(0) == pytest.approx(1 - game.win_chance(1))
    assert game.win_chance(0) < 0.3
    assert game.playouts(0, 3, frames=5, learnt=True).max() < -0.4
