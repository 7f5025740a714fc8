import random
import subprocess
import sys

import pytest

from engine.compiler.cache import kernel_folder
from engine.compiler.jit import INTERPRETED, entry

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


def test_the_folder_follows_the_source_its_imports_and_the_flags(tmp_path, monkeypatch):
    def folder(version, imported, bounds_checked=False):
        root = tmp_path / version
        (root / "engine").mkdir(parents=True)
        (root / "engine/top.py").write_text("from engine.low import X\n")
        (root / "engine/low.py").write_text(imported)
        (root / "engine/unrelated.py").write_text(version)
        monkeypatch.setattr("engine.compiler.cache._PACKAGES_ROOT", root)
        return kernel_folder(str(root / "engine/top.py"), bounds_checked=bounds_checked)

    first = folder("a", "X = 1")
    assert folder("b", "X = 1") == first
    assert folder("c", "X = 2") != first
    assert folder("d", "X = 1", bounds_checked=True) != first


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
