"""A `py:` player has its own modules, whoever else is loaded."""

import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.agents import load_agent
from engine.errors import InputError

AGENT = """
import importlib, os, pickle, sys, threading
from engine.agent import Agent
{top}
class Mine(Agent):
    def act(self, *_):
        {body}
"""
NEIGHBOURS = {
    "tactics.py": "from dataclasses import dataclass\nNAME = {0!r}\nseen = []\n"
    "@dataclass\nclass Plan:\n    name: 'str' = NAME",
    "pack/__init__.py": "from .deep import NAME",
    "pack/deep.py": "import tactics\nNAME = tactics.NAME",
    "loose/part.py": "from pack.deep import NAME",
    "lib/shelved.py": "NAME = {0!r}",
}
SHELF = "sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))"


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def written(folder, body, top="", files=NEIGHBOURS):
    texts = {name: text.format(folder.name) for name, text in files.items()}
    for name, text in (texts | {"agent.py": AGENT.format(top=top, body=body)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return f"py:{folder / 'agent.py'}:Mine"


def answer(factory):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(factory.build(0).act).result()


def in_another_process(*factories):
    program = (
        "import pickle, sys; recipes = pickle.load(sys.stdin.buffer);"
        "print(*(each.build(0).act() for each in recipes))"
    )
    command, sent = [sys.executable, "-P", "-c", program], pickle.dumps(factories)
    return subprocess.check_output(command, input=sent).decode().split()


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("import tactics", "return tactics.NAME"),
        ("", "from tactics import NAME; return NAME"),
        ("from pack import *", "return NAME"),
        ("", "import pack.deep; return pack.deep.NAME"),
        ("", "import loose.part as part; return part.NAME"),
        ("", "from loose import part; return part.NAME"),
        ("from . import tactics", "return tactics.NAME"),
        ("", "return importlib.import_module('pack.' + 'deep').NAME"),
        ("", "return vars(importlib.import_module('tactics'))['NAME']"),
        ("", "return __import__('tactics').NAME"),
        ("", "return pickle.loads(b'ctactics\\nPlan\\n.')().name"),
        ("", "return pickle.loads(b'cown_agent_0.pack.deep\\nNAME\\n.')"),
        ("import tactics", "return pickle.loads(pickle.dumps(tactics.Plan())).name"),
        (SHELF, "import shelved; return shelved.NAME"),
        ("", f"{SHELF}; import shelved; return shelved.NAME"),
        ("sys.path.insert(0, os.path.dirname(__file__))", "import tactics; return tactics.NAME"),
    ],
)
def test_neighbours_of_the_same_name_are_each_players_own(tmp_path, top, body):
    factories = [load_agent(written(tmp_path / name, body, top)) for name in ("new", "old")]
    assert [answer(each) for each in factories * 2] == ["new", "old"] * 2


def test_the_same_file_twice_shares_nothing(tmp_path):
    spec = written(tmp_path, "from tactics import seen; seen.append(1); return len(seen)")
    first, second = load_agent(spec), load_agent(spec)
    assert [answer(each) for each in (first, first, second)] == [1, 2, 1]


def test_a_player_does_not_find_anothers_neighbour(tmp_path):
    answer(load_agent(written(tmp_path / "rich", "importlib.import_module('tactics')")))
    with pytest.raises(InputError, match="line 4: ModuleNotFoundError: No module named 'tactics'"):
        load_agent(written(tmp_path / "poor", "pass", "import tactics", files={}))


def test_a_neighbour_hides_nothing_that_is_installed(tmp_path):
    files = dict.fromkeys(["json.py", "psutil.py", "engine/__init__.py"], "1 / 0")
    factory = load_agent(written(tmp_path, "return psutil.__name__", "import json, psutil", files))
    assert (answer(factory), list(factory.settings["files"])) == ("psutil", ["agent.py"])


def test_neighbours_travel_to_a_worker_that_lacks_them(tmp_path):
    body = "import loose.part; return loose.part.NAME"
    factories = [load_agent(written(tmp_path / "all" / name, body)) for name in ("new", "old")]
    shutil.rmtree(tmp_path / "all")
    assert in_another_process(*factories) == ["new", "old"]


def test_a_neighbours_cached_kernel_loads_in_a_later_run(tmp_path):
    files = {"fast.py": "import numba\n@numba.njit(cache=True)\ndef size(): return len({0!r})"}
    body = "import fast; return f'{fast.size()}:{len(fast.size.stats.cache_hits)}'"
    specs = [written(tmp_path / name, body, files=files) for name in ("new", "older")]
    assert in_another_process(*map(load_agent, specs)) == ["3:0", "5:0"]
    assert in_another_process(*map(load_agent, specs)) == ["3:1", "5:1"]


def test_a_player_is_made_of_what_it_imports_now_or_later(tmp_path):
    top = f"{SHELF}\nimportlib.import_module('she' + 'lved')"
    factory = load_agent(written(tmp_path, "import pack", top))
    assert set(factory.settings["files"]) == {"agent.py", *NEIGHBOURS} - {"loose/part.py"}


def test_an_exit_at_import_is_explained(tmp_path):
    with pytest.raises(InputError, match=r"agent.py, line 4: sys.exit\(0\) was called while"):
        load_agent(written(tmp_path, "pass", "sys.exit(0)"))


def test_agents_that_add_a_shared_folder_only_if_it_is_missing_each_get_their_own(tmp_path):
    source = """
import pathlib, sys
from engine.agent import Agent
lib = str(pathlib.Path(__file__).parents[1] / "lib")
if lib not in sys.path:
    sys.path.insert(0, lib)
import tactics
class Mine(Agent):
    def act(self, *_):
        import late
        return tactics.NAME, late.NAME
"""
    for version in ("v1", "v2"):
        for folder in ("agents", "lib"):
            (tmp_path / version / folder).mkdir(parents=True)
        for module in ("tactics", "late"):
            (tmp_path / version / "lib" / f"{module}.py").write_text(f"NAME = {version!r}")
        for name in "ab":
            (path := tmp_path / version / "agents" / f"{name}.py").write_text(source)
            assert load_agent(f"py:{path}:Mine").build(0).act() == (version, version)


@pytest.mark.parametrize(
    ("file", "top", "body"),
    [
        ("bot/tactics.py", "from bot.tactics import NAME", "pass"),
        ("bot/agents.py", "from bot import agents", "pass"),
        ("engine.py", "import engine", "engine.think()"),
        ("engine/agent.py", "", "pass"),
        ("protocol/__init__.py", "", "from protocol import NAME"),
    ],
)
def test_an_import_of_a_neighbour_with_one_of_our_names_names_the_clash(tmp_path, file, top, body):
    name = file.partition("/")[0]
    with pytest.raises(InputError, match=rf"is both .*\b{name} and a package of microrts-bot"):
        load_agent(written(tmp_path, body, top, {file: "NAME = 1"}))


def test_an_agent_inside_a_package_called_bot_is_told_of_the_clash(tmp_path):
    with pytest.raises(InputError, match=r"imports bot\.tactics\.NAME, but `bot` is both"):
        load_agent(written(tmp_path / "bot", "pass", "from bot.tactics import NAME"))


def test_a_folder_that_merely_has_one_of_our_names_is_no_clash(tmp_path):
    assert answer(load_agent(written(tmp_path / "engine", "return 1"))) == 1


def test_a_copy_of_this_project_beside_an_agent_is_no_clash(tmp_path):
    files = [f"{name}/py.typed" for name in ("bot", "engine", "protocol")] + ["engine/agent.py"]
    assert answer(load_agent(written(tmp_path, "return 1", files=dict.fromkeys(files, "")))) == 1
