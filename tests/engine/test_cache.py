import subprocess
import sys

from engine.cache import kernel_folder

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
        monkeypatch.setattr("engine.cache._PACKAGES_ROOT", root)
        return kernel_folder(str(root / "engine/top.py"), bounds_checked=bounds_checked)

    first = folder("a", "X = 1")
    assert folder("b", "X = 1") == first
    assert folder("c", "X = 2") != first
    assert folder("d", "X = 1", bounds_checked=True) != first
