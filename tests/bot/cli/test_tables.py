"""`--table FILE`, in the commands that take it and in what they store."""

import shutil

import orjson
import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.replay.reader import open_replay
from bot.replay.verify import verify
from engine.errors import InputError
from protocol.tablefile import read_table
from tests.shared import SAMPLES

TABLE = "--table two-races.json --iterations 5 --seed 1"


@pytest.fixture(autouse=True)
def among_samples(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLES, tmp_path / "samples"))


def run(command):
    return CliRunner().invoke(app, command.split(), catch_exceptions=False)


def printed(command):
    result = run(f"{command} --json")
    assert result.exit_code == 0, result.output
    return orjson.loads(result.stdout)


def test_a_match_is_played_and_recorded_with_the_types_of_a_file(engine, tmp_path):
    game = f"{TABLE} --map two-races.xml --frames 120 --engine {engine}"
    path = tmp_path / "samples" / printed(f"match naive random {game}")["replay"]
    replay = open_replay(path)
    assert replay.start.table == read_table(SAMPLES / "two-races.json")
    drones = {unit.id for state in replay.states() for unit in state.units if unit.type == "Drone"}
    assert len(drones) > 1
    assert verify(path).is_exact


def test_a_tournament_resumes_with_the_same_table_under_any_name_and_with_no_other(tmp_path):
    command = f"tournament worker-rush random {TABLE} --maps two-races.xml --out out --workers 1"
    command += " --frames 20 --no-replays"
    printed(command)
    table = tmp_path / "samples" / "two-races.json"
    shutil.copy(table, "moved.json")
    assert printed(command.replace(table.name, "moved.json") + " --rounds 2")["games"] == 4
    table.write_text(table.read_text().replace('"moveTime": 6', '"moveTime": 7'))
    with pytest.raises(InputError, match="table > types > 9 > move_time was 6 and is now 7"):
        run(command)


def test_an_evolution_resumes_with_the_same_table_and_with_no_other(tmp_path):
    command = f"evolve --agent naive --vary depth=2:6 {TABLE} --maps two-races.xml --out out"
    command += " --against random --frames 9 --parents 2 --generations 0 --games 1 --workers 1"
    assert printed(f"{command} --check-rounds 0")["played"] > 0
    table = tmp_path / "samples" / "two-races.json"
    shutil.copy(table, "moved.json")
    assert printed(command.replace(table.name, "moved.json") + " --check-rounds 0")["played"] == 0
    table.write_text(table.read_text().replace('"moveTime": 6', '"moveTime": 7'))
    with pytest.raises(InputError, match="move_time was 6 and is now 7"):
        run(command)


@pytest.mark.parametrize("spec", ["4", "absent.json"])
def test_a_table_that_is_no_version_and_no_file_is_misuse(spec):
    result = run(f"match random random --table {spec}")
    assert result.exit_code == 2 and f"'{spec}' is not" in result.output


def test_a_trace_without_a_table_takes_the_one_that_is_named(tmp_path):
    (assumed,) = printed("replay verify no-table-trace.xml")["verdicts"]
    assert (assumed["status"], assumed["detail"]) == ("exact", "10 frames")
    assert "table 1 is used" in assumed["notes"][0]

    trace = tmp_path / "samples" / "no-table-trace.xml"
    trace.write_text(trace.read_text().replace("Worker", "Drone"))
    with pytest.raises(InputError, match=r"unknown type 'Drone'.*--table"):
        run("replay analyze no-table-trace.xml")
    (named,) = printed("replay verify no-table-trace.xml --table two-races.json")["verdicts"]
    assert (named["status"], named["notes"]) == ("exact", [])
    assert printed("replay view no-table-trace.xml --table two-races.json")["pages"]


@pytest.mark.parametrize("name", ["trace.json", "no-table-trace.xml"])
def test_a_trace_in_json_or_without_a_table_becomes_a_page(name, tmp_path):
    (page,) = printed(f"replay view {name}")["pages"]
    assert (tmp_path / "samples" / page).is_file()
    assert open_replay(name).last_frame == 10


@pytest.mark.parametrize("agent", ["a3n", "worker-rush"])
def test_each_race_trains_its_own_workers(agent, tmp_path):
    game = f"match {agent} {agent} {TABLE} --map two-races.xml --frames 70"
    states = list(open_replay(tmp_path / "samples" / printed(game)["replay"]).states())
    born = {unit.type for state in states for unit in state.units if unit.id not in states[0].by_id}
    assert born == {"Worker", "Drone"}
