"""The Python examples and the presets of the manual, and those of the first release's manual."""

import re
import shutil
import sys
import tomllib
from contextlib import closing

import pytest

from bot.agents import load_agent
from engine.budget import Deadline
from engine.game import Game
from engine.maps import own_map
from engine.table import builtin_table
from tests.docs.pages import ROOT, STORED_REPLAY, blocks, output_of
from tests.release.settings import assert_holds

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "tests/release/examples.md"]
PRINTED = {
    "print(trial)": r"\b20\b",
    "print(replay.outcome())": r"^Draw at frame 120",
    "runner.map(factorial": r"^\[1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880\]$",
    "print(score.games": r"^2( [01]\.\d+){3}$",
}
"""What an example prints, by a piece of its source."""


def examples(language, pattern):
    """One that stands on two pages runs once."""
    names = {}
    for page in PAGES:
        for number, source in enumerate(blocks(page, language), start=1):
            if re.search(pattern, source, re.MULTILINE | re.DOTALL):
                names.setdefault(source, f"{page.stem}-{number}")
    assert names
    return pytest.mark.parametrize("source", names, ids=list(names.values()))


@examples("python", r"\A(?!.*^class \w+\(\w*(Agent|Bot)\))")
def test_a_program_runs(tmp_path, source):
    """As it stands, but that a tournament has one round."""
    (tmp_path / "example.py").write_text(re.sub(r"rounds=\d+", "rounds=1", source), "utf-8")
    shutil.copy(STORED_REPLAY, tmp_path / "game.replay")
    output = output_of([sys.executable, "example.py"], tmp_path)
    for piece, expected in PRINTED.items():
        assert piece not in source or re.search(expected, output, re.MULTILINE), output


@examples("python", r"^class \w+\(\w*(Agent|Bot)\)")
def test_an_agent_gives_legal_orders(tmp_path, source):
    (path := tmp_path / "example.py").write_text(source, "utf-8")
    name = re.search(r"^class (\w+)\(\w*(Agent|Bot)\)", source, re.MULTILINE)[1]
    game = Game(own_map("duel8x8", builtin_table()))
    with closing(load_agent(f"py:{path}:{name}").build(0)) as agent:
        orders = agent.act(game.state(), 0, Deadline(iterations=5))
    accepted, refused = game.vet(0, orders)
    assert accepted and not refused


@examples("toml", r'^(extends|kind) = (?!"py:)')
def test_a_preset_sets_what_it_says(tmp_path, source):
    (path := tmp_path / "example.toml").write_text(source, "utf-8")
    assert_holds(load_agent(str(path)), tomllib.loads(source))
