"""The learnt value of a position."""

from dataclasses import replace

import numpy as np
import pytest

from bot.agents import load_agent
from bot.strategy.learning import outcomes
from bot.strategy.simulator import GameSimulator
from bot.strategy.value import HIDDEN, win_chance
from engine.generator import generate_map
from engine.maps import own_map
from engine.table import builtin_table

NETWORKS = load_agent("a3n").values.weights()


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
