"""Reading a PLAYER."""

import pickle
import sys
import zipfile
from types import SimpleNamespace

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.arena import players
from bot.arena.players import resolve_player
from bot.java.bots import NAMED_BOTS
from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import InputError


@pytest.fixture
def jar(tmp_path):
    with zipfile.ZipFile(tmp_path / "me@home.jar", "w") as archive:
        archive.writestr("my/Bot.class", b"")
    return tmp_path / "me@home.jar"


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    base=st.sampled_from(["a3n", "java:mayari", "cmd:true {port} a@b=c"]),
    limits=st.dictionaries(st.sampled_from(["ms", "it"]), st.integers(1, 2**31 - 1), min_size=1),
)
def test_suffixes_set_the_budget_and_nothing_else(base, limits):
    player = resolve_player(base + "".join(f"@{amount}{unit}" for unit, amount in limits.items()))
    assert player.budget == Budget(milliseconds=limits.get("ms"), iterations=limits.get("it"))
    assert player.source.settings == resolve_player(base).source.settings


def test_java_bots_keep_their_time_under_a_common_budget():
    common = Budget(iterations=5)
    assert resolve_player("a3n").budget_under(common) == common
    assert resolve_player("java:a3n").budget_under(common) == DEFAULT_BUDGET
    assert resolve_player("java:a3n@9ms").budget_under(common) == Budget(milliseconds=9)


def test_a_suffix_changes_a_setting():
    variant = resolve_player("light-rush@script=heavy-rush@5ms")
    assert variant.source.settings == resolve_player("heavy-rush").source.settings
    assert variant.name == "light-rush@script=heavy-rush@5ms"


def test_java_names_are_read_as_upstream_spells_them():
    assert resolve_player("java:POLightRush").source == NAMED_BOTS["po-light-rush"]


def test_a_jar_travels_with_its_player_and_is_part_of_its_identity(jar):
    player = resolve_player(f"java:my.Bot@{jar}@30ms")
    assert pickle.loads(pickle.dumps(player)).source.own_jar == jar.read_bytes()
    with zipfile.ZipFile(jar, "a") as archive:
        archive.writestr("weights", b"1")
    assert orjson.dumps(resolve_player(player.name).settings) != orjson.dumps(player.settings)


def test_on_windows_a_backslash_in_a_command_is_part_of_a_path(monkeypatch):
    monkeypatch.setattr(players, "sys", SimpleNamespace(platform="win32"))
    command = resolve_player(rf'cmd:"{sys.executable}" bots\a#1.py "C:\my bots\" {{port}}').source
    assert command.arguments(7)[1:] == ["bots\\a#1.py", "C:\\my bots\\", "7"]


def test_a_command_is_split_into_words_and_gets_its_port():
    command = resolve_player("cmd:true 'two words' $HOME --to=x:{port} {other}").source
    assert command.arguments(7) == ["true", "two words", "$HOME", "--to=x:7", "{other}"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("java:mayar", "did you mean java:mayari"),
        ("java:ahtn", "needs --microrts DIR.*data/ahtn"),
        ("java:scv", "weka.jar"),
        ("java:my.Bot@nowhere.jar", "cannot read the jar nowhere.jar"),
        ("java:Bot@{jar}", r"did you mean my\.Bot"),
        ("java:coac@depth=3", "has no settings"),
        ("a3n@0ms", "whole number"),
        ("a3n@1.5it", "whole number"),
        ("a3n@30", "none of @30ms"),
        ("a3n@3ms@4ms", "two limits"),
        ("cmd:true", "lacks {port}"),
        ("cmd:true '{port}", "No closing quotation"),
        ("cmd:no-such-program {port}", "no program 'no-such-program'"),
    ],
)
def test_a_mistake_is_named(spec, message, jar):
    with pytest.raises(InputError, match=message):
        resolve_player(spec.replace("{jar}", str(jar)))
