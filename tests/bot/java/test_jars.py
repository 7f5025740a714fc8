"""What a Java player is made of. No JVM is needed."""

import hashlib
import zipfile

import pytest

from bot.java.bots import resolve_bot
from bot.java.installation import find_installation
from bot.java.jars import with_libraries
from engine.errors import InputError


def write_jar(path, class_path=None, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("Bot.class", content)
        if class_path:
            jar.writestr("META-INF/MANIFEST.MF", f"A: b\r\nClass-Path: {class_path}\r\n\r\n")
    return path


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_libraries_come_in_the_order_in_which_java_searches(tmp_path):
    listed = "lib/fi\r\n rst.jar ../my%20libs/last.jar missing.jar classes/"
    bot = write_jar(tmp_path / "my bot/bot.jar", listed)
    first = write_jar(bot.parent / "lib/first.jar", "nested.jar ../bot.jar")
    nested = write_jar(bot.parent / "lib/nested.jar")
    last = write_jar(tmp_path / "my libs/last.jar")
    others = [bot.parent / "missing.jar", bot.parent / "classes"]
    assert with_libraries([bot]) == [bot, first, nested, last, *others]


def test_a_jar_without_libraries_is_known_by_its_hash_alone(tmp_path):
    """As in stored results of version 1."""
    jar = write_jar(tmp_path / "bot.jar", ". missing.jar")
    (tmp_path / "results.jsonl").write_text("no class")
    assert resolve_bot(f"Bot@{jar}", None).settings == {"class": "Bot", "jars": [sha256(jar)]}


def test_a_bots_settings_name_each_library(tmp_path):
    jar = write_jar(tmp_path / "bot.jar", "lib/helper.jar classes/")
    for version in ("old", "newer"):
        files = [
            write_jar(tmp_path / name, content=version)
            for name in ("lib/helper.jar", "classes/a/B.class")
        ]
        assert resolve_bot(f"Bot@{jar}", None).settings["libraries"] == {
            "lib/helper.jar": sha256(files[0]),
            "classes/a/B.class": sha256(files[1]),
        }


def test_a_damaged_library_is_named(tmp_path):
    jar = write_jar(tmp_path / "bot.jar", "helper.jar")
    (tmp_path / "helper.jar").write_text("<html>")
    with pytest.raises(InputError, match=r"cannot read the jar .*helper\.jar"):
        resolve_bot(f"Bot@{jar}", None)


@pytest.mark.parametrize("engine", ["microrts.jar", "bin/rts/GameState.class"])
def test_an_installations_settings_name_the_file_that_changed(tmp_path, engine):
    names = [engine, "lib/jdom.jar", "lib/bots/Coac.jar", "data/ahtn/domain.lisp"]
    for name in names:
        write_jar(tmp_path / name)
    for name in names:
        before = find_installation(tmp_path).settings
        assert set(before) == set(names)
        changed = write_jar(tmp_path / name, content="changed")
        assert find_installation(tmp_path).settings == before | {name: sha256(changed)} != before
