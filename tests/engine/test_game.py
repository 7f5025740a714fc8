import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.fog import view
from engine.game import Game
from engine.limits import MAX_SIDE, MAX_UNITS
from engine.maps import from_drawing, own_map
from engine.orders import Action, Direction, Order
from engine.outcome import DRAW
from engine.state import Underway
from engine.table import builtin_table

UP, RIGHT, DOWN, LEFT = Direction


def board(game):
    return str(game).split("\n", 1)[1]


def test_two_units_can_kill_each_other():
    game = Game(from_drawing("w W"))
    game.step([Order.attack(0, 1, 0)], [Order.attack(1, 0, 0)])
    game.advance_to(100)
    assert (game.time, game.is_over, game.winner) == (5, True, DRAW)


def test_a_dying_builder_still_finishes():
    game = Game(from_drawing(". w W"))
    game.issue([Order.produce(0, LEFT, "Barracks")])
    game.advance_to(95)
    game.issue([Order.attack(1, 1, 0)])
    game.advance_to(100)
    assert board(game) == "k . W"


def test_a_death_drops_the_order_and_its_claims():
    game = Game(from_drawing("w . w W"))
    game.step([Order.produce(1, LEFT, "Barracks")], [Order.attack(2, 2, 0)])
    assert game.vet(0, [Order.produce(0, RIGHT, "Barracks")])[0] == []
    game.advance_to(5)
    assert game.vet(0, [Order.produce(0, RIGHT, "Barracks")])[1] == []


@pytest.mark.parametrize(
    ("strategy", "boards"), [(1, {"w . W"}), (2, {". w W", "w W ."}), (3, {". w W"})]
)
def test_clash_strategies(strategy, boards):
    seen = set()
    for seed in range(12):
        game = Game(from_drawing("w . W", builtin_table(2, strategy)), seed)
        game.step([Order.move(0, RIGHT)], [Order.move(1, LEFT)])
        game.advance_to(10)
        seen.add(board(game))
    assert seen == boards


def test_random_damage_covers_its_range_and_follows_the_seed():
    def damage(seed):
        game = Game(from_drawing("l B", builtin_table(3)), seed)
        game.issue([Order.attack(0, 1, 0)])
        game.advance_to(5)
        return 10 - game.state().by_id[1].hp

    rolls = [damage(seed) for seed in range(30)]
    assert set(rolls) == {1, 2, 3}
    assert rolls == [damage(seed) for seed in range(30)]


def test_three_orders_can_overspend_and_the_last_makes_nothing():
    game = Game(from_drawing("b b b W\n. . . .", stocks=(2, 0)))
    game.issue([Order.produce(base, DOWN, "Worker") for base in range(3)])
    game.advance_to(50)
    assert board(game) == "b b b W\nw w . ."
    assert game.state().stocks == (0, 0)


def test_vet_says_why():
    state = from_drawing("b . w W $\n. . w . .", stocks=(5, 0))
    game = Game(replace(state, underway=(Underway(Order.wait(4, 9), 0),)))
    good = Order.produce(1, LEFT, "Barracks")
    bad = {
        Order.wait(9): "does not exist",
        Order.wait(3): "no player",
        Order.wait(2): "enemy",
        Order.wait(4): "already has an order",
        Order.produce(0, DOWN, "worker"): "no type",
    }
    accepted, rejected = game.vet(0, [good, *bad])
    assert accepted == [good]
    assert all(bad[order] in reason for order, reason in rejected)
    assert len(rejected) == len(bad)
    for order, why in [
        (Order.produce(0, RIGHT, "Worker"), "claimed"),
        (Order.produce(0, DOWN, "Worker"), "costs more"),
    ]:
        assert why in game.vet(0, [good, order])[1][0].reason


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (Order.move(0, DOWN), "Base cannot move"),
        (Order.attack(0, 1, 0), "Base cannot attack"),
        (Order.harvest(0, DOWN), "Base cannot harvest"),
        (Order.produce(0, DOWN, "Light"), "Base cannot produce Light"),
        (Order.produce(1, DOWN, "Base"), "it costs more than the stock"),
        (Order.produce(1, LEFT, "Barracks"), "the cell is taken"),
        (Order.move(1, LEFT), "the cell is taken"),
        (Order.move(1, RIGHT), "the cell is a wall"),
        (Order.move(1, UP), "the cell is off the map"),
        (Order.move(1, 4), "the direction is not 0, 1, 2 or 3"),
        (Order.attack(1, 3, 0), "the cell is out of range"),
        (Order.attack(1, 0, 0), "no enemy is on the cell"),
        (Order.harvest(1, DOWN), "no pile is on the cell"),
        (Order.return_load(1, LEFT), "the unit has no load"),
        (Order.harvest(3, RIGHT), "the unit already has a load"),
        (Order.return_load(3, RIGHT), "no base of the player's is on the cell"),
    ],
)
def test_an_illegal_order_is_told_why(order, reason):
    state = from_drawing("b w # W\n. . w $")
    units = [unit._replace(resources=1) if unit.id == 3 else unit for unit in state.units]
    assert Game(replace(state, units=units)).vet(0, [order]) == ([], [(order, reason)])


def test_the_next_decision_is_at_least_a_frame_on_and_within_the_limit():
    game = Game(from_drawing("w . . W"))
    game.advance_to_decision()
    assert game.time == 1
    game.issue([Order.wait(0, 70), Order.wait(1, 90)])
    times = []
    for latest in (40, 40, 500):
        game.advance_to_decision(latest)
        times.append(game.time)
    assert times == [40, 40, 71]


def random_game(seed, between_calls=lambda: None):
    rng, game = random.Random(seed), Game(own_map("skirmish10x10", builtin_table(3, 2)), seed)
    for _ in range(60):
        idle = [unit for player in (0, 1) for unit in game.state().idle_units(player)]
        game.issue([rng.choice(game.legal_orders(unit.id)) for unit in idle])
        between_calls()
        game = game.clone()
        game.advance_to_decision()
    return game


def test_games_on_one_map_do_not_disturb_each_other_in_turn_or_on_threads():
    alone = [random_game(seed).state() for seed in range(4)]
    assert len(set(alone)) == 4
    assert random_game(0, random_game(1).advance).state() == alone[0]
    with ThreadPoolExecutor(4) as threads:
        assert [game.state() for game in threads.map(random_game, range(4))] == alone


def test_a_game_can_be_pickled():
    game = random_game(0)
    twin = pickle.loads(pickle.dumps(game))
    game.advance_to(1000)
    twin.advance_to(1000)
    assert game.state() == twin.state()


def test_an_order_for_no_unit_never_reaches_a_kernel():
    with pytest.raises(InputError, match=r"unit 7.*does not exist"):
        Game(from_drawing("w W")).issue([Order.move(7, UP)])


def test_a_unit_that_stood_on_a_wall_leaves_the_wall_behind():
    game = Game(replace(from_drawing("w . . W"), terrain="1000"))
    game.issue([Order.move(0, RIGHT)])
    game.advance_to(10)
    moves = [order for order in game.legal_orders(0) if order.action == Action.MOVE]
    assert moves == [Order.move(0, RIGHT)]


def test_the_largest_state_works_and_production_stops_at_the_limit():
    rows = ["b" * MAX_SIDE] * (MAX_UNITS // MAX_SIDE - 1) + ["b" * (MAX_SIDE - 1) + "."]
    rows += ["." * MAX_SIDE] * (MAX_SIDE - len(rows) - 1) + ["." * (MAX_SIDE - 1) + "W"]
    game = Game(from_drawing("\n".join(rows)))
    game.step([Order.produce(MAX_UNITS - 2, DOWN, "Worker")], [Order.move(MAX_UNITS - 1, UP)])
    game.advance_to(50)
    assert len(game.state().units) == MAX_UNITS
    assert game.state().units[-1].y == MAX_SIDE - 2


def test_fog_hides_distant_enemies_piles_and_their_orders():
    state = from_drawing("w . . W $ W")
    state = replace(state, underway=(Underway(Order.wait(1, 9), 0), Underway(Order.wait(3, 9), 0)))
    seen = view(state, 0)
    assert [unit.id for unit in seen.units] == [0, 1]
    assert seen.underway == state.underway[:1]
    assert [unit.id for unit in view(state, 1).units] == [0, 1, 2, 3]
