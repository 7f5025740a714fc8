from pathlib import Path

import pytest

from bot.arena.maps import resolve_map
from bot.arena.players import resolve_player
from bot.files import user_path
from engine.errors import InputError
from engine.table import builtin_table


def test_a_tilde_is_the_home_folder_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("~draft.xml").touch()
    assert user_path("~/maps") == Path.home() / "maps"
    assert user_path("~draft.xml") == Path("~draft.xml")


@pytest.mark.parametrize("spec", ["{}.toml", "py:{}.py:Bot", "java:Bot@{}.jar"])
def test_a_player_in_a_mistyped_home_folder_is_refused(spec):
    with pytest.raises(InputError, match="no home folder ~no-such-user"):
        resolve_player(spec.format("~no-such-user/mine"))


def test_a_map_in_a_mistyped_home_folder_is_refused():
    with pytest.raises(InputError, match="no home folder ~no-such-user"):
        resolve_map("~no-such-user/mine.xml", builtin_table())
