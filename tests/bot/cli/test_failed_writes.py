"""Commands on a full disk, and two commands with one output."""

import subprocess

import pytest
from typer.testing import CliRunner

from bot.arena.job import GameJob, Terms
from bot.arena.maps import resolve_map
from bot.arena.players import resolve_player
from bot.arena.resume import code_fingerprint
from bot.arena.tournament.run import _play_job, _TournamentJob
from bot.cli.main import app
from bot.replay.reader import open_replay
from engine.errors import UserError
from engine.table import builtin_table
from tests.bot.arena.processes import started
from tests.bot.replay import games
from tests.disk import files_limited_to
from tests.java import needs_java

MATCH = "match worker-rush light-rush --map duel8x8 --frames 30"
# Stops where the first step of training would begin.
LEAGUE = """
from bot.cli.main import main
from bot.strategy.learning.training import Training
Training.steps = lambda *_: input("training\\n")
main()
"""


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "replay export game.replay --out old.zip",
        "replay export game.replay --out old.gif",
        "replay export game.replay --frame 3 --out old.xml",
        "replay view game.replay --out old.html",
        "replay verify game.replay --out old.json",
        "replay analyze game.replay --out old.csv",
        "replay analyze game.replay --frame 0 --out old.json",
        f"{MATCH} --replay old.replay",
    ],
)
def test_force_replaces_a_file_only_with_a_whole_one(tmp_path, command):
    game = games.record(tmp_path / "game.replay", games.raid())
    (old := tmp_path / command.split()[-1]).write_bytes(b"old")
    assert run(f"{command} --force").exit_code == 0
    assert old.stat().st_size > 50

    old.write_bytes(b"old")
    with pytest.raises((OSError, UserError), match=old.name), files_limited_to(50):
        run(f"{command} --force")
    assert old.read_bytes() == b"old"
    assert set(tmp_path.iterdir()) == {game, old}


@needs_java
def test_a_failed_package_leaves_nothing(tmp_path):
    with pytest.raises(OSError, match=r"too large.*entry"), files_limited_to(50_000):
        run("package --agent light-rush --out entry")
    assert not any(tmp_path.iterdir())


def test_a_tournament_s_game_is_recorded_whole_without_a_disk(tmp_path):
    players = resolve_player("worker-rush"), resolve_player("light-rush")
    job = GameJob(
        players=players, map=resolve_map("duel8x8", builtin_table()), terms=Terms(frames=30)
    )
    wanted = _TournamentJob(scheduled=None, game=job, code=code_fingerprint(), keep_replay=True)
    _play_job(wanted)  # Compiles.
    with files_limited_to(50):
        record, content = _play_job(wanted)
    (tmp_path / "game.replay").write_bytes(content)
    assert open_replay(tmp_path / "game.replay").result == record.result


def test_two_leagues_cannot_share_an_output(tmp_path, monkeypatch):
    command = "league --maps duel8x8 --out new/a.toml"
    monkeypatch.setattr(
        "bot.strategy.learning.training.Training.steps", lambda *_: [("a step", {})]
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started("-c", LEAGUE, *command.split(), **pipes) as first:
        assert first.stdout.readline() == b"training\n"
        with pytest.raises(UserError, match="another league"):
            run(command.replace("new/", f"{tmp_path}/new/"))
    assert run(command).exit_code == 0
    assert [each.name for each in (tmp_path / "new").iterdir()] == ["a.toml"]
