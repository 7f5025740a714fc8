import json
import os
import subprocess
import sys

import pytest

from bot.agents import preset_names
from tests.golden.games import SETTINGS, STORED, Setting, first_difference, play

GOLDEN = json.loads(STORED.read_text())


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize("preset", preset_names())
def test_each_preset_plays_its_golden_games(preset, setting):
    frame = first_difference(play(preset, SETTINGS[setting]), GOLDEN[preset][setting])
    assert frame is None, f"play differs from frame {frame}; see tests/golden/games.py"


def test_a_change_to_play_shows_at_its_first_frame():
    """The two rushes play alike until their barracks stands and trains."""
    setting = SETTINGS["large"]
    frame = first_difference(play("heavy-rush", setting), GOLDEN["light-rush"]["large"])
    assert frame == 160


@pytest.mark.parametrize("preset", ["a3n", "htn-paper"])
def test_play_is_the_same_compiled_and_interpreted(preset):
    setting = Setting("skirmish10x10", "light-rush", 0, 45, iterations=3)
    program = f"from tests.golden.games import *; print(play({preset!r}, {setting!r}))"
    interpreted = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", program],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        cwd=STORED.parents[2],
        check=True,
        stdout=subprocess.PIPE,
        text=True,
    )
    assert first_difference(interpreted.stdout.splitlines()[-1], play(preset, setting)) is None
