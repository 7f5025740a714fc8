"""The learnt value of a position."""

from dataclasses import replace

import pytest

from bot.toolkit import Simulation
from engine.generator import generate_map
from engine.table import builtin_table


def chance(state, player):
    return Simulation(state).win_chance(player)


@pytest.mark.parametrize("seed", range(4))
def test_the_chances_add_up_to_one_and_follow_the_better_side(seed):
    even = generate_map(12, 12, seed, builtin_table(), "towns")
    assert chance(even, 0) == pytest.approx(0.5)
    units = [unit for unit in even.units if not (unit.player == 1 and unit.type == "Worker")]
    ahead = replace(even, units=tuple(units), stocks=(5, 0))
    assert chance(ahead, 0) == pytest.approx(1 - chance(ahead, 1))
    assert chance(ahead, 0) > 0.7
    assert chance(replace(even, units=even.units_of(1)), 1) == 1
