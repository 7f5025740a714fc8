from itertools import islice, pairwise

import numpy as np
import pytest
from threadpoolctl import threadpool_limits
from typer.testing import CliRunner

from bot.agents import load_agent
from bot.cli.main import app
from bot.strategy.judge import RATING, layers_of
from bot.strategy.learning import actor_critic
from bot.strategy.learning.adam import Adam, first_progress
from bot.strategy.learning.league import LeagueJob, Member, equilibrium, grow_league
from bot.strategy.learning.maps import MapSource
from bot.strategy.learning.self_play import Step
from bot.strategy.learning.strategy_gradient import inputs_of, strategy_gradient
from bot.strategy.learning.training import Training
from bot.strategy.plans import FREE, plan_with
from bot.strategy.script.plan import FIRST_CHOICE
from bot.strategy.simulator import GameSimulator
from bot.strategy.strategies import ARCHETYPES, DEFAULTS
from engine.errors import InputError
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

SIZES = "--rounds=2 --drills=1 --lessons=100 --newcomers=1 --heats=2 --workers=1"


def league(out, *more):
    command = ["league", "--maps=duel8x8", f"--out={out}", *SIZES.split(), *more]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_the_equilibrium_leaves_out_what_is_dominated():
    payoffs = np.array([[0.5, 1, 0, 1], [0, 0.5, 1, 1], [1, 0, 0.5, 1], [0, 0, 0, 0.5]])
    assert equilibrium(payoffs) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=1e-6)


def outputs_of(weights, positions):
    *hidden, last = layers_of(weights)
    values = inputs_of(positions)
    for layer in hidden:
        values = (values @ layer).clip(0)
    return values @ last


def test_the_kernel_runs_the_network_that_training_fits():
    networks = load_agent("a3n").values.weights()
    simulator = GameSimulator(from_drawing("$ w b . . L\n. r . . B W", stocks=(9, 1)), networks)
    simulator.follow_now(FREE, 0)
    judge, step = simulator.workspace.judge, np.zeros(1, Step.DTYPE)
    step[0]["position"] = judge.survey.position
    expected = outputs_of(networks.judge, step["position"])[0]
    assert judge.outputs["lanes"] == pytest.approx(expected, abs=1e-3)


@threadpool_limits.wrap(1)
def test_the_strategy_network_learns_values_and_choices_that_depend_on_the_position():
    """One feature tells who wins, and which of the first field's first two values pays."""
    rng, steps = np.random.default_rng(0), np.zeros(64, Step.DTYPE)
    flags = np.arange(64) % 2
    steps["position"]["game"][:, 0] = 1
    steps["position"]["sides"]["features"][:, 0, 0] = flags
    steps["outcome"], steps["drawn"]["choices"][:, 1, 0] = 0.5 + 0.3 * flags, -1
    adam = Adam(first_progress(actor_critic.untrained(rng).judge, layers_of), layers_of, 1e-3)
    for _ in range(1000):
        logits = outputs_of(adam.progress.weights, steps["position"])[:, 0]
        noisy = logits + rng.gumbel(size=logits.shape)
        for field, (first, end) in enumerate(pairwise(FIRST_CHOICE)):
            steps["drawn"]["choices"][:, 0, field] = first + noisy[:, first:end].argmax(axis=1)
        steps["strategy_advantage"] = 0.2 * (steps["drawn"]["choices"][:, 0, 0] == flags) - 0.1
        adam.descend(strategy_gradient(adam.progress.weights, steps, 0.001))
    plain, flagged = outputs_of(adam.progress.weights, steps["position"][:2])
    assert (plain[0, :2].argmax(), flagged[0, :2].argmax()) == (0, 1)
    lead = flagged[0, RATING] - flagged[1, RATING]
    assert 0.5 + 0.5 * lead / np.hypot(1, lead) == pytest.approx(0.8, abs=0.05)


def test_self_play_teaches_untrained_fighters_to_beat_reckless_ones():
    start = from_drawing("r . . . . . . R\nl . . . . . . L\nw . . . . . . W\n. . . . . . . .")
    networks = actor_critic.untrained(np.random.default_rng(0))
    job = actor_critic.LearnerJob(
        fighters=first_progress(networks.fighters, actor_critic.dense_layers_of),
        judge=first_progress(networks.judge, layers_of),
        earlier_fighters=networks.fighters,
        portfolio=[plan_with(DEFAULTS | {"caution": 0})],
        maps=MapSource(given=[start], generated_share=0, table=start.table),
        rates=actor_critic.rates_at(0),
        updates=200,
        seed=0,
    )
    scores = actor_critic.learn(job).scores
    assert np.mean(scores[-500:]) > np.mean(scores[:200]) + 0.2


def test_a_league_keeps_all_that_have_ever_won(monkeypatch):
    monkeypatch.setattr("bot.strategy.learning.league._FIRST_MEMBERS", 1)
    weak = plan_with(DEFAULTS | {"barracks": 0, "militia_stance": 0, "muster_radius": 0})
    members, winners = [Member(weak, 1.0, has_won=True)], {weak}
    for seed in range(4):
        job = LeagueJob(
            start=own_map("duel8x8", builtin_table()),
            earlier=members,
            known=ARCHETYPES,
            networks=load_agent("a3n").values.weights(),
            newcomers=3,
            trials=10,
            seed=seed,
        )
        members = grow_league(job)
        winners |= {each.plan for each in members if each.has_won}
    assert {each.plan for each in members if each.has_won} == winners
    assert len(winners) > 1


def test_a_league_that_is_broken_off_ends_the_same_and_never_replaces_a_preset(
    tmp_path, monkeypatch
):
    whole, resumed = tmp_path / "whole.toml", tmp_path / "resumed.toml"
    assert league(whole).exit_code == 0
    learnt = load_agent(str(whole)).values
    assert learnt.weights().fighters[:, -1].any()
    assert learnt.weights().judge[-128:].any()
    assert learnt.plans()[0] == FREE
    with pytest.raises(InputError, match="exists"):
        league(whole)

    def break_off(training, run, steps=Training.steps):
        yield from islice(steps(training, run), 3)
        raise InputError("broken off")

    with monkeypatch.context() as patch, pytest.raises(InputError, match="broken off"):
        patch.setattr(Training, "steps", break_off)
        league(resumed)
    with pytest.raises(InputError, match="other seed"):
        league(resumed, "--seed=5")
    assert league(resumed).exit_code == 0
    assert resumed.read_bytes() == whole.read_bytes()
    assert sorted(tmp_path.iterdir()) == [resumed, whole]


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"text"])
def test_a_damaged_league_checkpoint_is_named_and_kept(tmp_path, content):
    (checkpoint := tmp_path / "a.toml.checkpoint").write_bytes(content)
    with pytest.raises(InputError, match="checkpoint is damaged"):
        league(tmp_path / "a.toml")
    assert checkpoint.read_bytes() == content


def test_a_league_with_nothing_to_do_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing to learn"):
        league(tmp_path / "a.toml", "--drills=0", "--newcomers=0")
