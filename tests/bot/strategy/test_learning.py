import numpy as np
import pytest
from typer.testing import CliRunner

from bot.agents import load_agent
from bot.cli.main import app
from bot.strategy.learning.fitting import fit, untrained
from bot.strategy.learning.league import equilibrium
from bot.strategy.learning.sampling import Sample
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


def test_league_writes_a_preset_that_loads_and_never_replaces_one(tmp_path):
    out = tmp_path / "mine.toml"
    sizes = [
        "--rounds=1",
        "--drills=1",
        "--lessons=1500",
        "--newcomers=1",
        "--heats=2",
        "--workers=1",
    ]
    command = ["league", "--maps", "duel8x8", "--out", str(out), *sizes]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    learnt = load_agent(str(out)).values
    assert learnt.weights()[:, -1].any()
    assert learnt.strategies() != ARCHETYPES
    with pytest.raises(InputError, match="exists"):
        CliRunner().invoke(app, command, catch_exceptions=False)


def test_a_league_with_nothing_to_do_is_refused(tmp_path):
    command = ["league", "--maps=duel8x8", "--drills=0", "--newcomers=0", f"--out={tmp_path}/a"]
    with pytest.raises(InputError, match="nothing to learn"):
        CliRunner().invoke(app, command, catch_exceptions=False)
