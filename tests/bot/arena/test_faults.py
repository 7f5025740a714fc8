"""A fault of an agent's means the same on both engines, and touches no other player."""

from dataclasses import asdict
from pathlib import Path

import orjson
import pytest
from structlog.testing import capture_logs

from bot.replay.format import Engine
from bot.replay.verify import verify
from engine.budget import Budget
from engine.errors import SetupError
from engine.outcome import Reason
from tests.bot.arena.games import game


@pytest.fixture(params=list(Engine))
def play(request):
    if request.param == Engine.JAVA:
        request.getfixturevalue("java_game")

    def against_a_rush(name, frames=5, **terms):
        agent = f"py:{Path(__file__).with_name('faulty_agents.py')}:{name}"
        return game("worker-rush", agent, engine=request.param, frames=frames, **terms)

    return against_a_rush


@pytest.mark.parametrize(
    ("name", "frames", "cause"),
    [
        ("ThrowsAtOnce", 0, "KeyError: 'plan'"),
        ("ExitsAtOnce", 0, "sys.exit(None)"),
        ("ExitsInPrepare", 0, "sys.exit(3)"),
        ("ExitsOnFrame2", 2, "sys.exit(3)"),
        ("ReturnsNothing", 0, "must return a list of Order"),
    ],
)
def test_an_agent_that_throws_or_exits_forfeits(play, name, frames, cause):
    result = play(name).result
    assert (result.winner, result.frames, result.reason) == (0, frames, Reason.CRASH)
    assert result.detail.startswith("player 1: ")
    assert cause in result.detail


@pytest.mark.parametrize("name", ["NeverStarts", "Hangs"])
def test_an_agent_that_stays_silent_has_hung(play, name):
    result = play(name, budget=Budget(milliseconds=1), patience_s=2).result
    assert (result.winner, result.reason) == (0, Reason.HANG)


def test_an_agent_that_overruns_is_late_and_no_script_plays_for_it(play):
    slow = play("Slow", budget=Budget(milliseconds=1)).seats[1]
    assert (slow.late, slow.faults, slow.decisions) == (5, 0, 0)


def test_illegal_orders_are_counted(play):
    assert [seat.illegal for seat in play("Lawless").seats] == [0, 10]


@pytest.mark.parametrize("name", ["UnfitAtOnce", "Unfit"])
def test_a_fault_in_the_set_up_has_no_loser(play, name):
    with pytest.raises(SetupError, match="the install failed"):
        play(name)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("ExitsInClose", "sys.exit"), ("ExitsInThoughts", "sys.exit"), ("DictThoughts", "'plan'")],
)
def test_a_fault_beside_the_game_changes_nothing_and_is_named_once(play, name, cause):
    with capture_logs() as logs:
        record = play(name, frames=60)
    sound = play("Idle", frames=60)
    assert (record.result, record.digest) == (sound.result, sound.digest)
    assert record.seats[0].decisions == sound.seats[0].decisions > 0
    (warning,) = (each for each in logs if each["log_level"] == "warning")
    assert cause in warning["cause"]


def test_numpys_numbers_in_thoughts_are_counted_and_stored(play, tmp_path):
    record = play("NumpyThoughts", replay=tmp_path / "game.jsonl.gz")
    assert orjson.loads(orjson.dumps(asdict(record.seats[1])))["iterations"] == 15
    assert verify(tmp_path / "game.jsonl.gz").is_exact
