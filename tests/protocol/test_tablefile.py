"""Unit tables in files."""

import json
from dataclasses import replace

import pytest

from engine.errors import InputError
from engine.table import ClashStrategy, UnitType, builtin_table
from protocol import jsoncodec, xmlcodec
from protocol.tablefile import MAX_TABLE_BYTES, chosen_table, read_table
from tests.shared import SAMPLES

JSON = (SAMPLES / "two-races.json").read_text()
TABLE = jsoncodec.decode_table(JSON.encode())
XML = xmlcodec.encode_table(TABLE).decode()


@pytest.fixture
def read_saved(tmp_path):
    def read(data):
        (tmp_path / "my table").write_bytes(data)
        return read_table(tmp_path / "my table")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        JSON,
        "\r\n  " + json.dumps(json.loads(JSON), indent="\t", sort_keys=True),
        XML,
        XML.replace("><", ">\r\n<").replace('"true"', '"True"'),
        XML.replace(' isResource="false"', ""),
    ],
    ids=["json", "edited json", "xml", "edited xml", "xml without flags"],
)
def test_a_table_reads_the_same_however_it_was_saved(read_saved, text, encoding):
    table = read_saved(text.encode(encoding))
    assert table == TABLE
    assert (table["Drone"].move_time, table["Drone"].harvest_time) == (6, 20)


def test_json_leaves_out_what_microrts_has_a_default_for(read_saved):
    table = read_saved(b'{"unitTypes": [{"name": "Rock", "hp": 3}]}')
    assert table.types == (UnitType(name="Rock", hp=3, harvest_amount=10, sight_radius=10),)
    assert table.clash_strategy == ClashStrategy.CANCEL_BOTH


@pytest.mark.parametrize("strategy", [0, -1, 4])
def test_an_unknown_clash_strategy_cancels_both(read_saved, strategy):
    assert read_saved(XML.replace('Strategy="1"', f'Strategy="{strategy}"').encode()) == TABLE
    assert read_table(SAMPLES / "clash-0.json") == builtin_table(2, 1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"// mine\n" + JSON.encode(), "'// mine.* is neither JSON nor XML"),
        (JSON[:-9].encode(), "not valid JSON"),
        (JSON.replace("Nest", "Nést").encode("cp1252"), "save it as UTF-8"),
        (b"[]", "'unitTypes' is missing"),
        (JSON.replace('"moveTime": 6', '"move_time": 6').encode(), "9 in .*spelt 'moveTime'"),
        (JSON.replace('"produces": ["Nest"]', '"produces": "Nest"').encode(), "a list of names"),
        (JSON.replace('["Drone"]', '["Queen"]').encode(), "unknown type 'Queen'"),
        (XML.replace('"true"', '"yes"').encode(), "'yes', not true or false"),
        (XML.replace(' hp="10"', "").encode(), "'hp' is missing"),
        ((SAMPLES / "two-races.xml").read_bytes(), "not <rts.units.UnitTypeTable>"),
        (JSON.encode() + b" " * MAX_TABLE_BYTES, "limit of 1 MiB"),
    ],
    ids=range(11),
)
def test_a_bad_table_is_refused_with_its_name_and_the_cause(read_saved, data, message):
    with pytest.raises(InputError, match=f"my table: .*{message}"):
        read_saved(data)


def test_a_table_keeps_its_clash_strategy_unless_another_is_chosen():
    own = replace(TABLE, clash_strategy=ClashStrategy.CANCEL_ALTERNATING)
    assert (chosen_table(own), chosen_table(own, 1)) == (own, TABLE)
    assert chosen_table(1, 3) == builtin_table(1, 3)
