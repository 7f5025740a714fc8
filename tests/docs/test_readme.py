"""Each command of the README, as it stands there but for options that make its games short."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import ROOT, STORED_REPLAY, blocks, output_of

LINES = "".join(blocks(ROOT / "README.md", "sh")).replace("\\\n", "").splitlines()
COMMANDS = [words for line in LINES if (words := shlex.split(line, comments=True))]

NOT_RUN = {
    "./run_tests.sh": "it is what runs this test",
    ". .venv/bin/activate": "the tests have an environment already",
    "java -cp": "it needs a built checkout of microRTS, and connects to a fixed port",
}
SHORT_GAME = "--frames 10 --iterations 2 --pregame 0"
STAND_INS = {"open": "basesWorkers8x8A", "9898": "0"}
"""One map for a set of them, and a free port for a fixed one."""
RUNS = {
    "./run_bot.sh": (SHORT_GAME, "after 10 frames", "replays/*.replay"),
    "microrts-bot match": (SHORT_GAME, "after 10 frames", "**/*.replay"),
    "microrts-bot replay view": ("", r"\.html", "*.html"),
    "microrts-bot tournament": (f"{SHORT_GAME} --workers 1", "Standings", "runs/*/report.html"),
    "microrts-bot bench": ("--seconds 0.01", "Java", None),
    "microrts-bot package": ("", r"\.jar", "*/*.whl"),
}
"""By a command's start: the options to add, what it must print, and a file that it must write."""
WITHOUT_JAVA_WARM_UP = [
    sys.executable,
    "-Pc",
    "import bot.bench.report as r, bot.cli.main as cli; r._LEAST_WARM_UP_S = 0; cli.main()",
]


def starts_in(table, words):
    return [start for start in table if " ".join(words).startswith(start)]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A folder in which `run_bot.sh` takes the tests' environment for its own."""
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    for name in "run_bot.sh", "pyproject.toml", ".python-version":
        shutil.copy(ROOT / name, tmp_path)
    (python := tmp_path / ".venv/bin/python").parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    output_of(["sh", "-c", "(pwd -P; cksum <pyproject.toml) >.venv/installed-from"], tmp_path)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    return tmp_path


@pytest.mark.parametrize(
    "words", [each for each in COMMANDS if not starts_in(NOT_RUN, each)], ids=" ".join
)
def test_a_command_runs(request, checkout, words):
    starts = starts_in(RUNS, words)
    assert starts, "list this command in RUNS or in NOT_RUN"
    options, printed, written = RUNS[starts[0]]
    if re.search("java|package", " ".join(words)):
        request.getfixturevalue("java_game")
    if words[1:2] == ["replay"]:
        # In place of the files that the README's other commands write.
        for name in re.findall(r"--replay (\S+)", " ".join(LINES)):
            shutil.copy(STORED_REPLAY, checkout / name)
    command = [STAND_INS.get(word, word) for word in words]
    if words[1:2] == ["bench"]:
        command[:1] = WITHOUT_JAVA_WARM_UP
    if "--listen" in words:
        assert says_that_it_listens(command, checkout)
    else:
        output = output_of(command + options.split(), checkout)
        assert re.search(printed, output), output
        assert written is None or list(checkout.glob(written))


def says_that_it_listens(command, folder):
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as bot:
        try:
            return any("listening" in line for line in bot.stderr)
        finally:
            bot.terminate()
