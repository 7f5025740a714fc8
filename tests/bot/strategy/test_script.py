"""The family's script alone, with no search on top."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.scripts.roles import (
    RANGED,
)
from bot.strategy.strategies import ARCHETYPES
from engine.budget import Deadline
from engine.game import Game
from engine.generator import generate_map
from engine.maps import from_drawing, own_map
from engine.orders import OFFSETS, Action, Direction, Order
from engine.state import Underway
from engine.table import Table, builtin_table

UP, RIGHT, DOWN, LEFT = Direction
AT_ONCE = Deadline(iterations=1)


def script(*settings, **fields):
    strategy = ", ".join(f"{name}={value}" for name, value in fields.items())
    overrides = [
        *settings,
        "strategy.enabled=false",
        "fight.max_unrestricted=0",
        f"portfolio=[{{{strategy}}}]",
    ]
    return load_agent("a3n", overrides).build(0)


def play(agent, start, frames, enemy=None):
    """Only frames with an idle unit are shown to an agent. Every order must be legal."""
    game = Game(start)
    while game.time < frames and not game.is_over:
        state, replies = game.state(), []
        for seat, each in enumerate((agent, enemy)):
            orders = each.act(state, seat, AT_ONCE) if each and state.idle_units(seat) else []
            assert game.vet(seat, orders)[1] == []
            replies.append(orders)
        game.step(*replies)
    return game


def types_of(game):
    return Counter(unit.type for unit in game.state().units_of(0))


def test_the_strategy_decides_what_is_built():
    agent = script(harvesters=3, opener=RANGED, attack_size=12, all_in=0, militia_stance=0)
    made = types_of(play(agent, own_map("plains16x16", builtin_table()), 450))
    assert made.pop("Ranged") >= 1
    assert made == {"Base": 1, "Barracks": 1, "Worker": 3}


def test_bases_close_together_share_their_harvesters():
    rows = ["$ $ . . .", "$ w . b .", ". . . . .", ". b . . .", "# # # # #", "B . . . ."]
    game = play(script(barracks=0), from_drawing("\n".join(rows)), 500)
    assert types_of(game)["Worker"] == 4


@pytest.mark.parametrize(
    ("army", "stock", "trained"),
    [(". l", 2, ["Ranged"]), (". l", 3, ["Worker", "Ranged"]), ("l l", 2, ["Worker"])],
)
def test_the_first_soldiers_come_before_a_further_harvester(army, stock, trained):
    rows = [f"$ w b . . k . {army}" + " ." * 9 + " B", ". " * 19]
    state = from_drawing("\n".join(rows), stocks=(stock, 0))
    orders = script(harvesters=3, opener=RANGED).act(state, 0, AT_ONCE)
    assert [order.product for order in orders if order.action == Action.PRODUCE] == trained


def trained_in(rows, stock, **fields):
    orders = script(**fields).act(from_drawing("\n".join(rows), stocks=(stock, 0)), 0, AT_ONCE)
    return [order.product for order in orders if order.action == Action.PRODUCE]


@pytest.mark.parametrize(("far_away", "trained"), [("w .", ["Worker"]), ("w w", [])])
def test_workers_that_are_far_away_are_not_replaced_without_end(far_away, trained):
    rows = ["$ w b" + " ." * 20 + f" {far_away}" + " ." * 9 + " B", ". " * 35]
    assert trained_in(rows, 3, harvesters=3, barracks=0) == trained


def test_a_front_gets_its_first_harvester_however_many_workers_the_other_has():
    rows = ["$ . b . . . . . . . . . . . B", "# " * 15, "w w w w . . . . . . . . . . B"]
    assert trained_in(rows, 3, barracks=0) == ["Worker"]


def test_a_base_wants_one_harvester_for_a_far_pile_that_another_base_is_near():
    rows = ["$ . b" + " ." * 20 + " b" + " ." * 9 + " B", ". " * 34]
    game = play(script(barracks=0), from_drawing("\n".join(rows), stocks=(15, 0)), 210)
    assert types_of(game)["Worker"] == 3


@pytest.mark.parametrize(
    ("barracks", "wanted", "stock", "builds"),
    [("k", 1, 14, False), ("k", 1, 24, True), ("k", 0, 24, True), (".", 0, 24, False)],
)
def test_a_large_stock_buys_further_barracks(barracks, wanted, stock, builds):
    rows = [f"$ w b . {barracks}" + " ." * 30 + " B", *[". " * 36] * 3]
    start = from_drawing("\n".join(rows), stocks=(stock, 0))
    game = play(script(barracks=wanted, harvesters=1), start, 260)
    assert types_of(game)["Barracks"] == (barracks == "k") + builds


def test_half_of_a_crushing_army_leaves_a_worker_to_the_others():
    far = " ." * 12
    rows = [f"B{far} h . . . . . . .", *[f".{far} h . . . . . . ."] * 2, f".{far} h . . . . . . W"]
    state = from_drawing("\n".join(rows))
    army = play(script(), state, 60).state().units_of(0)
    assert sorted(unit.x > 13 for unit in army) == [False, False, True, True]


def test_harvesters_do_not_jam_a_won_game_to_its_end():
    rows = [
        ". w w w $ . . . .",
        "r b . w w . . . .",
        ". w w r $ . . . .",
        ". l k r $ . . . .",
        ". . . r $ . . K .",
        ". . . r $ . . . .",
        ". . . . $ . . B .",
        ". . . . $ . . . .",
    ]
    start = replace(from_drawing("\n".join(rows), stocks=(0, 0)), time=1800)
    assert play(script(harvesters=6, barracks=0), start, 3000).winner == 0


def test_a_walker_waits_for_a_cell_that_is_being_left_but_goes_round_a_unit_that_stands():
    state = from_drawing(". . . . . . . . . . .\nl h . . . . . . . . B")
    leaving = replace(state, time=7, underway=(Underway(Order.move(1, RIGHT), 0),))
    frames_left = state.table["Heavy"].move_time - leaving.time
    assert script().act(leaving, 0, AT_ONCE) == [Order.wait(0, frames_left)]
    busy = replace(leaving, underway=(Underway(Order.wait(1, 50), 0),))
    assert script().act(busy, 0, AT_ONCE) == [Order.move(0, UP)]


@pytest.mark.parametrize(
    ("drawing", "direction"), [("l . . .\n. . . B", RIGHT), ("l .\n. .\n. .\n. B", DOWN)]
)
def test_a_walker_shortens_the_longer_axis_first(drawing, direction):
    assert script().act(from_drawing(drawing), 0, AT_ONCE) == [Order.move(0, direction)]


def test_a_hit_that_would_miss_is_not_struck():
    state = from_drawing("h W .")
    escaping = replace(state, time=5, underway=(Underway(Order.move(1, RIGHT), 0),))
    caught = replace(escaping, time=4)
    assert script(caution=0).act(caught, 0, AT_ONCE) == [Order.attack(0, 1, 0)]
    assert script(caution=0).act(escaping, 0, AT_ONCE)[0].action != Action.ATTACK


def test_a_lower_caution_always_favours_the_intent_more():
    def bonus(caution):
        agent = script(caution=caution)
        agent.act(from_drawing("l . . . H"), 0, AT_ONCE)
        return agent._layers._simulators[0].workspace.choice.candidates[0].value

    assert bonus(1) > bonus(5) > bonus(10) > bonus(100)


def test_no_two_units_kill_the_same_enemy():
    orders = script(caution=0).act(from_drawing("r . W\nr . W"), 0, AT_ONCE)
    assert {(order.x, order.y) for order in orders} == {(2, 0), (2, 1)}


def test_ranged_units_kite_what_would_beat_them_incumbent():
    empty = ". " * 14 + "\n"
    field = from_drawing(
        empty * 5
        + "r . . . . . . . . . . . . H\n".replace("r . .", ". . r")
        + ". . r "
        + ". " * 11
        + "\n"
        + empty * 5
    )

    def winner(caution):
        return play(script(caution=caution), field, 600, load_agent("heavy-rush").build(0)).winner

    assert (winner(0), winner(100)) == (1, 0)


@pytest.mark.parametrize("digs", [0, 1])
def test_a_wall_of_piles_is_dug_through_if_the_strategy_says_so(digs):
    start = from_drawing("$ b . . . $ . B\n. w . . . $ . .\n. . . . . $ . .", stocks=(0, 0))
    units = tuple(
        unit._replace(resources=min(unit.resources, 3) if unit.x else 200) for unit in start.units
    )
    game = play(script(barracks=0, harvesters=1, digs=digs), replace(start, units=units), 300)
    assert sum(unit.x == 5 and unit.type == "Resource" for unit in game.state().units) == 3 - digs


@pytest.mark.parametrize(("muster_radius", "action"), [(0, Action.WAIT), (7, Action.PRODUCE)])
def test_a_base_short_of_harvesters_spends_its_savings_against_a_rush(muster_radius, action):
    state = from_drawing("$ w b . . . . W W W\n. . . . . . . . . .", stocks=(4, 0))
    agent = script(harvesters=4, workers_before_barracks=1, muster_radius=muster_radius)
    assert agent.act(state, 0, AT_ONCE)[-1].action == action


@pytest.mark.parametrize(("frame_limit", "action"), [(4000, Action.WAIT), (1000, Action.MOVE)])
def test_a_waiting_army_sets_out_when_time_runs_short(frame_limit, action):
    state = replace(from_drawing("$ b . . . l" + " ." * 12 + " H B"), time=900)
    agent = script(f"frame_limit={frame_limit}", attack_size=12)
    assert agent.act(state, 0, AT_ONCE)[-1].action == action


@pytest.mark.parametrize(("neighbour", "expands"), [(".", True), ("K", False)])
def test_a_base_is_built_by_distant_piles_unless_the_enemy_is_as_near(neighbour, expands):
    rows = ["b w" + " ." * 17 + " $", ". " * 19 + "$", ". " * 19 + neighbour, "# " * 20]
    start = from_drawing("\n".join([*rows, "B" + " ." * 19]), stocks=(14, 0))
    game = play(script(barracks=0, expansion=1, militia_stance=0, all_in=0), start, 500)
    bases = [unit for unit in game.state().units_of(0) if unit.type == "Base"]
    assert any(base.x >= 16 for base in bases) is expands


@pytest.mark.parametrize(("local_odds", "action"), [(0, Action.MOVE), (95, Action.WAIT)])
def test_a_lone_attacker_waits_for_support(local_odds, action):
    state = from_drawing("b . . . . . . . . . . . l . . . . H H $")
    orders = script(local_odds=local_odds, caution=0).act(state, 0, AT_ONCE)
    assert orders[-1].action == action


def test_an_attacker_that_lacks_support_may_fall_back():
    state = from_drawing("b . . . . . . . . . . . l . . . . H H $")
    assert script(local_odds=95, falls_back=1, caution=0).act(state, 0, AT_ONCE)[-1] == Order.move(
        1, LEFT
    )


def soldiers_after(frames, rows, **fields):
    """Their cells, oldest first."""
    game = play(script(caution=0, all_in=0, **fields), from_drawing("\n".join(rows)), frames)
    return [(unit.x, unit.y) for unit in game.state().units_of(0) if unit.type == "Light"]


def test_raiders_go_for_workers_while_guards_stay_and_the_rest_attack():
    empty = ". " * 25
    rows = [
        "l l l" + " ." * 17 + " H H H H K",
        "b" + " ." * 24,
        *[empty] * 7,
        ". " * 20 + "W . . . $",
    ]
    raider, attacker, guard = soldiers_after(170, rows, raiders=1, guards=1)
    assert raider[1] > 2 and raider[0] + raider[1] > 15
    assert attacker[1] < 2 and attacker[0] > 15
    assert guard[0] < 7


def test_each_front_decides_for_itself_whether_to_attack():
    gap = " ." * 16
    rows = [f"b . l l{gap} W B", ". " * 21 + "$", "# " * 22, f"b . . l{gap} H H", ". " * 21 + "B"]
    *strong, weak = soldiers_after(100, rows, attack_odds=110, barracks=0)
    assert min(strong)[0] > 10 > weak[0]


@pytest.mark.parametrize(
    ("buildings", "stock"),
    [("b k k", 1), ("b k .", 1), ("b . .", 1), ("b . .", 6), ("b k .", 2), ("k . .", 2)],
)
def test_the_last_stock_is_spent_to_finish_an_enemy_without_units(buildings, stock):
    start = from_drawing(f"{buildings} . . . B\n. . . . . . .", stocks=(stock, 0))
    for plan in ARCHETYPES[::3]:
        assert play(script(**dict(plan[0].fixed)), start, 2500).winner == 0


def test_a_lost_base_is_rebuilt():
    start = from_drawing("$ . . w .\n. . . . .\n# # # # #\nB . . . .", stocks=(10, 0))
    assert types_of(play(script(), start, 300))["Base"] == 1


@pytest.mark.parametrize("seed", range(6))
def test_any_strategy_stays_legal_under_any_rules(seed):
    start = generate_map(9, 8, seed, builtin_table(1 + seed % 3, 1 + seed // 2))
    own, enemy = (
        script(**dict(ARCHETYPES[number][0].fixed)) for number in (seed + 3, 2 * seed + 1)
    )
    assert play(own, start, 500, enemy).time > 100


def test_renamed_types_are_played_by_their_numbers():
    start = own_map("duel8x8", builtin_table())
    types = tuple(
        replace(each, name=each.name[::-1], produces=tuple(name[::-1] for name in each.produces))
        for each in reversed(start.table.types)
    )
    units = tuple(unit._replace(type=unit.type[::-1]) for unit in start.units)
    renamed = replace(start, table=Table(types), units=units)
    assert play(script(), renamed, 900).time == play(script(), start, 900).time < 900


@pytest.mark.parametrize("seed", range(5))
def test_a_soldier_heads_for_the_nearest_of_a_crowd(seed):
    """More enemies than one vector of the roster holds."""
    rng, board = random.Random(seed), [["."] * 41 for _ in range(41)]
    far = [(x, y) for x in range(41) for y in range(41) if abs(x - 20) + abs(y - 20) > 15]
    direction = rng.choice(list(Direction))
    dx, dy = OFFSETS[direction]
    for x, y in [*rng.sample(far, 100), (20 + 12 * dx, 20 + 12 * dy)]:
        board[y][x] = "K"
    board[20][20] = "l"
    (order,) = script().act(from_drawing("\n".join(map("".join, board))), 0, AT_ONCE)
    assert order == Order.move(order.unit_id, direction)
