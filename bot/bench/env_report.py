"""The speed of the learning environment, beside that of MicroRTS-Py."""

import shutil
import subprocess
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson
from rich.table import Table as Grid

from bot.bench import env_rate
from bot.files import user_path
from bot.processes import Child
from bot.replay.output import text_table
from engine.errors import InputError, UserError

_VARIANTS: dict[str, dict[str, Any]] = {
    "bot.rl": {},
    "bot.rl, dtype=uint8": {"dtype": "uint8"},
    "bot.rl, copy=False": {"copy": False},
}


@dataclass(frozen=True, kw_only=True)
class Rate:
    """Steps of single games."""

    per_s: float
    per_cpu_s: float


@dataclass(frozen=True, kw_only=True)
class EnvReport:
    ours: dict[str, Rate]
    microrts_py: Rate | None

    def table(self) -> Grid:
        theirs, rows = self.microrts_py, []
        for name, rate in (self.ours | ({"MicroRTS-Py": theirs} if theirs else {})).items():
            row = [name, f"{rate.per_s:,.0f}", f"{rate.per_cpu_s:,.0f}"]
            if theirs:
                row += (
                    f"{rate.per_s / theirs.per_s:.0f}",
                    f"{rate.per_cpu_s / theirs.per_cpu_s:.0f}",
                )
            rows.append(row)
        headings = ("environment", "steps/s", "steps/CPU s", "ratio", "CPU ratio")[: len(rows[0])]
        title = f"{env_rate.GAMES} games on {env_rate.MAP} against light-rush"
        return text_table(headings, rows, range(1, len(headings)), title=title)


def measure(seconds: float, python: str | None, microrts: Path | None) -> EnvReport:
    """`python` is an interpreter that has MicroRTS-Py."""
    if not find_spec("gymnasium"):
        raise UserError('--env needs the extra `rl`: run pip install ".[rl]" in the project')
    theirs = None if python is None else _rate_of_microrts_py(python, seconds)
    ours = {name: _own_rate(seconds, microrts=microrts, **each) for name, each in _VARIANTS.items()}
    return EnvReport(ours=ours, microrts_py=theirs)


def _own_rate(seconds: float, **settings: Any) -> Rate:
    from bot.rl.env import MicroRtsVectorEnv

    env = MicroRtsVectorEnv(env_rate.GAMES, map=env_rate.MAP, opponent="light-rush", **settings)
    with closing(env):
        env.reset(seed=0)
        sizes = env.action_plane_space.nvec
        return Rate(**env_rate.steps_per_second(env.action_masks, env.step, sizes, seconds))


def _rate_of_microrts_py(python: str, seconds: float) -> Rate:
    program = shutil.which(python) or shutil.which(user_path(python))
    if program is None:
        raise InputError(f"--microrts-py takes a Python program, and {python} is none")
    command = [program, env_rate.__file__, str(seconds)]
    with Child(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        output, errors = child.communicate()
    if child.returncode or not output.strip().endswith(b"}"):
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or "it gave no figures"
        raise UserError(f"{python} could not run MicroRTS-Py (gym-microrts): {cause}")
    return Rate(**orjson.loads(output.splitlines()[-1]))
