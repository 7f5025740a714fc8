import zipfile
from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.orders import Direction, Order
from engine.table import builtin_table
from protocol import tracefile
from protocol.mapfile import MAX_MAP_BYTES, map_xml, parse_map, read_map
from protocol.tracefile import Entry, Trace, read_trace, write_trace
from tests.protocol.peers import BOARD, train
from tests.shared import DATA, SAMPLES, needs_shared

MAP = map_xml(BOARD).decode()
TRACE = Trace(
    BOARD.table,
    (
        Entry(BOARD, ()),
        Entry(BOARD, (*train(BOARD, 0), Order.wait(999, 10))),
        Entry(replace(BOARD, time=50, stocks=(4, 5)), ()),
    ),
)


def read_saved(tmp_path, data):
    path = tmp_path / "my maps" / "one (copy).xml"
    path.parent.mkdir()
    path.write_bytes(data)
    return read_map(path, BOARD.table)


@pytest.mark.parametrize(
    "data",
    [
        MAP.encode(),
        MAP.replace("\n", "\r\n").encode("utf-8-sig"),
        MAP.replace('"', "'").replace("<units>", "<units><!-- é -->").encode(),
        ('<?xml version="1.0" encoding="UTF-16"?>\n' + MAP).encode("utf-16"),
        MAP.replace(BOARD.terrain, "\n  000000\n  000010\n  010000\n  000000\n").encode(),
        MAP.replace(BOARD.terrain, "A10BA2BA10").encode(),
    ],
    ids=["clean", "windows", "edited", "utf-16", "rows", "runs"],
)
def test_a_map_reads_the_same_however_it_was_saved(tmp_path, data):
    assert read_saved(tmp_path, data) == BOARD


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid XML: no element found: line 1"),
        (MAP.replace("</units>", "</unit>"), "mismatched tag: line 14"),
        ('<?xml version="1.0" encoding="klingon"?>' + MAP, "unknown encoding"),
        ('<!DOCTYPE m [<!ENTITY e "0">]>' + MAP, "DOCTYPE"),
        ("<html/>", "<html>, not <rts.PhysicalGameState>"),
        (MAP.replace(' hitpoints="10"', ""), "unit 3 in the list: 'hitpoints' is missing"),
        (MAP.replace("Base", "Castle"), "unknown type 'Castle'"),
        (MAP.replace('height="4"', 'height="5"'), "terrain has 24 cells"),
        (MAP + " " * MAX_MAP_BYTES, "limit of 8 MiB"),
    ],
    ids=range(9),
)
def test_a_bad_map_is_refused_with_its_name_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"one \(copy\).xml: .*{message}"):
        read_saved(tmp_path, text.encode())


def test_a_map_may_have_surplus_terrain_or_a_third_player_who_owns_nothing(tmp_path):
    assert read_map(SAMPLES / "long-terrain.xml", BOARD.table).terrain == "000000"
    three = SAMPLES / "third-player.xml"
    assert read_map(three, BOARD.table).stocks == (3, 3)
    with pytest.raises(InputError, match="belongs to player 2"):
        read_saved(tmp_path, three.read_bytes().replace(b'player="1"', b'player="2"'))


def test_missing_files_are_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the map .*absent"):
        read_map(tmp_path / "absent.xml", BOARD.table)
    with pytest.raises(InputError, match=r"cannot read the trace .*absent"):
        read_trace(tmp_path / "absent.zip")


@needs_shared
def test_every_stock_map_survives_a_round_trip():
    maps = [read_map(path, BOARD.table) for path in (DATA / "maps").rglob("*.xml")]
    assert len(maps) == 140
    assert [parse_map(map_xml(each), BOARD.table) for each in maps] == maps


@pytest.fixture
def trace_zip(tmp_path):
    write_trace(tmp_path / "trace.zip", TRACE)
    return tmp_path / "trace.zip"


def test_a_trace_survives_a_round_trip_zipped_or_not(trace_zip, tmp_path):
    with zipfile.ZipFile(trace_zip) as archive:
        archive.extract("game.xml", tmp_path)
    assert read_trace(trace_zip) == read_trace(tmp_path / "game.xml") == TRACE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_trace_in_json_opens_zipped_or_not(tmp_path, encoding):
    data = (SAMPLES / "trace.json").read_text().encode(encoding)
    (tmp_path / "game").write_bytes(data)
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.writestr("game", data)
    trace = read_trace(tmp_path / "game")
    assert trace == read_trace(tmp_path / "game.zip")
    assert [(state.time, state.units[0].y, orders) for state, orders in trace.entries] == [
        (0, 0, (Order.move(1, Direction.DOWN),)),
        (10, 1, ()),
    ]


def test_a_named_table_serves_only_a_trace_that_has_none(trace_zip):
    bare, named = SAMPLES / "no-table-trace.xml", builtin_table(3)
    assert [read_trace(bare, each).table for each in (None, named)] == [builtin_table(1), named]
    assert [entry.state.time for entry in read_trace(bare).entries] == [0, 10]
    assert read_trace(trace_zip, named) == TRACE


def test_a_trace_in_json_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tracefile, "MAX_JSON_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        read_trace(SAMPLES / "trace.json")


def test_a_trace_cut_short_is_refused(trace_zip):
    trace_zip.write_bytes(trace_zip.read_bytes()[:200])
    with pytest.raises(InputError, match="the zip cannot be unpacked"):
        read_trace(trace_zip)


@pytest.mark.parametrize("limit", ["MAX_TRACE_BYTES", "MAX_ENTRY_BYTES"])
def test_a_trace_that_unpacks_past_a_limit_is_refused(trace_zip, monkeypatch, limit):
    monkeypatch.setattr(tracefile, limit, 1000)
    with pytest.raises(InputError, match="the limit"):
        read_trace(trace_zip)


def test_a_trace_whose_time_runs_backwards_is_refused(trace_zip):
    write_trace(trace_zip, replace(TRACE, entries=TRACE.entries[::-1]))
    with pytest.raises(InputError, match="entry 2: its time 0 is before"):
        read_trace(trace_zip)
