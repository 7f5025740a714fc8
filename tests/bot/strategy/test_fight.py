import random
from contextlib import closing
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.strategy.script import bandits
from bot.strategy.script.bandits import BanditSettings, BanditTable
from bot.strategy.script.network import FightChoice
from engine.budget import Deadline
from engine.game import Game
from engine.kernels.packing import move
from engine.kernels.rng import Rng, seed_rng
from engine.kernels.world import NONE, UnitRecord
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.state import Underway

SKIRMISH = from_drawing("l . . . H\nr . . . .\nl . . L .", stocks=(0, 0))
CELL = 100
MOVES = [move(CELL + step) for step in (-20, -1, 1, 20)]


def fighter(*overrides, seed=0):
    return load_agent("a3n", ["strategy.enabled=false", *overrides]).build(seed)


def visits_by_unit(thoughts):
    return {
        unit: sum(each.visits for each in thoughts.options if each.order.unit_id == unit)
        for unit in thoughts.unrestricted
    }


class TwoUnits:
    """One of each player, with four moves each. The network prefers the first."""

    def __init__(self, seed, **settings):
        self.table, self.rng, self.choice = BanditTable.new(), Rng.new(), FightChoice.new()
        self.table.settings = BanditSettings.packed(BanditSettings(**settings))
        seed_rng(self.rng, seed)
        self.choice.candidate_count = len(MOVES)
        for index, order in enumerate(MOVES):
            self.choice.candidates[index].order = order
            self.choice.candidates[index].value = -0.2 * (index > 0)

    def pull(self, mode):
        table, moves = self.table, []
        table.mode, table.pull_count, table.new_bandits = mode, 0, (0, 0)
        for player in range(2):
            unit, number = UnitRecord.new(), bandits.find_bandit(table, 1 + player, 0, player)
            unit.cell, unit.owner = CELL, player
            order = bandits.pull_arm(table, number, self.choice, unit, 0.0, self.rng)
            moves.append(MOVES.index(order))
        return moves

    def learn(self, lead_after, playouts):
        for _ in range(playouts):
            lead = lead_after(*self.pull(bandits.SAMPLING))
            for player in range(2):
                bandits.update_bandit(self.table, self.table.pulls[player], lead * (1 - 2 * player))
        return self.pull(bandits.DECIDING)


@pytest.mark.parametrize("seed", range(3))
def test_bandits_shun_a_gain_that_the_enemy_can_refute(seed):
    """Move 1 wins most against the enemy's usual move, but loses to its move 3."""
    noise = random.Random(seed)

    def lead_after(own, enemy):
        lead = {1: -4.0 if enemy == 3 else 3.0, 2: 1.0}.get(own, 0.0)
        return lead + noise.gauss(0, 1)

    assert TwoUnits(seed).learn(lead_after, 600)[0] == 2
    assert TwoUnits(seed, enemy_prior_worth=0).learn(lambda own, _: lead_after(own, 0), 600)[0] == 1


def test_an_order_needs_its_first_trials_to_replace_the_networks():
    def decided(first_trials):
        units = TwoUnits(0, first_trials=first_trials)
        return units.learn(lambda own, _: 5.0 * (own == 2), 200)[0]

    assert (decided(4), decided(500)) == (2, 0)


def test_old_playouts_fade():
    units = TwoUnits(0, max_trials=20)
    assert units.learn(lambda own, _: 1.0 * (own == 1), 1000)[0] == 1
    assert units.learn(lambda own, _: -1.0 * (own == 1), 40)[0] != 1


def test_only_sampling_adds_bandits_and_each_belongs_to_its_frame():
    table = BanditTable.new()
    table.mode = bandits.DECIDING
    assert bandits.find_bandit(table, 7, 5, 0) == NONE
    table.mode = bandits.SAMPLING
    number = bandits.find_bandit(table, 7, 5, 0)
    table.mode = bandits.DECIDING
    assert bandits.find_bandit(table, 7, 5, 0) == number != NONE
    assert bandits.find_bandit(table, 7, 6, 0) == NONE


@pytest.mark.parametrize("seat", [0, 1])
def test_the_search_overrules_a_script_that_walks_to_its_death(seat):
    """The enemy heavy arrives next to the cell ahead just as the worker would."""
    state = from_drawing(["b . w . . H", "B . W . . h"][seat], stocks=(0, 0))
    state = replace(state, underway=(Underway(Order.move(2, Direction.LEFT), 0),))
    reckless = [
        "portfolio=[{caution=0, barracks=0}]",
        "fight.playout_frames=16",
    ]

    def order(*overrides):
        agent = fighter(*reckless, *overrides)
        orders = agent.act(state, seat, Deadline(iterations=500))
        return next(each for each in orders if each.unit_id == 1), agent.thoughts().unrestricted

    charge = Order.move(1, Direction.RIGHT)
    assert order("fight.max_unrestricted=0") == (charge, ())
    assert order()[0] != charge
    assert order()[1] == (1,)


def test_thoughts_have_each_unrestricted_units_legal_options():
    state = SKIRMISH
    agent = fighter()
    orders = agent.act(state, 0, Deadline(iterations=2000))
    thoughts = agent.thoughts()
    assert {option.order.unit_id for option in thoughts.options} == set(thoughts.unrestricted)
    assert len(thoughts.options) > 2 * len(orders)
    for option in thoughts.options:
        assert option.visits > 0
        assert Game(state).vet(0, [option.order])[1] == []


def test_a_base_near_a_fight_weighs_where_to_train():
    state = from_drawing(". . . . . .\n. b . . . W\n. . . . . .", stocks=(1, 0))
    agent = fighter()
    agent.act(state, 0, Deadline(iterations=500))
    trained = {each.order.parameter for each in agent.thoughts().options if each.order.product}
    assert trained == set(Direction)


def test_the_expected_line_begins_with_a_legal_reply_of_the_enemy():
    state = SKIRMISH
    agent = fighter("portfolio=[{caution=0}]")
    agent.act(state, 0, Deadline(iterations=200))
    line = agent.thoughts().expected
    reply = [order for frame, order in line if frame == 0]
    assert {state.by_id[order.unit_id].player for order in reply} == {1}
    assert Game(state).vet(1, reply)[1] == []
    assert {state.by_id[order.unit_id].player for frame, order in line if frame > 0} == {0, 1}


@pytest.mark.parametrize("seat", [0, 1])
def test_the_simulated_enemy_learns_to_take_its_own_gains(seat):
    """With flat priors, only what its bandit learns can make the heavy strike the stuck worker."""
    rows = "H w . b\n. . . b"
    state = from_drawing(rows.swapcase() if seat else rows, stocks=(0, 0))
    state = replace(state, underway=(Underway(Order.wait(1, 6), 0),))
    agent = fighter("portfolio=[{}]", "fight.enemy_prior_worth=0", "ponder_share=1")
    agent.act(state, seat, Deadline(iterations=300))
    table = agent._layers._fights._table
    (bandit,) = [each for each in table.bandits if each.key and each.frame == 0]
    assert bandit.arms["visits"].argmax() == bandits._ATTACK_ARM


def test_a_stand_off_across_a_wall_leaves_the_time_to_the_strategy():
    state = from_drawing("l . # L\n. . # .", stocks=(0, 0))
    agent = fighter()
    agent.act(state, 0, Deadline(iterations=100))
    assert agent.thoughts().iterations == 1


def test_an_idle_unit_comes_before_a_busy_one_that_is_closer():
    state = from_drawing("l . l . L", stocks=(0, 0))
    state = replace(state, underway=(Underway(Order.wait(1, 5), 0),))
    agent = fighter("fight.max_unrestricted=1")
    agent.act(state, 0, Deadline(iterations=20))
    assert agent.thoughts().unrestricted == (0,)


@pytest.mark.parametrize("most", [1, 2, 3])
def test_only_so_many_units_are_unrestricted(most):
    agent = fighter(f"fight.max_unrestricted={most}")
    agent.act(SKIRMISH, 0, Deadline(iterations=40))
    assert len(agent.thoughts().unrestricted) == most


@pytest.mark.parametrize("threads", [1, 3])
def test_every_threads_playouts_count_once(threads):
    with closing(fighter(f"threads={threads}", "fight_share=1")) as agent:
        agent.act(SKIRMISH, 0, Deadline(iterations=90))
        assert set(visits_by_unit(agent.thoughts()).values()) == {90}


def test_playouts_of_busy_frames_serve_the_next_decision():
    """Both units are under way, and next decide on one frame."""
    steps = (Order.move(0, Direction.RIGHT), Order.move(1, Direction.LEFT))
    start = from_drawing("l . . . L\n. . . . .", stocks=(0, 0))
    start = replace(start, underway=tuple(Underway(order, 0) for order in steps))

    def visits(ponder_share):
        agent, game = fighter(f"ponder_share={ponder_share}"), Game(start)
        while not game.state().idle_units(0):
            game.step(agent.act(game.state(), 0, Deadline(iterations=10)), [])
        agent.act(game.state(), 0, Deadline(iterations=1))
        return game.time, visits_by_unit(agent.thoughts())[0]

    assert (visits(0), visits(1)) == ((8, 1), (8, 81))


def test_reading_the_thoughts_changes_neither_them_nor_the_play():
    def play(looks):
        agent, enemy, game = fighter(), load_agent("light-rush").build(0), Game(SKIRMISH)
        while game.time < 30 and not game.is_over:
            state, deadline = game.state(), Deadline(iterations=20)
            game.step(agent.act(state, 0, deadline), enemy.act(state, 1, deadline))
            assert len({agent.thoughts().options for _ in range(looks)}) <= 1
        return game.state()

    assert play(looks=2) == play(looks=0)
