from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.fog import view
from engine.game import Game
from engine.limits import MAX_SIDE, MAX_UNITS
from engine.maps import from_drawing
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
        (Order.move(0, DOWN), "not legal"),
    ]:
        assert why in game.vet(0, [good, order])[1][0].reason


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
