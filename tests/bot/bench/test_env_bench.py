import sys

import orjson
import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from engine.errors import InputError, UserError
from tests.java import needs_java

STAND_IN = """
import types, numpy as np
class MicroRTSGridModeVecEnv:
    action_plane_space = types.SimpleNamespace(nvec=[6, 4])
    def __init__(self, self_play, games, ai2s, map_paths, autobuild=True):
        assert games == len(ai2s) == 24 and not autobuild
    def reset(self): print("a greeting")
    def get_action_mask(self): return np.ones((24, 1, 10))
    def step(self, actions): assert actions.shape == (24, 1, 2)
"""


def bench(*arguments):
    return CliRunner().invoke(app, ["bench", *arguments], catch_exceptions=False).stdout


@needs_java
def test_the_environment_is_shown_beside_the_other_pythons(tmp_path, monkeypatch):
    (envs := tmp_path / "gym_microrts/envs").mkdir(parents=True)
    (envs / "vec_env.py").write_text(STAND_IN)
    (envs.parent / "microrts_ai.py").write_text("lightRushAI = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    arguments = "--env", "--seconds=0.01", "--microrts-py", sys.executable
    report = orjson.loads(bench(*arguments, "--json"))
    assert report["ours"]["bot.rl"]["per_s"] > 0 < report["microrts_py"]["per_s"]
    assert bench(*arguments).splitlines()[-1].split()[::3] == ["MicroRTS-Py", "1"]


@pytest.mark.parametrize(
    ("python", "message"), [(sys.executable, "No module named 'gym_microrts'"), ("./no", "is none")]
)
def test_a_python_without_microrts_py_is_named(python, message):
    with pytest.raises(UserError, match=message):
        bench("--env", "--microrts-py", python)


@pytest.mark.parametrize(
    "arguments",
    [
        *(f"--fights a3n a3n {each}" for each in ("--agent=a3n-paper", "--set=a=1", "--java")),
        *(
            f"--fights a3n a3n {each}"
            for each in ("--seconds=1", "--state=x", "--scaling", "--env")
        ),
        *("--positions=9", "--maps=open", "--seed=1", "--workers=1", "--microrts-py=python"),
        *("--env --table=1", "--env --java", "--env --seed=1"),
    ],
)
def test_an_option_of_another_benchmark_is_refused(arguments):
    with pytest.raises(InputError, match=f"^{arguments.split()[-1].partition('=')[0]} "):
        bench(*arguments.split())
