import inspect
import itertools
import random
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.compiler.cache import kernel_folder
from engine.compiler.jit import INTERPRETED, entry
from engine.kernels import entries

COUNT_COMPILES = """
from numba.core import event
from bot.agents import load_agent, preset_names
with event.install_recorder("numba:compile") as compiles:
    for name in preset_names():
        load_agent(name).warm_up()
print(len(compiles.buffer))
"""


def test_a_second_process_compiles_nothing():
    command = [sys.executable, "-P", "-c", COUNT_COMPILES]
    subprocess.run(command, check=True, capture_output=True)
    second = subprocess.run(command, check=True, capture_output=True, text=True)
    assert second.stdout.split()[-1] == "0"


@pytest.fixture
def folder_of(tmp_path, monkeypatch):
    """The folder for a source file, in a new tree each time."""
    roots = (tmp_path / str(number) for number in itertools.count())

    def folder(files, source="engine/sub/top.py", bounds_checked=False):
        root = next(roots)
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(text.encode())
        monkeypatch.setattr("engine.compiler.cache._ROOT", root)
        return kernel_folder(str(root / source), bounds_checked=bounds_checked)

    return folder


@pytest.mark.parametrize(
    ("statement", "imported"),
    [
        ("import engine.low", "engine/low.py"),
        ("import os, bot.low as low", "bot/low.py"),
        ("import engine.other.low", "engine/other/__init__.py"),
        ("import protocol", "protocol/__init__.py"),
        ("from engine.low import X", "engine/low.py"),
        ("from engine.low import *", "engine/low.py"),
        ("from engine import X", "engine/__init__.py"),
        ("from engine import first, low", "engine/low.py"),
        ("from engine import first as one, low as two", "engine/low.py"),
        ("from engine import (\n    first,  # (why)\n    low,\n)", "engine/low.py"),
        ("from engine import(low)", "engine/low.py"),
        ("from engine \\\r\n\timport first, \\\n low", "engine/low.py"),
        ("from . import low", "engine/sub/low.py"),
        ("from . import X", "engine/sub/__init__.py"),
        ("from .low import X", "engine/sub/low.py"),
        ("from .bot import X", "engine/sub/bot.py"),
        ("from .. import X", "engine/__init__.py"),
        ("from ..other.low import X", "engine/other/low.py"),
        ("def late():\n    from engine.low import X", "engine/low.py"),
        ("if True: import os; from engine import low", "engine/low.py"),
        ("import neighbour", "engine/sub/neighbour.py"),
        ("import engine.between", "bot/low.py"),
    ],
)
def test_the_folder_follows_every_form_of_import(folder_of, statement, imported):
    files = {
        "engine/sub/top.py": statement + "\n",
        "engine/between.py": "import engine.sub.top\nfrom bot.low import X\n",
        imported: "X = 1",
    }
    first = folder_of(files)
    assert folder_of(files | {imported: "X = 2"}) != first
    assert folder_of(files | {"engine/unrelated.py": "X = 2"}) == first


def test_the_folder_follows_the_source_and_the_flags_but_not_libraries(folder_of):
    files = {"engine/sub/top.py": "import numpy\n"}
    first = folder_of(files)
    assert folder_of({"engine/sub/top.py": "import numpy\nX = 1\n"}) != first
    assert folder_of(files, bounds_checked=True) != first
    assert folder_of(files | {"numpy/__init__.py": "X = 1"}) == first


@pytest.mark.parametrize("place", ["engine/moved.py", "engine/compiler/deeper/moved.py"])
def test_moving_the_module_changes_no_folder(tmp_path, place):
    def folder(kernel_folder):
        return kernel_folder(entries.__file__, bounds_checked=False)

    (moved := tmp_path / place).parent.mkdir(parents=True)
    shutil.copy(inspect.getmodule(kernel_folder).__file__, moved)
    module = runpy.run_path(str(moved))
    assert folder(module["kernel_folder"]) == folder(kernel_folder.__wrapped__)
    followed = module["_with_imports"](Path(entries.__file__).resolve())
    assert Path(inspect.getfile(entry)).resolve() in followed


def double(number):
    return 2 * number


def flipped(content):
    place = random.Random(len(content)).randrange(len(content))
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


DAMAGE = {
    "emptied": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "holed": lambda content: content[:100] + bytes(100) + content[200:],
    "flipped": flipped,
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    if INTERPRETED:
        pytest.skip("nothing is compiled")
    monkeypatch.setattr("engine.compiler.jit.kernel_folder", lambda *_, **__: tmp_path)
    return tmp_path


def is_compiled_anew(number):
    """A new dispatcher knows only what is on the disk."""
    kernel = entry(double)
    assert kernel(number) == 2 * number
    return not kernel.stats.cache_hits


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_file_is_compiled_again_once(cache, pattern, damage):
    assert is_compiled_anew(21)
    (file,) = cache.glob(pattern)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert is_compiled_anew(21)
    assert not is_compiled_anew(21)


def test_the_code_of_another_signature_is_not_run(cache):
    assert is_compiled_anew(21) and is_compiled_anew(0.25)
    for_integers, for_floats = sorted(cache.glob("*.nbc"))
    for_floats.write_bytes(for_integers.read_bytes())
    assert is_compiled_anew(0.25)
