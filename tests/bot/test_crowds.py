"""No step of an agent is too long to stop. A deadline in the past shows that without a race."""

import random
import time

import numpy as np
import pytest

from bot.agents import load_agent
from bot.strategy.plans import FREE
from bot.strategy.simulator import GameSimulator
from engine.budget import Deadline
from engine.compiler.jit import entry
from engine.fog import visible_cells
from engine.game import Game
from engine.kernels.timer import Timer, count_work, start_timer
from engine.maps import own_map
from engine.state import State, Unit
from engine.table import builtin_table


def crowd(count, side, type_name):
    table = builtin_table()
    cells = random.Random(1).sample(range(side * side), count)
    units = tuple(
        Unit(number, type_name, number % 2, cell % side, cell // side, 0, table[type_name].hp)
        for number, cell in enumerate(cells)
    )
    return State(
        table=table, width=side, height=side, terrain="0" * side**2, stocks=(5, 5), units=units
    )


def passed():
    return Deadline(at=time.perf_counter())


@entry
def polls(timer, work):
    return count_work(timer, work)


def test_kernels_read_the_clock_that_python_reads():
    timer = Timer.new()
    assert not polls(timer, 10**9)
    start_timer(timer, time.perf_counter() + 60)
    assert not polls(timer, 10**9)
    start_timer(timer, time.perf_counter())
    assert [polls(timer, work) for work in (1, 10**9, 1)] == [False, True, True]


@pytest.mark.parametrize("name", ["a3n", "htn", "htn-paper", "a3n-paper", "naive", "worker-rush"])
@pytest.mark.parametrize("size", [(800, 64, "Worker"), (2000, 256, "Light")])
def test_out_of_time_a_crowd_gets_a_few_legal_orders(name, size):
    state, agent = crowd(*size), load_agent(name).build(0)
    orders = agent.act(state, 0, passed())
    assert 16 <= len(orders) <= 120
    assert Game(state).vet(0, orders)[1] == []
    assert len(agent.act(crowd(200, size[1], size[2]), 0, Deadline(iterations=1))) == 100


@pytest.mark.parametrize("name", ["a3n", "a3n-paper", "light-rush"])
def test_out_of_time_an_ordinary_turn_is_still_whole(name):
    state = crowd(80, 24, "Worker")
    assert len(load_agent(name).build(0).act(state, 0, passed())) == 40


def test_slow_frames_do_not_switch_the_search_off(monkeypatch):
    state, agent = own_map("meadow12x12", builtin_table()), load_agent("a3n").build(0)
    real_clock, jumps = time.perf_counter, iter(range(0, 10**9, 1000))
    with monkeypatch.context() as patch:
        patch.setattr(time, "perf_counter", lambda: real_clock() + next(jumps))
        for _ in range(40):
            agent.act(state, 0, Deadline(at=time.perf_counter() + 10_000, iterations=5))
    agent.act(state, 0, Deadline(at=time.perf_counter() + 10, iterations=5))
    assert agent.thoughts().iterations == 5


@pytest.mark.parametrize("type_name", ["Worker", "Light", "Base"])
@pytest.mark.parametrize("side", [2, 7, 20])
def test_a_player_sees_the_discs_round_its_units(type_name, side):
    state = crowd(side, side, type_name)
    y, x = np.indices((side, side))
    radius = state.table[type_name].sight_radius
    discs = [(x - unit.x) ** 2 + (y - unit.y) ** 2 <= radius**2 for unit in state.units_of(0)]
    assert (visible_cells(state, 0) == np.any(discs, axis=0)).all()


def test_a_simulated_game_ends_at_its_horizon_though_every_slice_runs_out_of_time():
    simulator = GameSimulator(crowd(400, 64, "Worker"), load_agent("a3n").values.weights(), 100)
    simulator.set_plans(0, [FREE], 0.0)
    simulator.start([(0, 0, 0, 1)])
    calls, values = 0, None
    while values is None and calls <= 102:
        start_timer(simulator.timer, time.perf_counter())
        calls, values = calls + 1, simulator.resume(1)[1]
    assert values is not None
    assert calls > 10
