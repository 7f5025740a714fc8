"""Bots that need a library, a newer engine or a newer JDK."""

import subprocess
import zipfile
from pathlib import Path

import pytest

from bot.arena.match import prepare
from bot.replay.format import Engine
from engine.errors import SetupError
from engine.outcome import Reason
from tests.bot.arena.games import game, job
from tests.java import needs_java

pytestmark = needs_java

on_both_engines = pytest.mark.parametrize("engine", list(Engine))

HELPER = "ai/helpers/Helper.class"
SOURCES = {
    "Helper.java": "package ai.helpers; "
    "public class Helper extends ai.PassiveAI { public static void touch() {} }",
    # Stands for a class of the engine, in a version that is newer than the download.
    "Sampler.java": "package util; "
    "public class Sampler { public static int newField; public static void newMethod() {} }",
}


@pytest.fixture(scope="module")
def classes(java_game, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    for name, text in SOURCES.items():
        (folder / name).write_text(text)
    options = ["-proc:none", "-cp", java_game.class_path[0], "-d", "."]
    needy = Path(__file__).with_name("Needy.java")
    subprocess.run(["javac", *options, needy, *SOURCES], cwd=folder, check=True)
    return folder


def write_jar(path, members):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        for name, content in members.items():
            jar.writestr(name, content)


@pytest.fixture
def needy(classes, tmp_path):
    def player(name, class_path="lib/helper.jar"):
        members = {path.name: path.read_bytes() for path in classes.glob("Needy*.class")}
        manifest = f"Manifest-Version: 1.0\nClass-Path: {class_path}\n"
        write_jar(tmp_path / "bot.jar", members | {"META-INF/MANIFEST.MF": manifest, "own.txt": ""})
        return f"java:Needy${name}@{tmp_path / 'bot.jar'}"

    return player


@on_both_engines
@pytest.mark.parametrize("name", ["UsesLibrary", "ExtendsLibrary", "ReadsResources"])
def test_a_library_on_the_class_path_is_loaded(needy, classes, tmp_path, engine, name):
    members = {HELPER: (classes / HELPER).read_bytes(), "library.txt": ""}
    write_jar(tmp_path / "lib/helper.jar", members)
    result = game(needy(name), "java:worker-rush", engine=engine, frames=5).result
    assert result.reason == Reason.FRAME_LIMIT


def test_a_folder_on_the_class_path_is_loaded(needy, classes):
    player = needy("UsesLibrary", f"{classes.as_uri()}/")
    assert game(player, "java:worker-rush", frames=5).result.reason == Reason.FRAME_LIMIT


@on_both_engines
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Method", "NoSuchMethodError.*newMethod.*--microrts"),
        ("Field", "NoSuchFieldError.*newField.*--microrts"),
        ("InConstructor", "newMethod.*--microrts"),
        ("InInitialiser", "newMethod.*--microrts"),
        ("Wrapped", "newMethod.*--microrts"),
        ("OnThread", "newMethod.*--microrts"),
        ("ByName", "ai.NewSearch.*--microrts"),
        ("UsesLibrary", r"ai/helpers/Helper.*is missing: .*lib.helper\.jar"),
    ],
)
def test_what_the_set_up_lacks_is_no_loss(needy, engine, name, message):
    with pytest.raises(SetupError, match=rf"Needy\${name} cannot run.*{message}"):
        game("java:worker-rush", needy(name), engine=engine)


def test_a_missing_superclass_shows_before_any_game(needy):
    with pytest.raises(SetupError, match=r"ai/helpers/Helper.*List the library"):
        prepare(job(needy("ExtendsLibrary", "."), "java:worker-rush"))


def test_a_class_for_a_later_java_names_the_jdk_that_it_takes(needy, classes, tmp_path):
    helper = bytearray((classes / HELPER).read_bytes())
    helper[6:8] = (144).to_bytes(2, "big")
    write_jar(tmp_path / "lib/helper.jar", {HELPER: helper})
    with pytest.raises(SetupError, match="newer JDK, 100 or later"):
        prepare(job(needy("ExtendsLibrary"), "java:worker-rush"))
