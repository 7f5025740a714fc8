from collections import Counter
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.scripts.agent import play_scripts, state_after
from bot.scripts.catalog import Script
from bot.scripts.roles import Roles, assign_roles
from engine.budget import Deadline
from engine.game import Game
from engine.generator import generate_map
from engine.maps import from_drawing, own_map
from engine.orders import Action, Direction, Order
from engine.state import Underway
from engine.table import Table, builtin_table

UP, RIGHT, DOWN, LEFT = Direction
AT_ONCE = Deadline(iterations=1)


def script(name, seed=0):
    return load_agent("random", [f"script={name}"]).build(seed)


def orders_of(name, drawing, **options):
    return script(name).act(from_drawing(drawing, **options), 0, AT_ONCE)


def play(names, start, frames):
    game, agents = Game(start), [script(name) for name in names]
    while game.time < frames and not game.is_over:
        replies = [agent.act(game.state(), seat, AT_ONCE) for seat, agent in enumerate(agents)]
        assert [game.vet(seat, reply)[1] for seat, reply in enumerate(replies)] == [[], []]
        game.step(*replies)
    return game


@pytest.mark.parametrize("soldier", ["Light", "Heavy", "Ranged"])
def test_a_rush_builds_one_barracks_and_trains_its_soldier(soldier):
    game = play(
        [f"{soldier.lower()}-rush", "cluster"], own_map("plains16x16", builtin_table()), 380
    )
    made = Counter(unit.type for unit in game.state().units_of(0))
    assert made.pop(soldier) >= 1
    assert made == {"Base": 1, "Barracks": 1, "Worker": 1}


def test_the_worker_rush_harvests_with_one_and_attacks_with_the_rest():
    orders = orders_of("worker-rush", "$ w b .\n# # w .\n# # W .")
    assert orders == [
        Order.harvest(1, LEFT),
        Order.produce(2, RIGHT, "Worker"),
        Order.attack(3, 2, 2),
    ]


def test_a_lone_worker_rebuilds_the_base():
    assert orders_of("light-rush", "w . . . W", stocks=(10, 0)) == [Order.produce(0, RIGHT, "Base")]


def test_a_soldier_walks_round_walls_and_piles():
    game = play(["light-rush", "cluster"], from_drawing("l # . . B\n. # . $ $\n. . . . ."), 200)
    assert game.winner == 0


def test_nokav_does_not_overkill():
    orders = orders_of("nokav", "r . W\nr . W")
    assert {(order.x, order.y) for order in orders} == {(2, 0), (2, 1)}


def test_kiter_backs_off_from_a_neighbour_and_shoots_from_afar():
    assert orders_of("kiter", ". r H") == [Order.move(0, LEFT)]
    assert orders_of("kiter", ". r . H") == [Order.attack(0, 3, 0)]


def test_cluster_gathers():
    assert orders_of("cluster", "l . . . l . W") == [Order.move(0, RIGHT), Order.move(1, LEFT)]


def test_random_draws_have_the_weights_of_the_java_policy():
    state = from_drawing(". . w .\n$ w W .\n. . . .", stocks=(5, 0))
    state = replace(state, underway=(Underway(Order.move(0, LEFT), 0),))
    agent, draws = script("random"), 6000
    seen = Counter(agent.act(state, 0, AT_ONCE)[0] for _ in range(draws))
    # The move and the production upwards clash, and become waits.
    weights = {
        Order.harvest(2, LEFT): 5,
        Order.attack(2, 2, 1): 5,
        Order.move(2, DOWN): 1,
        Order.produce(2, DOWN, "Barracks"): 1,
        Order.wait(2, 10): 3,
    }
    assert seen.keys() == weights.keys()
    assert all(
        seen[order] / draws == pytest.approx(weight / 15, abs=0.02)
        for order, weight in weights.items()
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_compiled_game_is_the_game_played_frame_by_frame(seed):
    names, start = (
        ["worker-rush", "ranged-rush"],
        generate_map(10, 10, seed, builtin_table(1 + seed)),
    )
    game = play(names, start, 900)
    scripts = tuple(map(Script, names))
    result, final = play_scripts(scripts, start, 900, 0), state_after(scripts, start, 900, 0)
    assert (result.winner, result.frames, final) == (game.winner, game.time, game.state())


def test_roles_follow_numbers_not_names():
    table = builtin_table()
    renamed = tuple(
        replace(each, name=each.name[::-1], produces=tuple(name[::-1] for name in each.produces))
        for each in reversed(table.types)
    )
    roles = Roles.new()
    assign_roles(roles, Table(renamed))
    names = [renamed[number].name[::-1] for number in roles.usual.types]
    assert names == ["Light", "Heavy", "Ranged", "Worker", "Barracks", "Base"]
    assert [roles.of_type[number] for number in roles.usual.types] == list(range(6))


def test_random_play_stays_legal():
    game = play(["random", "random"], own_map("duel8x8", builtin_table(3, 2)), 400)
    assert any(each.order.action != Action.WAIT for each in game.state().underway)
