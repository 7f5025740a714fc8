"""Fetching the game from a package index of our own, and finding a JDK and a user's build."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.java import download
from bot.java.cache import cached_folder
from bot.java.installation import find_installation
from bot.java.launcher import host_class_path, java_tool
from engine.errors import InputError, UserError
from tests.disk import files_limited_to
from tests.java import needs_java


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MICRORTS_BOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The one file of an index in a folder, which is all that pip is set to use."""
    project = tmp_path / "simple" / download.PROJECT
    project.mkdir(parents=True)
    (project / "index.html").write_text(f'<a href="../../{download.ARCHIVE}#sha256=0">file</a>')
    path = tmp_path / download.ARCHIVE
    with tarfile.open(path, "w:gz") as tar:
        for name in ("gym_microrts/microrts/microrts.jar", "setup.py"):
            member = tarfile.TarInfo(f"{download.RELEASE}/{name}")
            member.size = 3
            tar.addfile(member, io.BytesIO(b"jar"))
    monkeypatch.setattr(download, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", project.parent.as_uri())
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    return path


def test_the_game_is_fetched_once_and_only_it_is_unpacked(archive):
    folder = download.downloaded_game()
    archive.unlink()
    assert download.downloaded_game() == folder
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"microrts.jar": b"jar"}


def test_an_extra_index_is_tried_after_the_first(archive, tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", os.environ["PIP_INDEX_URL"])
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "empty").as_uri())
    assert (download.downloaded_game() / "microrts.jar").is_file()


def test_a_file_with_another_hash_is_refused_and_not_kept(archive, cache):
    archive.write_bytes(archive.read_bytes() + b"\0")
    with pytest.raises(UserError, match=r"SHA-256.*--microrts"):
        download.downloaded_game()
    assert not (cache / "java" / download.RELEASE).exists()


def test_a_download_that_cannot_be_written_is_not_kept(archive):
    with files_limited_to(2), pytest.raises(UserError, match="cannot write"):
        download.downloaded_game()
    assert (download.downloaded_game() / "microrts.jar").read_bytes() == b"jar"


@needs_java
def test_a_launcher_that_cannot_be_written_is_not_kept(java_game, cache, tmp_path):
    shutil.copy(java_game.class_path[0], tmp_path)
    installation = find_installation(tmp_path)
    with files_limited_to(2000), pytest.raises(UserError, match="room in the cache"):
        host_class_path(installation)
    assert not list(cache.rglob("*.class"))


def test_a_folder_whose_filling_was_killed_is_filled_again():
    script = (
        "import os; from bot.java.cache import cached_folder; "
        "cached_folder('shared', lambda folder: [(folder / 'half').touch(), os._exit(9)])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    folder = cached_folder("shared", lambda folder: (folder / "whole").touch())
    assert list(folder.iterdir()) == [folder / "whole"]


def test_a_cached_folder_is_filled_once_however_many_ask():
    fills = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: cached_folder("shared", fills.append), range(8)))
    assert len(fills) == len(folders) == 1


def test_without_a_jdk_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(UserError, match=r"needs a JDK.*apt install"):
        java_tool("javac")


def test_a_users_build_is_its_classes_and_libraries_without_the_bots(tmp_path):
    with pytest.raises(InputError, match="holds no built microRTS"):
        find_installation(tmp_path)
    for name in ("bin/rts/GameState.class", "lib/jdom.jar", "lib/bots/Coac.jar"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_installation(tmp_path).class_path == (tmp_path / "bin", tmp_path / "lib/jdom.jar")
