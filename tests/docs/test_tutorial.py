"""The pages and examples for a first bot: the tutorial, the rules, the API and `examples/`."""

import re
import shlex
import sys

import pytest

from bot.agents import load_agent
from bot.arena.job import GameJob, Terms
from bot.arena.maps import resolve_map
from bot.arena.match import play
from bot.arena.players import resolve_player
from engine.budget import Budget
from engine.state import SYMBOLS
from engine.table import builtin_table
from tests.docs import api
from tests.docs.pages import ROOT, blocks, output_of

TUTORIAL = ROOT / "docs/tutorial.md"
SHORT_GAME = "--frames 10 --iterations 2 --pregame 0"
SHORTENED = {
    "match": SHORT_GAME,
    "tournament": f"{SHORT_GAME} --rounds 1 --workers 1",
    "evolve": f"{SHORT_GAME} --generations 0 --parents 2 --check-rounds 0 --workers 1",
}


def test_the_tutorials_commands_run_on_its_files(tmp_path):
    saved = r"Save this as `(\S+)`:\n\n```\w+\n(.*?)^```"
    for name, text in re.findall(saved, TUTORIAL.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        (tmp_path / name).write_text(text, "utf-8")
    for line in "".join(blocks(TUTORIAL, "sh")).splitlines():
        _, command, *words = shlex.split(line)
        options = SHORTENED.get(command, "").split()
        output = output_of([sys.executable, "-Pm", "bot", command, *words, *options], tmp_path)
        assert command != "match" or "after 10 frames (frame limit)" in output, line
    assert load_agent(str(tmp_path / "patient.toml")).build(0).squad == 3


def wins(agent, opponent, map_name, seat):
    players = resolve_player(agent), resolve_player(opponent)
    job = GameJob(
        players=players[::-1] if seat else players,
        map=resolve_map(map_name, builtin_table()),
        terms=Terms(budget=Budget(iterations=500), pregame_ms=0),
    )
    record = play(job)
    return record.result.winner == seat and record.seats[seat].illegal == 0


def test_the_tutorials_script_beats_light_rush(tmp_path):
    (tmp_path / "first.py").write_text(blocks(TUTORIAL, "python")[0], "utf-8")
    assert wins(f"py:{tmp_path / 'first.py'}:First", "light-rush", "plains16x16", 0)


@pytest.mark.parametrize(("seat", "map_name"), [(0, "duel8x8"), (1, "plains16x16")])
def test_the_example_script_is_short_and_beats_light_rush(seat, map_name):
    path = ROOT / "examples/script.py"
    assert len(path.read_text("utf-8").splitlines()) <= 30
    assert wins(f"py:{path}:Heavies", "light-rush", map_name, seat)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_example_search_beats_random(seat):
    assert wins(f"py:{ROOT / 'examples/search.py'}:MonteCarlo", "random", "duel8x8", seat)


def test_the_api_page_is_that_of_the_docstrings():
    assert api.PAGE.read_text("utf-8") == api.page(), "renew it: python -m tests.docs.api"


def numbers_of(unit):
    damage = " to ".join(map(str, sorted({unit.min_damage, unit.max_damage})))
    return {
        "cost": unit.cost,
        "hit points": unit.hp,
        "damage": damage if unit.can_attack else "",
        "range": unit.attack_range if unit.can_attack else "",
        "time to make": unit.produce_time,
        "time to move": unit.move_time if unit.can_move else "",
        "sight": unit.sight_radius,
        "makes": ", ".join(unit.produces),
    }


def test_the_rules_page_has_the_numbers_of_the_tables():
    page = " ".join((ROOT / "docs/rules.md").read_text("utf-8").split())
    usual = {unit.name: numbers_of(unit) for unit in builtin_table().types if not unit.is_resource}
    for name, numbers in usual.items():
        row = " | ".join(map(str, [name, f"`{SYMBOLS[name]}`", *numbers.values()]))
        assert " ".join(f"| {row} |".split()) in page
    for version in 1, 3:
        sentences = []
        for name, numbers in usual.items():
            own = numbers_of(builtin_table(version)[name]).items()
            changes = [f"{key} {value}" for key, value in own if value != numbers[key]]
            sentences += [f"{name}: {', '.join(changes)}."] if changes else []
        assert f"| {version} | {' '.join(sentences)} |" in page
    worker = builtin_table()["Worker"]
    (attack_time,) = {unit.attack_time for unit in builtin_table().types if unit.can_attack}
    assert f"Every attack takes {attack_time} frames" in page
    assert f"{worker.harvest_time} frames to harvest a load of {worker.harvest_amount}" in page
