"""`package`, and the wheels that it writes."""

import os
import platform
import subprocess
import sys

import pytest

from bot.entry.distribution import write_wheel, zipped
from bot.entry.jar import PAGE, EntryNames
from bot.entry.offline import Platform, Target, download_wheels
from engine.errors import UserError
from tests.java import needs_java

READER = """
from pathlib import Path
from engine.agent import Agent

class Reader(Agent):
    def act(self, state, player, deadline):
        return eval(Path(__file__).with_name("orders.txt").read_text())
"""


def python(*arguments, cwd, **variables):
    command = [sys.executable, "-P", *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )


def package(folder, *arguments):
    return python("-m", "bot", "package", "--out", "my entry", *arguments, cwd=folder)


def fake_wheel(folder, name, tag, *requirements):
    info = f"{name}-1.dist-info"
    headers = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1"]
    headers += [f"Requires-Dist: {each}" for each in requirements]
    files = {f"{info}/METADATA": "\n".join(headers), f"{info}/WHEEL": "Wheel-Version: 1.0"}
    path = folder / f"{name}-1-{tag}.whl"
    path.write_bytes(zipped(files))
    return path


@needs_java
def test_an_entry_is_written_only_once_its_agent_plays_from_the_jar(tmp_path):
    (tmp_path / "reader.py").write_text(READER)
    (tmp_path / "orders.txt").write_text("[]")
    arguments = ["--agent", "py:reader.py:Reader", "--name", "Reader"]
    run = package(tmp_path, *arguments)
    assert run.returncode == 1 and "orders.txt" in run.stderr and "--include" in run.stderr
    assert not (tmp_path / "my entry").exists()

    assert package(tmp_path, *arguments, "--include", "orders.txt").returncode == 0
    page, jar, wheel = sorted((tmp_path / "my entry").iterdir())
    assert (jar.name, wheel.suffix) == ("Reader.jar", ".whl")
    assert f"pip install {wheel.name}\n" in page.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="manylinux")
def test_the_instructions_work_where_pythonpath_makes_pip_reject_binary_wheels(tmp_path):
    (tmp_path / "_manylinux.py").write_text("def manylinux_compatible(*_): return False")
    native = fake_wheel(tmp_path, "native", f"py3-none-manylinux2014_{platform.machine()}")
    page = EntryNames("Mine").render(PAGE, target=None, python="3", requirements=[native.name])
    install = next(line for line in page.splitlines() if "pip install" in line).split()[1:]
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
    usual, ours = (
        subprocess.run([sys.executable, *words, "--dry-run", "--no-index"], **options).returncode
        for words in (["-m", "pip", "install", native.name], install)
    )
    assert (usual, ours) == (1, 0)


def test_a_folder_with_files_is_left_alone(tmp_path):
    notes = tmp_path / "my entry" / "README.md"
    notes.parent.mkdir()
    notes.write_text("mine")
    run = package(tmp_path, "--agent", "light-rush")
    assert run.returncode == 2 and "is not empty" in run.stderr
    assert [path.read_text() for path in notes.parent.iterdir()] == ["mine"]


def test_the_wheel_installs_and_packs_itself_again_without_a_source_tree(tmp_path):
    wheel, site = write_wheel(tmp_path), tmp_path / "site"
    options = ["--no-index", "--no-deps", "--no-compile", "--target", site]
    assert python("-m", "pip", "install", *options, wheel, cwd=tmp_path).returncode == 0
    assert (site / "bin" / "microrts-bot").is_file()
    assert (site / "bot" / "entry" / "templates" / "ProxyAI.java").is_file()
    code = "import bot.entry.distribution as d; print(d.__file__); d.write_wheel(d.Path())"
    assert python("-c", code, cwd=site, PYTHONPATH=str(site)).stdout.startswith(str(site))
    assert (site / wheel.name).read_bytes() == wheel.read_bytes()


def test_wheels_are_fetched_for_the_organisers_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    there = 'there; sys_platform == "win32" and python_version == "3.30"'
    ours = fake_wheel(tmp_path, "ours", "py3-none-any", "native", 'absent; extra == "test"')
    fake_wheel(tmp_path, "native", "cp311-cp311-manylinux2014_x86_64")
    expected = {
        fake_wheel(tmp_path, "native", "cp330-cp330-win_amd64", there).name,
        fake_wheel(tmp_path, "there", "py3-none-any").name,
    }
    download_wheels(ours, [], Target(platform=Platform.WINDOWS, python="3.30"), tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == expected
    with pytest.raises(UserError, match=r"(?s)3\.11 on macos-arm64.*native"):
        download_wheels(ours, [], Target(platform=Platform.MACOS), tmp_path / "other")
