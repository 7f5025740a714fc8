"""What the first release wrote opens whole. Users hold such files: never regenerate `stored`.

Where a test resumes a run, its command is the one that made the files.
"""

import shutil
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import orjson
import pytest

from bot.agents import load_agent
from bot.entry.packed_agent import unpack
from bot.replay.reader import open_replay
from bot.replay.verify import verify
from engine.budget import Deadline
from engine.maps import own_map
from engine.orders import Action
from engine.table import builtin_table
from tests.docs.pages import output_of
from tests.java import needs_java
from tests.release.settings import assert_holds

STORED = Path(__file__).with_name("stored")
PROGRAM = Path(sys.executable).with_name("microrts-bot")
EVOLVE = (
    "evolve --against worker-rush --maps duel8x8 --iterations 1 --frames 2 --pregame 0 --parents 2 "
    "--children 2 --generations 0 --elite 0 --games 1 --check-rounds 0 --workers 1 --seed 1"
)
EVOLVED = {
    "a3n": "--set fight.max_heats=50 --set strategy.enemies_per_heat=3 "
    "--vary fight.first_heats=5:9",
    "htn": "--vary big.targets.army=1:12",
    "a3n-paper": "--vary depth=2:6",
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STORED, tmp_path / "stored")


def run(command, folder):
    return orjson.loads(output_of([PROGRAM, *command.split(), "--json"], folder))


def test_a_replay_keeps_its_states_thoughts_and_result():
    replay = open_replay(STORED / "game.replay")
    assert replay.names == ("htn-paper", "light-rush")
    assert replay.outcome() == "Draw at frame 120 (frame limit)"
    assert [state.time for state in replay.states()] == list(range(121))
    assert replay.frame_at(0).turns[0].thoughts.plan == "AttackOpponent"


@pytest.mark.parametrize("path", sorted(STORED.rglob("*.replay")), ids=lambda path: path.stem)
def test_a_replay_verifies(path):
    assert verify(path).is_exact


def test_a_tournament_is_reported_as_it_was(folder):
    reports = [*folder.glob("tournament/*.csv"), folder / "tournament/summary.json"]
    for report in reports:
        report.unlink()
    options = "--maps duel8x8 --iterations 1 --frames 60 --seed 1 --workers 1 --out tournament"
    summary = run(f"tournament worker-rush random {options}", folder)
    stored = orjson.loads((STORED / "tournament/summary.json").read_bytes())
    for player, before in zip(summary["players"], stored["players"], strict=True):
        # Ratings are not stored but fitted anew, and the method of their intervals may improve.
        assert player.pop("rating")["elo"] == pytest.approx(before.pop("rating")["elo"], abs=1e-3)
        assert rounded(player) == rounded(before)
    for name in "games.jsonl", "games.csv":
        now, before = (each / "tournament" / name for each in (folder, STORED))
        assert now.read_text("utf-8") == before.read_text("utf-8")
    assert all(report.exists() for report in reports)
    assert len(list(folder.glob("tournament/*/*.html"))) == 2


def rounded(value):
    """The last digits of an interval depend on SciPy's build."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return round(value, 6) if isinstance(value, float) else value


@pytest.mark.parametrize("name", ["league.toml", *(f"{each}/agent.toml" for each in EVOLVED)])
def test_a_preset_keeps_every_value_and_plays(name):
    factory = load_agent(str(STORED / name))
    assert_holds(factory, tomllib.loads((STORED / name).read_text("utf-8")))
    with closing(factory.build(0)) as agent:
        assert agent.act(own_map("duel8x8", builtin_table()), 0, Deadline(iterations=2))


@pytest.mark.parametrize("spec", ["a3n", str(STORED / "a3n/agent.toml")], ids=["shipped", "stored"])
def test_set_takes_the_keys_of_stored_presets(spec):
    overrides = ["fight.first_heats=3", "fight.max_heats=7", "strategy.enemies_per_heat=1"]
    assert_holds(load_agent(spec, overrides), tomllib.loads("\n".join(overrides)))


@pytest.mark.parametrize("agent", EVOLVED)
def test_an_evolution_resumes_with_no_game_and_the_same_winner(folder, agent):
    (folder / agent / "agent.toml").unlink()
    before = orjson.loads((folder / agent / "printed.json").read_bytes())
    (folder / agent / "printed.json").unlink()
    printed = run(f"{EVOLVE} --agent {agent} {EVOLVED[agent]} --out {agent}", folder)
    assert printed == before | {"played": 0}
    now, stored = (load_agent(str(each / agent / "agent.toml")) for each in (folder, STORED))
    assert now.values == stored.values


def test_an_entry_holds_its_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert unpack(STORED / "Released.jar").values == load_agent("a3n-paper", ["depth=3"]).values


@needs_java
def test_an_entry_plays_through_this_program(folder, monkeypatch):
    monkeypatch.setenv("MICRORTS_BOT_PROGRAM", str(PROGRAM))
    players = "java:microrts_bot.Released@Released.jar java:light-rush"
    options = "--map duel8x8 --frames 5 --budget 200 --pregame 0 --replay entry.replay"
    assert run(f"match {players} {options}", folder)["reason"] == "frame limit"
    # Without an answer from the program, the jar would only have its units wait.
    frames = open_replay(folder / "entry.replay").frames()
    orders = [order for _, turns in frames if 0 in turns for order in turns[0].orders]
    assert any(order.action != Action.WAIT for order in orders)
