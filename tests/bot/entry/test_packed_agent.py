"""A user's agent on its way through the jar."""

import sys
from importlib.metadata import version

import pytest
from structlog.testing import capture_logs

from bot.agents import load_agent
from bot.entry import packed_agent
from bot.entry.jar import write_jar
from engine.errors import InputError

AGENT = """
import json, engine.agent
from own_friend import NAME

class Mine(engine.agent.Agent):
    def act(self, state, player, deadline):
        import own_tools.deep
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's folder. The working folder is another."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def jar_of(folder, spec, *overrides):
    write_jar(folder / "entry.jar", {}, packed_agent.pack(spec, overrides, []).members())
    return folder / "entry.jar"


def test_a_chain_of_presets_travels_with_its_overrides(home):
    files = {"bases/base.toml": 'extends = "a2n"\nscripts.army = ["kiter"]'}
    write(home, files | {"mine.toml": 'extends = "bases/base.toml"\nunrestricted = 3'})
    spec, override = str(home / "mine.toml"), "scripts.workers=[nokav]"
    expected, jar = load_agent(spec, [override]).settings, jar_of(home, spec, override)
    (home / "mine.toml").unlink()
    (home / "bases/base.toml").unlink()
    assert packed_agent.unpack(jar).settings == expected != load_agent("a2n").settings


def test_the_learnt_preset_travels_exactly(home):
    with capture_logs() as logs:
        assert packed_agent.unpack(jar_of(home, "a3n")).settings == load_agent("a3n").settings
    assert logs == []


def test_an_own_agent_takes_what_it_imports_and_nothing_else(home):
    wanted = {
        "mine.py": AGENT,
        "own_friend.py": "import psutil\nNAME = 1",
        "own_tools/deep.py": "from . import other\nimport own_far",
        "own_far.py": "",
        "data/weights.txt": "1",
    }
    write(home, wanted | dict.fromkeys(["diary.py", "json.py", "engine/x.py", "data/.env"], ""))
    packed = packed_agent.pack(f"py:{home / 'mine.py'}:Mine", [], [home / "data"])
    assert set(packed.files) == set(wanted)
    assert (packed.agent, packed.requirements) == (
        "py:mine.py:Mine",
        [f"psutil=={version('psutil')}"],
    )
    with pytest.raises(InputError, match="outside the agent's folder"):
        packed_agent.pack(f"py:{home / 'mine.py'}:Mine", [], [home / ".."])


def test_a_module_that_the_organiser_cannot_install_is_refused(home, tmp_path):
    write(tmp_path, {"elsewhere/own_private.py": ""})
    sys.path.append(str(tmp_path / "elsewhere"))
    write(home, {"lone.py": AGENT.replace("from own_friend import NAME", "import own_private")})
    with pytest.raises(InputError, match="imports own_private, which did not come"):
        packed_agent.pack(f"py:{home / 'lone.py'}:Mine", [], [])


def test_another_build_is_warned_of_and_a_newer_format_refused(home, monkeypatch):
    jar = jar_of(home, "light-rush")
    monkeypatch.setattr(packed_agent, "fingerprint", lambda: "edited")
    with capture_logs() as logs:
        packed_agent.unpack(jar)
    assert "--force-reinstall" in logs[0]["event"]
    monkeypatch.setattr(packed_agent, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="entry format 1 is unknown"):
        packed_agent.unpack(jar)


def test_a_strangers_jar_is_refused(home):
    write_jar(home / "other.jar", {"Other.class": b""}, {})
    with pytest.raises(InputError, match="is not a jar as"):
        packed_agent.unpack(home / "other.jar")


def test_the_arguments_of_a_preset_that_extends_an_agent_are_packed(home):
    source = "from engine.agent import Agent\nclass Mine(Agent):\n    act = __init__ = "
    (home / "mine.py").write_text(source + "lambda self, **_: None")
    (home / "mine.toml").write_text('extends = "py:mine.py:Mine"\nname = "5"\n[mix]\na.b = [1]')
    packed = packed_agent.pack(str(home / "mine.toml"), ["shy=true"], [])
    arguments = load_agent(f"py:{home / 'mine.py'}:Mine", packed.overrides).arguments
    assert arguments == {"name": "5", "mix": {"a": {"b": [1]}}, "shy": True}
