import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.search.tree import ROOT
from engine.budget import Deadline, batches
from engine.game import Game
from engine.maps import from_drawing, own_map
from engine.orders import Action, Direction, Order
from engine.state import Underway
from engine.table import builtin_table

UP, RIGHT, DOWN, LEFT = Direction
MIDGAME = """
    $ w . . . . . .
    . b . k . . . .
    . . w . . . . .
    . . . l . . . .
    . r . . . . R .
    . . . . . H . .
    . . . . K . B .
    . . . . . . W $
"""
PRINT_SIGNATURES = f"""
from bot.agents import load_agent
from bot.bench.measure import signature
from engine.maps import from_drawing
recipe = load_agent("a2n", ["unrestricted=1", "playout_frames=25"])
print(signature(recipe, from_drawing({MIDGAME!r}), iterations=40))
"""


def searched(preset, state, *overrides, iterations=200, seed=0, player=0):
    searcher = load_agent(preset, overrides).values.searcher(state, seed)
    return searcher, searcher.decide(state, player, Deadline(iterations=iterations))


def root_arms(preset, *overrides):
    worker = searched(preset, from_drawing(MIDGAME), "authors_rushes=false", *overrides)[0].workers[
        0
    ]
    tree, root = worker.search.tree, worker.search.tree.nodes[ROOT]
    arms = []
    for bandit in tree.bandits[root.first_bandit :][: root.bandit_count]:
        own = tree.arms[bandit.first_arm :][: bandit.arm_count]
        arms += worker.compiled.unpack_all((int(arm.slot), int(arm.order)) for arm in own)
    return sorted(arms, key=repr)


def proposals(unit, scripts):
    """What each script tells the unit when it is the only idle one."""
    state = from_drawing(MIDGAME)
    others = (Underway(Order.wait(each.id, 9), 0) for each in state.units_of(0) if each != unit)
    alone = replace(state, underway=tuple(others))
    agents = (load_agent("random", [f"script={name}"]).build(0) for name in scripts)
    return {agent.act(alone, 0, Deadline(iterations=1))[0] for agent in agents}


def test_no_unrestricted_unit_gives_the_arms_of_a1n():
    rushes = ["light-rush", "heavy-rush", "ranged-rush"]
    expected = [
        order for unit in from_drawing(MIDGAME).units_of(0) for order in proposals(unit, rushes)
    ]
    assert (
        root_arms("a3n-paper", "unrestricted=0") == root_arms("a1n") == sorted(expected, key=repr)
    )


def test_all_units_unrestricted_gives_the_arms_of_naive_mcts():
    game = Game(from_drawing(MIDGAME))
    legal = [order for unit in game.state().units_of(0) for order in game.legal_orders(unit.id)]
    assert root_arms("a3n-paper", "unrestricted=6") == root_arms("naive") == sorted(legal, key=repr)


def test_each_class_of_unit_has_its_own_scripts():
    light = from_drawing(MIDGAME).units[5]
    arms = {
        order for order in root_arms("a1n", "scripts.army=[cluster]") if order.unit_id == light.id
    }
    assert arms == proposals(light, ["cluster"]) != proposals(light, ["light-rush"])


@pytest.mark.parametrize(
    ("selection", "types"),
    [
        ("closest", {"Light", "Barracks"}),
        ("farthest", {"Ranged", "Heavy"}),
        ("least-hp", {"Ranged", "Barracks"}),
        ("most-hp", {"Base", "Heavy"}),
        ("highest-attack-value", {"Ranged", "Heavy"}),
        ("lowest-attack-value", {"Base", "Barracks"}),
    ],
)
def test_each_selection_picks_its_units(selection, types):
    state = from_drawing("r h b k l . . W")
    searcher, _ = searched("a3n-paper", state, f"selection={selection}", "unrestricted=2")
    assert {state.by_id[each].type for each in searcher.thoughts().unrestricted} == types


def test_the_authors_random_pick_is_drawn_anew_and_told_truly():
    state, picks = from_drawing("l . l . l . l . l . . . . W"), set()
    searcher, _ = searched("a3n-paper", state, "selection=random-each-node")
    for _ in range(12):
        searcher.decide(state, 0, Deadline(iterations=20))
        (told,) = searcher.thoughts().unrestricted
        tree = searcher.workers[0].search.tree
        arms = [int(bandit.arm_count) for bandit in tree.bandits[:5]]
        assert [unit.id for unit, count in zip(state.units, arms, strict=False) if count > 1] == [
            told
        ]
        picks.add(told)
    assert len(picks) >= 3


@pytest.mark.parametrize("preset", ["a1n", "a2n"])
def test_the_authors_rushes_keep_one_worker_and_never_send_it_to_fight(preset):
    state = from_drawing("b . w . . . . W")
    _, orders = searched(preset, replace(state, stocks=(4, 0)))
    assert {order.action for order in orders} == {Action.WAIT}


@pytest.mark.parametrize(("player", "site"), [(0, (2, 2)), (1, (4, 4))])
def test_the_authors_barracks_stands_diagonally_before_the_base(player, site):
    state = from_drawing("""
        . . . . . . .
        . b w . . . .
        . . . . . . .
        . . . . . . .
        . . . . . . .
        . . . . W B .
        . . . . . . .
    """)
    _, orders = searched("a1n", replace(state, stocks=(5, 5)), player=player)
    (build,) = (order for order in orders if order.product == "Barracks")
    worker = state.by_id[build.unit_id]
    assert build.target(worker.x, worker.y) == site


def test_a_random_pick_is_kept_until_it_dies():
    state, picks = from_drawing("l l l l l l . . . . W"), set()
    for seed in range(6):
        searcher, _ = searched("a3n-paper", state, "selection=random", seed=seed)
        (first,) = searcher.thoughts().unrestricted
        searcher.decide(state, 0, Deadline(iterations=5))
        assert searcher.thoughts().unrestricted == (first,)
        bereft = replace(state, units=tuple(unit for unit in state.units if unit.id != first))
        searcher.decide(bereft, 0, Deadline(iterations=5))
        assert len(searcher.thoughts().unrestricted) == 1
        picks.add(first)
    assert len(picks) > 1


def test_a_busy_unit_takes_the_place_unless_only_ready_ones_count():
    state = replace(from_drawing("l . l . W"), underway=(Underway(Order.wait(1, 9), 0),))
    assert searched("a3n-paper", state)[0].thoughts().unrestricted == (1,)
    assert searched("a3n-paper", state, "ready_only=true")[0].thoughts().unrestricted == (0,)


@pytest.mark.parametrize("preset", ["naive", "a3n-paper"])
@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize(
    ("drawing", "enemy_order", "answer"),
    [
        # The scripts shoot at the barracks, which is nearer, and are shot.
        ("K # #\n# # #\nr # #\n# # R", None, Order.attack(1, 2, 3)),
        # The heavy is about to step alongside: only a step away saves the worker.
        (". . . . . . . . . . . . w . H", Order.move(1, LEFT), Order.move(0, LEFT)),
    ],
)
def test_a_small_fight_is_solved(preset, player, drawing, enemy_order, answer):
    state = from_drawing(drawing.swapcase() if player else drawing, stocks=(0, 0))
    state = replace(state, underway=(Underway(enemy_order, 0),) if enemy_order else ())
    fair = ["evaluation.whole_health=false", "ready_only=true"]
    assert searched(preset, state, *fair, iterations=3000, player=player)[1] == [answer]


def test_the_two_forms_of_the_evaluation_differ_on_wounded_units():
    state = from_drawing("b # B", stocks=(0, 0))
    state = replace(state, units=(state.units[0]._replace(hp=9), state.units[1]))

    def value(whole):
        return (
            searched("naive", state, f"evaluation.whole_health={whole}", "discount=1")[0]
            .thoughts()
            .value
        )

    assert value("true") == pytest.approx(-1)
    assert value("false") == pytest.approx(2 * 0.9**0.5 / (0.9**0.5 + 1) - 1)


@pytest.mark.parametrize("max_nodes", [2, 50])
def test_a_full_pool_stops_growth_but_not_the_search(max_nodes):
    state = from_drawing(MIDGAME)
    searcher, orders = searched("naive", state, f"max_nodes={max_nodes}", iterations=2000)
    tree = searcher.workers[0].search.tree
    assert (tree.node_count, tree.nodes[ROOT].visits) == (max_nodes, 2000)
    assert Game(state).vet(0, orders) == (orders, [])
    assert len(orders) == len(state.units_of(0))


@pytest.mark.parametrize("iterations", [1, 501])
def test_threads_share_the_iterations_and_repeat_exactly(iterations):
    first, second = (
        searched("a3n-paper", from_drawing(MIDGAME), "threads=2", iterations=iterations)[0]
        for _ in range(2)
    )
    assert first.thoughts() == second.thoughts()
    roots = [worker.search.tree.nodes[ROOT].visits for worker in first.workers]
    assert roots == [iterations - iterations // 2, iterations // 2]


def test_a_deadline_in_the_past_still_gives_legal_orders():
    state = from_drawing(MIDGAME)
    orders = load_agent("a3n-paper").build(0).act(state, 0, Deadline(at=0))
    assert len(Game(state).vet(0, orders)[0]) == len(state.units_of(0))


@pytest.mark.parametrize("each", [1e-6, 1e-4, 3e-3, 0.019])
def test_batches_use_the_time_and_do_not_overrun(monkeypatch, each):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    for count in batches(Deadline(at=0.1)):
        clock[0] += count * each
    assert 0.1 - max(1.5 * each, 0.001) < clock[0] <= 0.1


@pytest.mark.parametrize("preset", ["naive", "a1n", "a2n", "a3n-paper"])
def test_whole_games_stay_legal_with_dice(preset):
    game = Game(own_map("duel8x8", builtin_table(3, 2)))
    agents = [load_agent(preset).build(seat) for seat in (0, 1)]
    while game.time < 500 and not game.is_over:
        replies = [
            agent.act(game.state(), seat, Deadline(iterations=60))
            for seat, agent in enumerate(agents)
        ]
        assert [game.vet(seat, reply)[1] for seat, reply in enumerate(replies)] == [[], []]
        game.step(*replies)


def test_the_signature_is_the_same_compiled_and_interpreted():
    def signatures(disable_jit):
        command = [sys.executable, "-P", "-W", "error::RuntimeWarning", "-c", PRINT_SIGNATURES]
        environment = os.environ | {"NUMBA_DISABLE_JIT": disable_jit}
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout

    assert signatures("0") == signatures("1") != b""
