import random
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from bot.agents import load_agent
from bot.bench.duels import _lead_at
from bot.strategy.opponents import ModelSettings, OpponentModel
from bot.strategy.plans import FREE, plan_with
from bot.strategy.race import Race, RaceSettings
from bot.strategy.script.plan import VALUES
from bot.strategy.simulator import GameSimulator, script_plan
from bot.strategy.strategies import ARCHETYPES, DEFAULTS, variation
from engine.budget import Deadline
from engine.errors import InputError
from engine.game import Game
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

NETWORKS = load_agent("a3n").values.weights()
DUEL = own_map("duel8x8", builtin_table())
WORKER_RUSH = plan_with(DEFAULTS | {"barracks": 0, "militia": 40, "harvesters": 1, "caution": 0})
IDLER = plan_with(
    DEFAULTS | {"barracks": 0, "harvesters": 1, "militia_stance": 0, "muster_radius": 0}
)
SEED = 2**45


def test_varied_strategies_keep_to_their_values():
    rng, plan, sizes = random.Random(0), FREE, set()
    for _ in range(300):
        plan = variation([FREE, *ARCHETYPES], plan, rng)
        assert all(value in VALUES[name] for name, value in plan[0].fixed)
        sizes.add(len(plan[0].fixed))
    assert len(sizes) > 10


def test_simulated_games_are_the_same_whole_or_in_slices():
    simulator, games = (
        GameSimulator(DUEL, NETWORKS),
        [(0, 1, 0, SEED), (0, 1, 1, SEED), (1, 0, 0, SEED)],
    )
    simulator.set_plans(0, [WORKER_RUSH, IDLER], 0.1)
    whole = simulator.play(games)
    simulator.start(games)
    while (sliced := simulator.resume(1)[1]) is None:
        simulator.load(replace(DUEL, time=7))
    assert sliced.tolist() == whole.tolist()
    assert (whole > 0.5).tolist() == [True, True, False]


def value_of_a_standoff(horizon, frame_limit):
    """We have the larger stock and spend it, until a stall; walls keep both sides apart."""
    simulator = GameSimulator(
        from_drawing("b . . . # B .\n. . . . # . .", stocks=(30, 0)), NETWORKS, horizon
    )
    simulator.workspace.judge.survey.frame_limit = frame_limit
    simulator.set_plans(0, [IDLER], 0.0)
    simulator.start([(0, 0, 0, SEED)])
    left, (value,) = simulator.resume(100)
    return value, 100 - left


def test_a_lead_counts_for_less_in_a_game_that_stalls_or_runs_out_than_in_an_open_one():
    still_open, slices_to_horizon = value_of_a_standoff(horizon=200, frame_limit=3000)
    run_out, slices_to_limit = value_of_a_standoff(horizon=2000, frame_limit=100)
    stalled, slices_to_stall = value_of_a_standoff(horizon=2000, frame_limit=3000)
    assert 0.5 < run_out == stalled < still_open
    assert (slices_to_limit, slices_to_horizon) == (2, 4)
    assert 4 < slices_to_stall < 40


def run_race(merit, trials, **settings):
    rng, noise = random.Random(0), np.random.default_rng(0)
    propose = partial(variation, ARCHETYPES)
    race, changes = Race(RaceSettings(**settings), [IDLER, *ARCHETYPES], propose, rng), 0
    for _ in range(trials):
        chances = np.array([[merit(dict(plan[0].fixed))] * 2 for plan in race.candidates()])
        changes += race.record(1.0 * (noise.random(chances.shape) < chances)) is not None
    return dict(race.leader[0].fixed), changes


def test_a_race_finds_what_wins_through_the_noise():
    found, _ = run_race(lambda fields: 0.9 if fields.get("rally_distance") == 14 else 0.3, 1000)
    assert found["rally_distance"] == 14


@pytest.mark.parametrize("check", ["confidence", "thoroughness"])
def test_each_check_keeps_a_race_among_equals_from_changing_its_leader_by_luck(check):
    careful, careless = (run_race(lambda _: 0.5, 2000, **each)[1] for each in ({}, {check: 0}))
    assert 1.5 * careful < careless


def test_the_model_comes_to_believe_the_plan_that_predicts_the_orders():
    simulator, game = GameSimulator(DUEL, NETWORKS), Game(DUEL)
    simulator.set_plans(0, [plan_with(DEFAULTS | {"opener": 0}), WORKER_RUSH, IDLER], 0.0)
    model, enemy = (
        OpponentModel(ModelSettings(), simulator, 3, seed=0),
        load_agent("worker-rush").build(0),
    )
    for _ in range(200):
        simulator.load(game.state())
        model.observe(game.state())
        model.apply_plans(1)
        model.expect(game.state(), 1, Deadline(iterations=1))
        game.step([], enemy.act(game.state(), 1, Deadline(iterations=1)))
    assert model.belief().argmax() == 1


def test_the_pregame_drops_a_strategy_that_loses():
    agent = load_agent(
        "a3n", ["portfolio=[{barracks=0, muster_radius=0}, {barracks=0, militia=40}]"]
    ).build(0)
    agent.prepare(DUEL, Deadline(iterations=10_000))
    agent.act(DUEL, 0, Deadline(iterations=1))
    assert "better in simulated games" in agent.thoughts().reason


@pytest.mark.parametrize("seat", [0, 1])
def test_a3n_beats_a_rush_legally_and_repeats_exactly(seat):
    def play():
        game, agents = Game(DUEL), [load_agent("light-rush").build(0)] * 2
        agents[seat] = load_agent("a3n").build(3)
        agents[seat].prepare(DUEL, Deadline(iterations=5000))
        while game.time < 1500 and not game.is_over:
            replies = [
                each.act(game.state(), number, Deadline(iterations=25))
                for number, each in enumerate(agents)
            ]
            assert game.vet(seat, replies[seat])[1] == []
            game.step(*replies)
        return game

    first = play()
    assert first.winner == seat
    assert play().state() == first.state()


def test_a_deadline_in_the_past_still_gives_every_unit_an_order():
    state = own_map("skirmish10x10", builtin_table())
    orders = load_agent("a3n").build(0).act(state, 0, Deadline(at=0))
    assert len(Game(state).vet(0, orders)[0]) == len(state.units_of(0))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("portfolio=[{opener=3}]", "opener must be from 0 to 2"),
        ("portfolio=[{tanks=3}]", "no field 'tanks'"),
        ("portfolio=[]", "portfolio"),
        ("portfolio=[{learnt=2}]", "learnt must be 0 or 1"),
        ("networks.melee=AAAAAAAA", "melee.*not the [0-9]+ weights"),
        ("strategy_network=AAAAAAAA", "strategy_network.*not the [0-9]+ weights"),
        ("fight.max_trials=2", "max_trials must not be below first_trials"),
        ("networks.melee=[[1.0]]", "networks.melee"),
    ],
)
def test_bad_settings_are_refused_by_name(override, message):
    with pytest.raises(InputError, match=message):
        load_agent("a3n", [override])


def test_threads_share_the_iterations_and_agree_on_a_better_strategy():
    portfolio = "portfolio=[{barracks=0, muster_radius=0}, {barracks=0, militia=40}]"
    with closing(load_agent("a3n", [portfolio, "threads=3"]).build(0)) as agent:
        agent.prepare(DUEL, Deadline(iterations=30_000))
        agent.act(DUEL, 0, Deadline(iterations=100))
        assert "better in simulated games" in agent.thoughts().reason
        assert agent.thoughts().iterations == 100


@pytest.mark.parametrize("seat", [0, 1])
def test_a_simulation_counts_what_either_seat_has_just_begun(seat):
    """Both sides decide on the frame of the order, and the stock would pay for three barracks."""
    rows = "$ . . . . # B\n. . w . . # .\nb . . . . # .\n. . w . . # .\n. . . . . # ."
    start = from_drawing(rows.swapcase() if seat else rows, stocks=(15, 15))
    simulator = GameSimulator(start, NETWORKS)
    plans = [script_plan(dict(IDLER[0].fixed), 0)] * 2
    plans[seat] = script_plan(DEFAULTS | {"barracks": 1}, 0)
    _lead_at(simulator.compiled.world, simulator.workspace, *plans, 200)
    assert [unit.type for unit in simulator.compiled.read()[0].units].count("Barracks") == 1
