"""What each intention does, on boards small enough to follow."""

import math
from contextlib import closing

import pytest

from bot.toolkit import Bot
from engine.budget import Deadline
from engine.errors import InputError
from engine.fog import view
from engine.game import Game
from engine.maps import from_drawing
from engine.orders import Action, Direction, Order


def play(drawing, first, frames=1, *, each=lambda me: None, stock=5, fog=False, kind=Bot):
    """`first` is called on frame 0 and `each` on every frame. The enemy stands still."""

    class Script(kind):
        def play(self, me):
            if me.state.time == 0:
                first(me)
            each(me)

    game = Game(from_drawing(drawing, stocks=(stock, 0)))
    with closing(Script()) as bot:
        while game.time < frames and not game.is_over:
            seen = view(game.state(), 0) if fog else game.state()
            orders = bot.act(seen, 0, Deadline(iterations=2))
            assert game.vet(0, orders) == (orders, [])
            game.step(orders, [])
    return game


def commander(drawing):
    found = []
    play(drawing, found.append)
    return found[0]


def board(game):
    return str(game).split("\n", 1)[1]


def types(game):
    return [unit.type for unit in game.state().units_of(0)]


class Charge(Bot):
    def play(self, me):
        me.attack(me.units)


class WithHelper(Bot):
    helpers = ("a1n",)


def test_units_are_listed_by_what_they_can_do():
    me = commander("b k w l r $ W B")
    lists = me.bases, me.barracks, me.workers, me.soldiers, me.piles, me.enemies
    assert [[unit.x for unit in each] for each in lists] == [[0], [1], [2], [3, 4], [5], [6, 7]]


def test_nearest_and_distance_go_round_walls():
    me = commander("W # w . . W\n. # . # # #\n. . . # $ .")
    (worker,), (behind_wall, along_row) = me.workers, me.enemies
    assert (me.distance(worker, behind_wall), me.distance(worker, along_row)) == (6, 3)
    assert me.nearest_enemy(worker) == along_row
    assert me.nearest(me.units, worker) is None
    assert (me.distance(worker, me.piles[0]), me.distance((5, 2), me.piles[0])) == (math.inf, 1)
    assert me.distance(me.piles[0], (99, 1.8)) == 1
    assert me.in_range(worker, (3, 0)) and not me.in_range(worker, along_row)


def test_a_move_holds_until_the_unit_is_there():
    idle = []
    game = play(
        "w # . .\n. # . #\n. . . W",
        lambda me: me.move(me.units, (3, 0)),
        80,
        each=lambda me: idle.append(bool(me.idle(me.units))),
    )
    assert board(game).startswith(". # . w")
    assert idle.index(True) == 70


def test_harvesters_empty_the_piles_and_are_then_idle():
    idle = []
    game = play(
        "$ . . b\n. w w .\n# # # #\n. . . W",
        lambda me: me.harvest(me.units),
        1100,
        each=lambda me: idle.append(len(me.idle(me.workers))),
    )
    assert (game.state().stocks[0], idle[0], idle[-1]) == (25, 0, 2)


def test_harvesters_in_each_others_way_do_not_dance_for_ever():
    def each(me):
        me.harvest(me.workers)
        if me.count("Worker") < 4:
            me.train("Worker")

    drawing = "$ $ . . . .\n. w . . . .\n. . b . . .\n. . . . . .\n. . . . . W"
    game = play(drawing, lambda me: None, 1000, each=each)
    assert sum(pile.resources for pile in game.state().units_of(-1)) < 12


def test_a_named_pile_is_harvested_before_a_nearer_one():
    game = play("$ w b W\n. . . .\n. . . $", lambda me: me.harvest(me.workers, me.piles[1]), 70)
    assert [unit.resources for unit in game.state().units_of(-1)] == [20, 19]


@pytest.mark.parametrize(
    ("target", "end"),
    [
        (lambda me: None, None),
        (lambda me: me.enemies[1], "W . . . l .\n. . . . . ."),
        (lambda me: (0, 1), ". . . . . W\nl . . . . ."),
    ],
)
def test_attacks(target, end):
    game = play("W . l . . W\n. . . . . .", lambda me: me.attack(me.units, target(me)), 100)
    assert board(game) == end if end else game.winner == 0


def test_the_free_stock_and_the_counts_include_what_was_asked_for():
    seen = []

    def first(me):
        seen.extend([me.build("Barracks", (4, 0)), me.stock, me.count("Barracks")])
        seen.extend([me.is_free((4, 0)), me.train("Worker"), me.stock, me.count("Worker")])
        seen.extend([me.train("Worker"), me.can_afford("Worker")])

    def each(me):
        assert (me.stock, me.count("Barracks"), me.count("Worker")) == (0, 1, 2)

    game = play("b w . . . .\n. . . . . b\n# # # # # W", first, 130, each=each, stock=6)
    assert seen == [True, 1, 1, False, True, 0, 2, False, False]
    assert board(game).startswith("b . . w k .")


def test_a_builder_is_not_called_off_by_its_intention_and_returns_to_it():
    game = play(
        "$ . b . . .\n. w . . . .\n. . . . . .\n. . . . . W",
        lambda me: me.build("Barracks"),
        300,
        each=lambda me: me.harvest(me.workers),
    )
    (barracks,) = (unit for unit in game.state().units if unit.type == "Barracks")
    assert max(abs(barracks.x - 2), barracks.y) > 1 and game.state().stocks[0] > 0


@pytest.mark.parametrize("type_on_site", ["Worker", "Light"])
def test_a_unit_that_stands_on_a_site_makes_way(type_on_site):
    def first(me):
        me.build("Barracks", next(unit for unit in me.units if unit.type == type_on_site))

    game = play(". . . . . .\n. w . . l .\n. . . . . .\n. . . . . W", first, 200)
    (barracks,) = (unit for unit in game.state().units if unit.type == "Barracks")
    assert (barracks.x, barracks.y) == {"Worker": (1, 1), "Light": (4, 1)}[type_on_site]


def test_a_plan_that_cannot_be_carried_out_frees_its_stock():
    stocks = []
    play(
        "w b . . W",
        lambda me: me.build("Barracks", (3, 0)),
        200,
        each=lambda me: stocks.append(me.stock),
    )
    assert (stocks[0], stocks[-1]) == (0, 5)
    assert not commander("w # . W").build("Barracks", (2, 0))


def test_stop_drops_intentions_and_plans():
    def first(me):
        me.build("Barracks", (3, 0))
        me.attack(me.units)
        me.stop(me.units)
        assert (me.stock, me.is_free((3, 0)), me.idle(me.units)) == (5, True, me.units)

    assert board(play("w . . . W", first, 20)) == "w . . . W"


def test_an_order_of_ones_own_is_given_only_if_it_is_safe():
    def first(me):
        assert me.give(Order.move(0, Direction.RIGHT))
        unsafe = [Order.move(1, Direction.LEFT), Order.wait(0), Order.wait(2), Order.wait(9)]
        assert not any(map(me.give, [*unsafe, Order.produce(1, Direction.RIGHT, "Tank")]))

    assert board(play("w . w . W", first, 10)) == ". w w . W"


@pytest.mark.parametrize("name", ["worker-rush", "a1n"])
def test_a_delegate_commands_only_its_own_units_and_leaves_the_stock_of_plans(name):
    def first(me):
        me.build("Barracks", (3, 2))
        me.delegate([*me.bases, me.soldiers[0]], name)

    drawing = "b . . w\nl . . .\n. . . .\nl . . .\n. . . B\n# # # #\n. . . B"
    game = play(drawing, first, 140, kind=WithHelper)
    now = game.state().by_id
    assert (now[3].x, now[3].y) == (0, 3) and 4 not in now
    assert types(game) == ["Base", "Worker", "Light", "Light", "Barracks"]


def test_under_fog_attackers_find_an_enemy_that_is_not_in_the_far_corner():
    drawing = "\n".join(["l . . . . . . . W", *[". . . . . . . . ."] * 8])
    assert play(drawing, lambda me: me.attack(me.units), 2000, fog=True).winner == 0


def test_under_fog_a_harvester_returns_to_a_pile_that_it_no_longer_sees():
    drawing = "$ w . . . . . . b\n# # # # # # # # #\n. . . . . . . . W"
    assert play(drawing, lambda me: me.harvest(me.units), 310, fog=True).state().stocks[0] == 7


def test_two_that_keep_stepping_onto_one_cell_come_to_blows():
    game, bots = Game(from_drawing("l . L")), [Charge(), Charge()]
    while game.time < 300 and not game.is_over:
        game.step(*(bot.act(game.state(), seat, Deadline()) for seat, bot in enumerate(bots)))
    assert game.is_over


def test_when_the_time_is_up_a_crowd_is_served_in_turns():
    game, bot, counts = Game(from_drawing("\n".join(["l . . W"] * 64))), Charge(), []
    for _ in range(2):
        orders = bot.act(game.state(), 0, Deadline(at=1e-9))
        counts.append(sum(order.action == Action.MOVE for order in orders))
        game.step(orders, [])
    assert counts == [32, 32]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda me: me.train("worker"), "no unit type is called 'worker'; there are .*Worker"),
        (lambda me: me.build("Light"), "use `train`"),
        (lambda me: me.move(me.enemies, (0, 0)), "not yours"),
        (lambda me: me.attack(me.units, me.units[0]), "no enemy"),
        (lambda me: me.harvest(me.units, me.units[0]), "cannot be harvested"),
        (lambda me: me.delegate(me.units, "a3n"), r"helpers = \['a3n'\]"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(InputError, match=message):
        play("w . W", mistake)
