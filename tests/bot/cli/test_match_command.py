"""`match`, `agents` and `maps`."""

import orjson
import pytest
from typer.testing import CliRunner

from bot.agents import preset_names
from bot.cli.main import app
from bot.java.bots import NAMED_BOTS
from bot.replay.verify import verify
from engine.errors import InputError
from tests.java import needs_java

SHORT = ["--map", "duel8x8", "--frames", "60", "--pregame", "0"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def output(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_seeded_match_repeats_and_leaves_a_replay_each_time(tmp_path):
    arguments = ["match", "a3n", "random", *SHORT, "--iterations", "10", "--seed", "4", "--json"]
    first, second = (orjson.loads(output(*arguments)) for _ in range(2))
    assert (first["winner"], first["frames"], first["reason"]) == (-1, 60, "frame limit")
    assert first["digest"] == second["digest"]
    assert first["replay"] != second["replay"]
    assert verify(tmp_path / first["replay"]).is_exact


def test_what_an_agent_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "loud.py").write_text(
        "from engine.agent import Agent\nprint('loading')\n"
        "class Loud(Agent):\n    def act(self, *_): print('thinking'); return []\n"
    )
    summary = orjson.loads(output("match", "py:loud.py:Loud", "random", *SHORT, "--json"))
    assert [player["name"] for player in summary["players"]] == ["py:loud.py:Loud", "random"]


def test_the_replay_goes_to_the_named_file_but_not_over_another(tmp_path):
    arguments = ["match", "light-rush", "random", *SHORT, "--replay", "game"]
    (tmp_path / "game").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        output(*arguments)
    assert (tmp_path / "game").read_text() == "mine"
    assert "a draw on duel8x8 after 60 frames" in output(*arguments, "--force")
    assert verify(tmp_path / "game").is_exact
    assert not (tmp_path / "replays").exists()


def test_patience_limits_the_wait_for_a_command():
    players = ["cmd:sh -c 'sleep 300' {port}", "random"]
    summary = orjson.loads(output("match", *players, *SHORT, "--patience", "1", "--json"))
    assert (summary["winner"], summary["reason"]) == (1, "hang")
    assert "did not connect in 1 s" in summary["detail"]


@needs_java
@pytest.mark.parametrize(("options", "engine"), [([], "java"), (["--engine", "python"], "python")])
def test_a_java_bot_brings_the_java_engine_unless_told_otherwise(options, engine):
    summary = orjson.loads(output("match", "light-rush", "java:coac", *SHORT, *options, "--json"))
    assert (summary["engine"], summary["frames"]) == (engine, 60)


def test_agents_lists_presets_and_java_bots():
    assert {*preset_names(), *(f"java:{name}" for name in NAMED_BOTS)} <= set(
        output("agents").split()
    )


@needs_java
def test_maps_lists_the_sets_and_what_is_left_out():
    lines = [" ".join(line.split()) for line in output("maps").splitlines()]
    assert "(4)BloodBath.scmB 64x64 8000" in lines
    assert "basesWorkers32x32A 6000 left out: not installed" in lines
