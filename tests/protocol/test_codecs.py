from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.limits import MAX_NUMBER, MAX_UNIT_ID, MAX_UNITS
from engine.orders import Order
from engine.state import State, Underway, Unit
from engine.table import ClashStrategy, Table, UnitType
from protocol import jsoncodec, xmlcodec
from protocol.codec import CODECS, codec_of
from protocol.records import decode_terrain
from tests.protocol.peers import BOARD, train

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)
both = pytest.mark.parametrize("codec", CODECS.values(), ids=CODECS)
BUSY = replace(BOARD, time=4, underway=(Underway(train(BOARD, 0)[0], 2),))

names = st.text("Aa <>&\"'\\\n\té兵", min_size=1, max_size=5)
numbers = st.integers(0, MAX_NUMBER)
ids = st.integers(0, MAX_UNIT_ID)


@st.composite
def tables(draw):
    all_names = draw(st.lists(names, min_size=1, max_size=4, unique=True))
    unit_types = (
        st.builds(
            UnitType,
            name=st.just(name),
            produces=st.lists(st.sampled_from(all_names), unique=True).map(tuple),
            **dict.fromkeys(("cost", "hp", "harvest_time", "return_time", "move_time"), numbers),
            **dict.fromkeys(("is_resource", "is_stockpile", "can_attack"), st.booleans()),
        )
        for name in all_names
    )
    return Table(tuple(map(draw, unit_types)), draw(st.sampled_from(ClashStrategy)))


def orders(unit_ids=ids, products=names):
    directions = st.integers(0, 3)
    return st.one_of(
        st.builds(Order.wait, unit_ids, numbers),
        *(st.builds(each, unit_ids, directions) for each in (Order.move, Order.harvest)),
        st.builds(Order.return_load, unit_ids, directions),
        st.builds(Order.produce, unit_ids, directions, products),
        st.builds(Order.attack, unit_ids, st.integers(0, 255), st.integers(0, 255)),
    )


@st.composite
def states(draw):
    table, time = draw(tables()), draw(numbers)
    width, height = draw(st.integers(1, 5)), draw(st.integers(1, 5))
    kinds = st.sampled_from(list(table.numbers))
    cells = st.tuples(st.integers(0, width - 1), st.integers(0, height - 1))
    unit_ids = draw(st.lists(ids, unique=True, max_size=5))
    units = tuple(
        Unit(unit_id, draw(kinds), draw(st.integers(-1, 1)), x, y, draw(numbers), draw(numbers))
        for unit_id, (x, y) in zip(unit_ids, draw(st.lists(cells, unique=True)), strict=False)
    )
    underway = tuple(
        Underway(draw(orders(st.just(each.id), kinds)), draw(st.integers(0, time)))
        for each in reversed(units)
        if each.player >= 0 and draw(st.booleans())
    )
    return State(
        table=table,
        width=width,
        height=height,
        terrain=draw(st.text("01", min_size=width * height, max_size=width * height)),
        stocks=(draw(numbers), draw(st.integers(-9, 9))),
        units=units,
        underway=underway,
        time=time,
    )


@both
@seeded
@given(state=states(), fog=st.booleans())
def test_tables_and_states_survive_a_round_trip(codec, state, fog):
    table_line, state_line = codec.encode_table(state.table), codec.encode_state(state, fog)
    assert b"\n" not in table_line + state_line
    table = codec_of(table_line).decode_table(table_line)
    assert codec_of(state_line).decode_state(state_line, table) == state


@both
@seeded
@given(reply=st.lists(orders(), max_size=6))
def test_orders_survive_a_round_trip(codec, reply):
    assert codec.decode_orders(codec.encode_orders(reply)) == reply


@both
@settings(seeded, max_examples=300)
@given(
    kind=st.integers(0, 2),
    place=st.integers(0, 5000),
    cut=st.integers(0, 12),
    junk=st.sampled_from([b"", b"-", b"9" * 25, b'"', b"null", b"[]", b"{}", b"<a/>", b"\xff"]),
)
def test_a_damaged_payload_is_read_or_refused_as_bad_input(codec, kind, place, cut, junk):
    payload, decode, result_type = [
        (codec.encode_table(BUSY.table), codec.decode_table, Table),
        (codec.encode_state(BUSY), lambda line: codec.decode_state(line, BUSY.table), State),
        (codec.encode_orders(train(BOARD, 0)), codec.decode_orders, list),
    ][kind]
    place %= len(payload)
    with suppress(InputError):
        assert isinstance(decode(payload[:place] + junk + payload[place + cut :]), result_type)


def test_orders_are_spelled_as_microrts_reads_them():
    reply = [Order.produce(6, 1, "Worker"), Order.attack(7, 2, 3)]
    assert jsoncodec.encode_orders(reply) == (
        b'[{"unitID":6,"unitAction":{"type":4,"parameter":1,"unitType":"Worker"}},'
        b'{"unitID":7,"unitAction":{"type":5,"x":2,"y":3}}]'
    )
    assert xmlcodec.encode_orders(reply) == (
        b'<PlayerAction><action unitID="6"><UnitAction type="4" parameter="1" unitType="Worker"/>'
        b'</action><action unitID="7"><UnitAction type="5" x="2" y="3"/></action></PlayerAction>'
    )
    assert xmlcodec.encode_orders([]) == b"<PlayerAction/>"


@both
def test_unknown_fields_are_ignored(codec):
    payload = codec.encode_state(BUSY).replace(b'"ID":', b'"mood":[1],"ID":')
    assert codec.decode_state(payload.replace(b" ID=", b' mood="1" ID='), BUSY.table) == BUSY


def test_a_state_without_constants_borrows_them():
    record = jsoncodec.state_record(BUSY)
    record["pgs"] = {key: record["pgs"][key] for key in ("players", "units")}
    assert jsoncodec.state_from(record, BUSY.table, earlier=BOARD) == BUSY
    with pytest.raises(InputError, match="'width' is missing"):
        jsoncodec.state_from(record, BUSY.table)


@pytest.mark.parametrize(
    ("text", "cells"),
    [("A2BA2", "00100"), ("BA3", "10001"), ("A2B2", "00110"), (" 001\n00 ", "00100")],
)
def test_terrain_is_expanded_and_a_lost_last_cell_restored(text, cells):
    assert decode_terrain(text, 5) == cells


@pytest.mark.parametrize("text", ["0010011", "00100 and more", "A2BA999999B", "A2BA2B"])
def test_terrain_past_the_last_cell_is_ignored(text):
    assert decode_terrain(text, 5) == "00100"


@pytest.mark.parametrize("text", ["A3", "A2C3", "A" + "9" * 5000])
def test_runs_that_do_not_fill_the_map_are_refused(text):
    with pytest.raises(InputError, match="run-length terrain"):
        decode_terrain(text, 5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"x":1,"y":0', b'"x":1.5,"y":0', "unit 2 in the list: 'x' is 1.5, not a whole number"),
        (b'"x":1,"y":0', b'"y":0', "unit 2 in the list: 'x' is missing"),
        (b'"x":1,"y":0', b'"x":6,"y":0', r"at \(6, 0\) is off the 6x4 map"),
        (b'"type":"Worker"', b'"type":7', "'type' is missing, or is not text"),
        (b'"width":6', b'"width":100000', "1x1 to 256x256"),
        (b'"type":4', b'"type":9', "order 1 in the list: 'type' is 9"),
        (b'"unitType":"Worker"', b'"unitType":null', "'unitType' is None, not text"),
        (b'{"ID":1,"res', b'{"ID":2,"res', "two players"),
        (b'"units":[', b'"units":[' + b"0," * MAX_UNITS, f"limit of {MAX_UNITS}"),
    ],
    ids=range(9),
)
def test_a_bad_state_is_refused_with_cause_and_place(old, new, message):
    with pytest.raises(InputError, match=message):
        jsoncodec.decode_state(jsoncodec.encode_state(BUSY).replace(old, new), BUSY.table)
