"""The process that the jar starts, without a JVM."""

import subprocess
import zipfile

from bot.entry.packed_agent import pack
from tests.bot.arena.processes import is_running, started, wait_until

PARENT = """
import subprocess, sys
from pathlib import Path
from engine.agent import Agent

class Parent(Agent):
    def __init__(self, note):
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        Path(note).write_text(str(child.pid))

    def act(self, state, player, deadline):
        return []
"""


def test_an_agents_children_end_when_the_input_closes(tmp_path):
    agent, note, jar = tmp_path / "parent.py", tmp_path / "pid", tmp_path / "entry.jar"
    agent.write_text(PARENT)
    with zipfile.ZipFile(jar, "w") as archive:
        for name, content in pack(f"py:{agent}:Parent", [f"note={note}"], []).members().items():
            archive.writestr(name, content)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with started("-m", "bot", "serve-entry", jar, **pipes) as service:
        assert service.stdout.readline()
        child = int(note.read_text())
        assert is_running(child)
        service.stdin.close()
        assert service.wait(60) == 0
    wait_until(lambda: not is_running(child))
