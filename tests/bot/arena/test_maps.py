"""Reading a MAP, with a made-up microRTS for the stock maps."""

import pytest
from structlog.testing import capture_logs

from bot.arena.maps import MAP_SETS, resolve_map, resolve_maps
from engine.errors import InputError
from engine.maps import from_drawing, own_map
from engine.table import builtin_table
from protocol.mapfile import map_xml
from tests.java import needs_java

TABLE = builtin_table()
DUEL = from_drawing("w . W")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "maps" / "16x16").mkdir(parents=True)
    (tmp_path / "microrts.jar").touch()
    (tmp_path / "maps" / "16x16" / "basesWorkers16x16A.xml").write_bytes(map_xml(DUEL))
    return tmp_path


def test_own_generated_and_file_maps_need_no_java_game(tmp_path):
    (tmp_path / "my map.xml").write_bytes(map_xml(DUEL))
    specs = ["duel8x8", "random:24x20:3:walled", str(tmp_path / "my map.xml"), "duel8x8"]
    own, generated, file = resolve_maps(specs, TABLE, tmp_path / "absent")
    assert (own.state, own.frame_limit) == (own_map("duel8x8", TABLE), 3000)
    assert (generated.state.height, generated.frame_limit) == (20, 5000)
    assert (file.name, file.state) == ("my map", DUEL)


@pytest.mark.parametrize("prefix", ["", "16x16/", "maps/16x16/"])
@pytest.mark.parametrize("suffix", ["", ".xml"])
def test_a_stock_map_is_found_however_upstream_spells_it(home, prefix, suffix):
    found = resolve_map(f"{prefix}basesWorkers16x16A{suffix}", TABLE, home)
    assert (found.name, found.state, found.frame_limit) == ("basesWorkers16x16A", DUEL, 4000)


def test_a_set_has_its_own_limits_and_names_what_is_left_out(home):
    with capture_logs() as logs:
        (found,) = resolve_maps(["2025"], TABLE, home)
    assert found.frame_limit == 5000
    assert {each["map"] for each in logs} == set(MAP_SETS["2025"]) - {found.name}


def test_two_maps_of_one_name_are_refused(home):
    (home / "duel8x8.xml").write_bytes(map_xml(DUEL))
    with pytest.raises(InputError, match="two different maps"):
        resolve_maps(["duel8x8", str(home / "duel8x8.xml")], TABLE)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("open", "a set of maps"),
        ("basesworkers16x16a", "did you mean basesWorkers16x16A"),
        ("mine/basesWorkers16x16A.xml", "neither a file nor"),
        ("./absent.xml", "no map file"),
        ("random:24:1", "random:WIDTHxHEIGHT:SEED"),
        ("random:24x24:1:hilly", "walled"),
        ("random:9999x9999:1", "256"),
    ],
)
def test_a_mistake_is_named(home, spec, message):
    with pytest.raises(InputError, match=message):
        resolve_map(spec, TABLE, home)


@needs_java
def test_the_download_has_every_map_of_the_sets_but_one():
    found = {each.name for each in resolve_maps(MAP_SETS, TABLE)}
    assert set().union(*MAP_SETS.values()) - found == {"basesWorkers32x32A"}
