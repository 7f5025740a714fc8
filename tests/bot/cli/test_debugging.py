"""What helps with a faulty agent: `--debug`, and the reasons for rejected orders."""

import re
import subprocess
import sys
import time

import orjson
import pytest

from bot.replay.reader import open_replay

AGENTS = """
from engine.agent import Agent
from engine.orders import Order

class Stops(Agent):
    def act(self, state, player, deadline):
        if state.time == 1:
            breakpoint()
        return [Order.wait(unit.id, 1) for unit in state.idle_units(player)]

class Clumsy(Agent):
    def act(self, state, player, deadline):
        worker, base = state.units_of(player)
        return [Order.move(worker.id, 2), Order.attack(base.id, 0, 0)]
"""
COMMAND = [sys.executable, "-P", "-m", "bot"]
GAME = ["--map", "duel8x8", "--frames", "3", "--pregame", "0"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)
    return tmp_path


@pytest.mark.parametrize(
    "words", ["match py:mine.py:Stops light-rush", "play --agent py:mine.py:Stops"]
)
def test_a_game_waits_at_a_breakpoint(folder, words):
    command = [*COMMAND, *words.split(), *GAME, "--patience", "1", "--strict-time", "--debug"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        assert any(line.startswith("-> ") for line in process.stderr)
        time.sleep(1.3)
        report, log = process.communicate("p 40 + state.time\ncontinue\n")
    assert "41\n(Pdb)" in log  # The first prompt may have been read ahead.
    assert "a draw on duel8x8 after 3 frames" in report
    turn = open_replay(next(folder.glob("replays/*"))).frame_at(1).turns[0]
    assert (turn.milliseconds > 1300, turn.late, turn.fault) == (True, False, None)


def test_quitting_the_debugger_ends_play_with_a_message(folder):
    command = [*COMMAND, "play", "--agent", "py:mine.py:Stops", *GAME, "--debug"]
    run = subprocess.run(command, cwd=folder, input="quit\n", capture_output=True, text=True)
    assert run.returncode == 1
    assert re.search("error: the agent failed: (BdbQuit|SystemExit)", run.stderr)


def test_each_reason_for_a_rejection_is_logged_once_and_counted_in_the_analysis(folder):
    def run(words):
        return subprocess.run([*COMMAND, *words], cwd=folder, capture_output=True, check=True)

    match = ["match", "py:mine.py:Clumsy", "light-rush", "--replay", "r", "--log-format", "json"]
    events = map(orjson.loads, run([*match, *GAME]).stderr.splitlines())
    assert [(e["order"], e["reason"]) for e in events if e["event"] == "order rejected"] == [
        ("move down", "the cell is taken"),
        ("attack (0, 0)", "Base cannot attack"),
    ]
    assert re.search(rb"Illegal because +3 times: the cell", run(["replay", "analyze", "r"]).stdout)
