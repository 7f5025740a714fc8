import random
from contextlib import closing
from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.strategy.fight.searcher import FightWorker
from bot.strategy.fight.workspace import FightSettings
from bot.strategy.script import bandits
from bot.strategy.script.policy import ARM_COUNT
from bot.strategy.simulator import GameSimulator
from engine.budget import Deadline
from engine.game import Game
from engine.kernels.rng import seed_rng
from engine.kernels.world import NONE
from engine.maps import from_drawing, own_map
from engine.orders import Order
from engine.state import Underway
from engine.table import builtin_table

BATTLE = from_drawing("l . . . H\nr . . . .\nl . . L .", stocks=(0, 0))


def fighter(*overrides):
    return load_agent("a3n", ["strategy.enabled=false", *overrides]).build(0)


def new_workspace(mode):
    simulator = GameSimulator(BATTLE, load_agent("a3n").values.weights())
    FightWorker(FightSettings(), simulator).workspace.bandits.mode = mode
    return simulator.workspace


@pytest.mark.parametrize("seed", range(4))
def test_a_bandit_overrules_a_wrong_prior_on_noisy_evidence(seed):
    workspace, noise, means = new_workspace(bandits.SAMPLING), random.Random(seed), {0: 0, 2: 0.6}
    table, step, rng = workspace.bandits, workspace.log.steps[0], workspace.context.rng
    seed_rng(rng, seed)
    step.bandit = bandits.find_bandit(table, 7, 0)
    step.seen.orders[:] = [0 if arm in means else NONE for arm in range(ARM_COUNT)]
    workspace.activations.outputs.lanes[0] = 2

    def pull(mode):
        table.mode = mode
        bandits.pull_arm(table, step, workspace.activations, rng)
        return step.arm

    assert pull(bandits.DECIDING) == 0
    for _ in range(300):
        step.outcome = noise.gauss(means[pull(bandits.SAMPLING)], 0.8)
        bandits.update_bandit(table, step)
    assert pull(bandits.DECIDING) == 2
    table.margin = 5
    assert pull(bandits.DECIDING) == 0


def test_only_a_playout_adds_bandits_and_only_a_few():
    table = new_workspace(bandits.DECIDING).bandits
    assert bandits.find_bandit(table, 1, 5) == NONE
    table.mode = bandits.SAMPLING
    found = [bandits.find_bandit(table, key, 5) for key in range(1, bandits.GROWTH + 3)]
    assert [each != NONE for each in found] == [True] * bandits.GROWTH + [False] * 2
    table.mode = bandits.DECIDING
    assert bandits.find_bandit(table, 1, 5) == found[0]
    assert bandits.find_bandit(table, 1, 6) == NONE


def visits_of_first_unit(agent):
    return sum(option.visits for option in agent.thoughts().options if option.order.unit_id == 0)


def test_what_is_learnt_while_units_are_busy_is_there_when_they_are_not():
    def visits_on_arrival(*overrides):
        waits = tuple(Underway(Order.wait(unit.id, 6), 0) for unit in BATTLE.units)
        game, agent = Game(replace(BATTLE, underway=waits)), fighter(*overrides)
        while not game.state().idle_units(0):
            assert agent.act(game.state(), 0, Deadline(iterations=200)) == []
            game.advance()
        agent.act(game.state(), 0, Deadline(iterations=4))
        return visits_of_first_unit(agent)

    assert visits_on_arrival("fight.ponder_frames=0") <= 3 < 50 < visits_on_arrival()


@pytest.mark.parametrize("threads", [1, 3])
def test_every_playout_of_every_thread_counts_once(threads):
    with closing(fighter(f"threads={threads}", "fight_share=1")) as agent:
        agent.act(BATTLE, 0, Deadline(iterations=300))
        assert visits_of_first_unit(agent) == agent.thoughts().iterations == 300


def test_thoughts_have_legal_options_and_a_line_for_both_players():
    agent = fighter()
    orders = agent.act(BATTLE, 0, Deadline(iterations=400))
    thoughts = agent.thoughts()
    assert set(orders) <= {option.order for option in thoughts.options}
    for unit_id in thoughts.unrestricted:
        options = [each for each in thoughts.options if each.order.unit_id == unit_id]
        assert sum(each.prior for each in options) == pytest.approx(1)
        assert all(Game(BATTLE).vet(0, [each.order])[1] == [] for each in options)
    frames = [frame for frame, _ in thoughts.expected]
    assert frames == sorted(frames)
    assert {BATTLE.by_id[order.unit_id].player for _, order in thoughts.expected} == {0, 1}


def test_asking_for_thoughts_changes_no_order():
    def play(asks):
        game, agents = Game(BATTLE), [load_agent("a3n").build(seat) for seat in range(2)]
        while game.time < 40 and not game.is_over:
            state, deadline = game.state(), Deadline(iterations=20)
            game.step(*(each.act(state, seat, deadline) for seat, each in enumerate(agents)))
            if asks:
                agents[0].thoughts()
        return game.state(), agents[0].thoughts()

    assert play(asks=True) == play(asks=False)


def test_a_frames_search_stops_at_max_trials():
    agent = fighter("fight.max_trials=2")
    agent.act(BATTLE, 0, Deadline(iterations=1000))
    assert agent.thoughts().iterations == 2 * ARM_COUNT * 3


def test_nothing_is_searched_out_of_contact():
    agent = fighter()
    assert agent.act(own_map("plains16x16", builtin_table()), 0, Deadline(iterations=50))
    assert (agent.thoughts().iterations, agent.thoughts().options) == (0, ())
