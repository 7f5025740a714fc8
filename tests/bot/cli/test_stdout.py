"""What a player prints is no part of a command's results."""

import os
import subprocess
import sys

import orjson
import pytest

NOISY = """
import atexit, os, subprocess, sys, threading
from engine.agent import Agent

def noise():
    print("noise")
    print("noise", file=sys.__stdout__)
    sys.stdout.buffer.write(b"noise\\n")
    os.write(1, b"noise\\n")
    subprocess.run([sys.executable, "-S", "-c", "print('noise')"])
    threading.Thread(target=print, args=["noise"]).start()

noise()
atexit.register(print, "noise")

class Noisy(Agent):
    def __init__(self):
        noise()

    def act(self, state, player, deadline):
        noise()
        return []
"""


@pytest.mark.parametrize(
    "arguments",
    [
        "match py:noisy.py:Noisy py:noisy.py:Noisy --map duel8x8",
        "match py:noisy.py:Noisy py:noisy.py:Noisy --map duel8x8 --json",
        "tournament py:noisy.py:Noisy py:noisy.py:Noisy --maps duel8x8 --workers 1 --out t --json",
    ],
)
def test_a_players_prints_go_to_standard_error(tmp_path, arguments):
    (tmp_path / "noisy.py").write_text(NOISY)
    command = [sys.executable, "-P", "-m", "bot", *arguments.split(), "--frames", "1"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "noise" in run.stderr
    assert "noise" not in run.stdout
    assert orjson.loads(run.stdout) if "--json" in arguments else "frame" in run.stdout


@pytest.mark.parametrize("words", ["agents a3n", "match light-rush random --map duel8x8 --json"])
def test_a_reader_that_has_gone_brings_no_traceback(tmp_path, words):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-P", "-m", "bot", *words.split()]
    with os.fdopen(writing, "wb") as pipe:
        run = subprocess.run(command, cwd=tmp_path, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 1
    assert "BrokenPipeError" not in run.stderr
