"""The fight policy and the value of a position."""

import random
from dataclasses import replace

import numpy as np
import pytest

from bot.agents import load_agent
from bot.strategy.fight.searcher import FightWorker, Guidance
from bot.strategy.fight.workspace import FightSettings
from bot.strategy.learning import outcomes
from bot.strategy.learning.gradient import Learner, learn_from_game
from bot.strategy.script import policy as net
from bot.strategy.script.trajectory import set_up_log
from bot.strategy.simulator import GameSimulator, plan_of
from bot.strategy.strategies import genes_of
from bot.strategy.value import HIDDEN, win_chance
from engine.budget import Deadline
from engine.compiler.records import as_numpy
from engine.generator import generate_map
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

NETWORKS = load_agent("a3n").values.weights()
PLAN = plan_of(genes_of({}), 0.05)


def outputs_of(weights, seen):
    """The policy in plain NumPy, and in double precision."""
    ends = np.cumsum([net.INPUT_ROWS * net.WIDTH, (net.WIDTH + 1) * net.SECOND_WIDTH])
    inputs, hidden, outputs = np.split(weights, ends)
    inputs, hidden = inputs.reshape(-1, net.WIDTH), hidden.reshape(-1, net.SECOND_WIDTH)
    outputs = outputs.reshape(net.SECOND_WIDTH + 1, -1)
    neighbours = seen["neighbours"][: seen["neighbour_count"]].tolist()
    first = inputs[seen["own"]].sum(0) + inputs[np.array(neighbours)].sum(1).clip(0).sum(0)
    second = first.clip(0) @ hidden[:-1] + hidden[-1]
    return second.clip(0) @ outputs[:-1] + outputs[-1]


def test_the_compiled_gradient_is_that_of_the_loss():
    start = from_drawing("l . . . H\nr . . . .\nw . . L .", stocks=(0, 0))
    simulator, learner = GameSimulator(start, NETWORKS), Learner.new()
    log, world = simulator.workspace.log, simulator.compiled.spare_world()
    set_up_log(log, 20)
    learner.plans[:], learner.learns[:], learner.entropy_weight = PLAN, 1, 0.1
    simulator.workspace.seed = 2**45
    learn_from_game(learner, simulator.workspace, simulator.compiled.world, world)
    steps = as_numpy(log.steps)[: log.step_count]
    assert learner.samples == len(steps) > 10

    def loss(weights):
        total = 0
        for step in steps:
            outputs, seen = outputs_of(weights, step["seen"]), step["seen"]
            logs = outputs[: net.ARM_COUNT]
            logs = logs - np.log(np.exp(logs[seen["orders"] >= 0]).sum())
            legal, error = logs[seen["orders"] >= 0], step["outcome"] - step["estimate"]
            gain = np.clip(error + seen["bonuses"][step["arm"]], -4, 4)
            total += 0.1 * np.exp(legal) @ legal - gain * logs[step["arm"]]
            total -= 0.25 * np.clip(error, -4, 4) * outputs[net.VALUE]
        return total

    weights = NETWORKS.policy.astype(float)
    gradient = np.asarray(learner.gradient).reshape(1).view(np.float32)
    for change in np.random.default_rng(0).normal(0, 1e-8, (3, len(weights))):
        slope = (loss(weights + change) - loss(weights - change)) / 2
        assert gradient @ change == pytest.approx(slope, rel=1e-2)


def first_decision(drawing):
    simulator = GameSimulator(from_drawing("\n".join(map(" ".join, drawing))), NETWORKS)
    worker = FightWorker(FightSettings(), simulator)
    worker.open(0, PLAN, Guidance(), Deadline())
    worker.orders()
    assert simulator.workspace.log.step_count == 1
    return simulator.workspace.log.steps[0]


def test_a_turned_or_mirrored_fight_looks_the_same_to_the_policy():
    board = np.full((9, 9), ".")
    board[4, 4], board[5, 6], board[2, 2], board[4, 5] = "r", "H", "W", "#"
    boards = [np.rot90(each, turns) for each in (board, board.T) for turns in range(4)]
    estimates = [first_decision(each).estimate for each in boards]
    assert estimates == pytest.approx([estimates[0]] * 8, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_unit_in_a_crowd_sees_the_nearest_enemies_and_all_of_them(seed):
    """More enemies than one vector of the roster holds."""
    board, rng = np.full((25, 25), "."), random.Random(seed)
    for cell in rng.sample(range(board.size), 70):
        board.flat[cell] = "W"
    board[12, 12], board[12, 14] = "h", "W"
    gaps = np.sort(abs(np.argwhere(board == "W") - 12).sum(axis=1))
    seen = first_decision(board).seen
    places = (seen.neighbours["place"][: seen.neighbour_count] - net.PLACE_ROWS) % net.PLACES
    found = np.sort(abs(net.PLACE_OFFSETS[places]).sum(axis=1))
    assert found.tolist() == gaps[gaps <= found.max()].tolist()


def chance(state, player, networks=NETWORKS):
    simulator = GameSimulator(state, networks)
    return win_chance(simulator.workspace.judge, simulator.compiled.world, player)


@pytest.mark.parametrize("seed", range(4))
def test_the_chances_add_up_to_one_and_follow_the_better_side(seed):
    even = generate_map(12, 12, seed, builtin_table(), "towns")
    assert chance(even, 0) == pytest.approx(0.5)
    units = [unit for unit in even.units if not (unit.player == 1 and unit.type == "Worker")]
    ahead = replace(even, units=tuple(units), stocks=(5, 0))
    assert chance(ahead, 0) == pytest.approx(1 - chance(ahead, 1))
    assert chance(ahead, 0) > 0.7
    assert chance(replace(even, units=even.units_of(1)), 1) == 1


def test_a_fit_predicts_games_that_it_has_not_seen():
    """And the kernel computes what was fitted."""
    start, rng = own_map("duel8x8", builtin_table()), np.random.default_rng(0)
    portfolio = load_agent("a3n").values.strategies()
    seen, unseen = (
        outcomes.collect_outcomes(
            outcomes.OutcomeJob(
                start=start, strategies=portfolio, networks=NETWORKS, games=games, seed=games
            )
        )
        for games in (1500, 100)
    )
    fitted = outcomes.fit_value(outcomes.untrained_value(rng), seen, rng)

    def predict(samples):
        rows = fitted.reshape(-1, HIDDEN)
        lead = -np.diff((outcomes.inputs_of(samples) @ rows[:-1]).clip(0) @ rows[-1])[:, 0]
        return 0.5 + 0.5 * lead / np.sqrt(1 + lead**2)

    assert np.mean((predict(unseen) - unseen["score"]) ** 2) < 0.8 * unseen["score"].var()
    simulator = GameSimulator(replace(start, stocks=(9, 1)), NETWORKS._replace(value=fitted))
    compiled = win_chance(simulator.workspace.judge, simulator.compiled.world, 0)
    unseen[0]["position"] = simulator.workspace.judge.position
    assert compiled == pytest.approx(predict(unseen[:1])[0], abs=1e-4)
