from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from bot.agents import load_agent
from bot.cli.main import app
from bot.strategy.learning.fitting import fit, untrained
from bot.strategy.learning.league import LeagueJob, equilibrium, grow_league
from bot.strategy.learning.sampling import Sample
from bot.strategy.learning.training import Training
from bot.strategy.script.network import (
    HIDDEN,
    MAX_CANDIDATES,
    Activations,
    Network,
    value_of,
    weigh_situation,
)
from bot.strategy.strategies import ARCHETYPES
from engine.errors import InputError
from engine.maps import own_map
from engine.table import builtin_table

SIZES = "--rounds=2 --drills=1 --lessons=1500 --games=5 --newcomers=1 --heats=2 --workers=1"


def league(out, *more):
    command = ["league", "--maps=duel8x8", f"--out={out}", *SIZES.split(), *more]
    return CliRunner().invoke(app, command, catch_exceptions=False)


def test_the_equilibrium_leaves_out_what_is_dominated():
    payoffs = np.array([[0.5, 1, 0, 1], [0, 0.5, 1, 1], [1, 0, 0.5, 1], [0, 0, 0, 0.5]])
    assert equilibrium(payoffs) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=1e-6)


def test_the_compiled_network_gives_what_was_fitted():
    """The right order depends on the situation, which no linear model could learn."""
    rng = np.random.default_rng(0)
    samples = np.zeros(2000, Sample.DTYPE)
    choices = samples["choice"]
    choices["candidate_count"], choices["situation"][:, 0] = 2, 1
    flags = choices["situation"][:, 1] = rng.integers(2, size=len(samples))
    choices["candidates"]["features"][:, 0, 0] = 1
    samples["outcomes"] = rng.normal(0, 0.3, (len(samples), MAX_CANDIDATES))
    samples["outcomes"][:, 0] += 2 * flags - 1

    fitted = fit(untrained(rng), samples, rng)[0]

    assert fitted.shape[1] == HIDDEN
    network, activations = fitted.ravel().view(Network.DTYPE)[0], Activations.new()
    for sample, flag in zip(samples[:6], flags[:6], strict=True):
        weigh_situation(network, sample.choice, activations)
        first, second = (
            value_of(network, each, activations) for each in sample.choice.candidates[:2]
        )
        assert first - second == pytest.approx(2 * flag - 1, abs=0.1)


def test_a_league_keeps_all_that_have_ever_won(monkeypatch):
    monkeypatch.setattr("bot.strategy.learning.league._FIRST_MEMBERS", 1)
    members, winners = [], set()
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
        winners |= {each.genes for each in members if each.has_won}
    assert {each.genes for each in members if each.has_won} == winners
    assert len(winners) > 1


def test_a_league_that_is_broken_off_ends_the_same_and_never_replaces_a_preset(
    tmp_path, monkeypatch
):
    whole, resumed = tmp_path / "whole.toml", tmp_path / "resumed.toml"
    assert league(whole).exit_code == 0
    learnt = load_agent(str(whole)).values
    assert learnt.weights().fighters[:, -1].any()
    assert learnt.weights().value[-32:].any()
    assert learnt.strategies() != ARCHETYPES
    with pytest.raises(InputError, match="exists"):
        league(whole)

    def break_off(training, run, steps=Training.steps):
        yield from islice(steps(training, run), 4)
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
        league(tmp_path / "a.toml", "--drills=0", "--games=0", "--newcomers=0")
