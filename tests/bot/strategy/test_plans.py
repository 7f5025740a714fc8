"""Plans as kernels follow them."""

import random
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.strategy.outline import outline
from bot.strategy.plans import FREE, Phase, numbers, plan_with
from bot.strategy.script.plan import VALUES
from bot.strategy.simulator import GameSimulator
from bot.strategy.strategies import DEFAULTS
from engine.generator import generate_map
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

NETWORKS = load_agent("a3n").values.weights()
IDLE = DEFAULTS | {"barracks": 0, "harvesters": 1, "militia_stance": 0, "muster_radius": 0}
RUSH = DEFAULTS | {"barracks": 0, "harvesters": 1, "militia": 40}


@pytest.mark.parametrize("seed", range(5))
def test_the_network_chooses_within_any_bounds(seed):
    rng = random.Random(seed)
    simulator = GameSimulator(generate_map(12, 12, seed, builtin_table(), "scattered"), NETWORKS)
    for _ in range(20):
        fixed, at_least, at_most = (
            {name: rng.choice(VALUES[name]) for name in rng.sample(list(VALUES), 8)}
            for _ in range(3)
        )
        phase = Phase(numbers(fixed), numbers(at_least), numbers(at_most))
        for name, value in simulator.follow_now((phase,), 0)[1].items():
            highest = at_most.get(name, 1000)
            assert value in VALUES[name]
            assert min(at_least.get(name, -1000), highest) <= value <= highest
            if name in fixed and name not in at_least | at_most:
                assert value == fixed[name]


@pytest.mark.parametrize(
    ("end", "has_ended"),
    [
        ({"goal": (("workers", 2),)}, True),
        ({"goal": (("workers", 3),)}, False),
        ({"goal": (("army", 1), ("bases", 1), ("stock", 4))}, True),
        ({"goal": (("army", 1), ("barracks", 1))}, False),
        ({"goal": (("stock", 5),)}, False),
        ({"goal": (("reaches_enemy", 1),)}, False),
        ({"goal": (("threat_distance", 5),)}, True),
        ({"until": 30}, True),
        ({"until": 31}, False),
        ({}, False),
    ],
)
def test_a_phase_ends_at_its_goal_or_its_frame(end, has_ended):
    state = replace(from_drawing("b w w l $ W B", stocks=(4, 0)), time=30)
    plan = (Phase(numbers({"harvesters": 6}), **end), Phase(numbers({"harvesters": 1}), until=0))
    left, strategy = GameSimulator(state, NETWORKS).follow_now(plan, 0)
    assert (left, strategy["harvesters"]) == ((plan[1:], 1) if has_ended else (plan, 6))


def test_a_simulated_game_changes_phase_for_either_player():
    simulator = GameSimulator(own_map("duel8x8", builtin_table()), NETWORKS)
    late_rush = (Phase(numbers(IDLE), until=200), Phase(numbers(RUSH)))
    simulator.set_plans(0, [plan_with(IDLE), late_rush], 0.02)
    idle, rushing, rushed = simulator.play([(*pair, 0, 2**45) for pair in ((0, 0), (1, 0), (0, 1))])
    assert rushed < 0.3 < idle < 0.7 < rushing


def test_an_outline_puts_each_task_under_its_methods():
    plan = (
        Phase(goal=(("bases", 2),), until=600, task="Expand", methods=("grow", "new base")),
        Phase((("raiders", 2),), task="Finish", methods=("grow", "play on")),
    )
    assert [tuple(node) for node in outline(plan, DEFAULTS)] == [
        (0, "grow", False),
        (1, "new base", False),
        (2, "Expand until 2 bases or frame 600: the learnt strategy", True),
        (3, "now 2 harvesting, 1 barracks of heavy, attack, caution 100%", False),
        (1, "play on", False),
        (2, "Finish: the learnt strategy, with raiders 2", False),
    ]
    assert outline(FREE, DEFAULTS)[0] == (0, "the learnt strategy", True)
