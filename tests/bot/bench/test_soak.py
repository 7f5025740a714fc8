import orjson
import psutil
import pytest
from typer.testing import CliRunner

from bot.bench.soak_report import memory_of
from bot.cli.main import app
from tests.bot.arena.processes import is_running, started, wait_until

FAULTY = """
from engine.agent import Agent, Thoughts
from engine.orders import Order

class Faulty(Agent):
    def act(self, state, player, deadline):
        if state.time == 1:
            raise ValueError
        return [Order.wait(9999)] if state.time > 1 else []

    def thoughts(self):
        return Thoughts(iterations=1)
"""


def test_a_soak_plays_its_games_and_frames_and_counts_the_bots_faults(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    options = "--games 2 --total-frames 9 --frames 4 --budget 60000 --full-budget-frames 2 --json"
    command = ["soak", "--agent", f"py:{tmp_path / 'faulty.py'}:Faulty", *options.split()]
    run = CliRunner().invoke(app, command, catch_exceptions=False)
    many, full = orjson.loads(run.stdout.splitlines()[-1])["parts"]
    assert (many["games"], many["frames"], full["games"], full["budget_ms"]) == (3, 12, 2, 100)
    assert (many["illegal_sent"], many["illegal_withheld"], many["fallback_frames"]) == (0, 6, 3)
    assert many["first_frame_fallbacks"] == 0
    assert 0 < many["answer_ms"]["median"] <= many["answer_ms"]["max"]
    assert many["search_share"] > 0


@pytest.mark.parametrize(
    ("megabytes", "is_flat"),
    [([100, 180, *[200, 202] * 5], True), (range(200, 224, 2), False), ([200] * 7, None)],
)
def test_memory_is_flat_if_it_stops_growing_after_the_first_games(megabytes, is_flat):
    assert memory_of(list(megabytes)).is_flat is is_flat


def test_a_killed_soak_leaves_neither_its_bot_nor_its_folder(tmp_path):
    command = ["-m", "bot", "soak", "--agent", "worker-rush"]
    with started(*command, env={"TMPDIR": str(tmp_path)}) as soak:
        wait_until(lambda: any(tmp_path.glob("*/*.replay")), seconds=600)
        pids = [each.pid for each in psutil.Process(soak.pid).children(recursive=True)]
    assert pids
    wait_until(lambda: not any(map(is_running, pids)))
    assert not any(tmp_path.glob("*/log"))
