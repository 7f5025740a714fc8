"""Tables, states and orders as JSON."""

import json
import operator
from collections.abc import Iterable
from typing import Any

import orjson

from engine.errors import InputError
from engine.orders import Order
from engine.state import State, Underway
from engine.table import Table
from protocol import records
from protocol.records import Record, read_each

_TYPE_DEFAULTS: Record = {
    **dict.fromkeys(("cost", "hp", "minDamage", "maxDamage", "attackRange"), 1),
    **dict.fromkeys(("produceTime", "moveTime", "attackTime", "harvestTime", "returnTime"), 10),
    **dict.fromkeys(("harvestAmount", "sightRadius"), 10),
    **dict.fromkeys(records.TYPE_FLAGS, False),
    "produces": [],
}
_READER = records.Reader(operator.index, {True: True, False: False}.__getitem__, _TYPE_DEFAULTS)


def decode_table(payload: bytes) -> Table:
    return table_from(_parse(payload))


def encode_table(table: Table) -> bytes:
    return orjson.dumps(table_record(table))


def decode_state(payload: bytes, table: Table, earlier: State | None = None) -> State:
    return state_from(_parse(payload), table, earlier)


def encode_state(state: State, fog: bool = False) -> bytes:
    """JSON has no mark for fog."""
    return orjson.dumps(state_record(state))


def decode_orders(payload: bytes) -> list[Order]:
    orders = _parse(payload)
    if not isinstance(orders, list):
        raise InputError("orders in JSON are a list")
    return list(read_each("order", orders, _order))


def encode_orders(orders: Iterable[Order]) -> bytes:
    return orjson.dumps(
        [{"unitID": each.unit_id, "unitAction": records.order_record(each)} for each in orders]
    )


def table_from(record: Record) -> Table:
    return _READER.table(record, _list(record, "unitTypes"))


def table_record(table: Table) -> dict[str, Any]:
    types = list(records.type_records(table))
    return {records.STRATEGY: int(table.clash_strategy), "unitTypes": types}


def state_from(record: Record, table: Table, earlier: State | None = None) -> State:
    board, underway = _object(record, "pgs"), _list(record, "actions")
    return _state(board, _READER.integer(record, "time"), underway, table, earlier)


def entry_from(record: Record, table: Table) -> tuple[State, tuple[Order, ...]]:
    """An entry of a trace, whose actions are the frame's new orders and not those under way."""
    state = _state(_object(record, "pgs"), _READER.integer(record, "time"), [], table)
    return state, read_each("order", _list(record, "actions"), _traced_order)


def _state(
    board: Record, time: int, underway: list[Record], table: Table, earlier: State | None = None
) -> State:
    width, height, terrain = _READER.board(board, earlier)
    return State(
        table=table,
        width=width,
        height=height,
        terrain=terrain,
        stocks=_READER.stocks(_list(board, "players")),
        units=read_each("unit", _list(board, "units"), _READER.unit),
        underway=read_each("order", underway, _underway),
        time=time,
    )


def state_record(state: State) -> dict[str, Any]:
    return {
        "time": state.time,
        "pgs": {
            "width": state.width,
            "height": state.height,
            "terrain": state.terrain,
            "players": [{"ID": n, "resources": stock} for n, stock in enumerate(state.stocks)],
            "units": [records.unit_record(unit) for unit in state.units],
        },
        "actions": [
            {"ID": order.unit_id, "time": start, "action": records.order_record(order)}
            for order, start in state.underway
        ],
    }


def parse_file(data: bytes) -> Any:
    try:
        return _parse(data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as error:
        raise InputError(f"not valid JSON: {error}; save it as UTF-8") from None


def _parse(payload: bytes | str) -> Any:
    try:
        return orjson.loads(payload)
    except orjson.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error}") from None


def _order(record: Record) -> Order:
    return _READER.order(record, "unitID", _object(record, "unitAction"))


def _traced_order(record: Record) -> Order:
    return _READER.order(record, "unitID", _object(record, "action"))


def _underway(record: Record) -> Underway:
    return _READER.underway(record, _object(record, "action"))


def _object(record: Record, key: str) -> Record:
    return records.field(record, key, dict.copy, "an object")


def _list(record: Record, key: str) -> list[Any]:
    return records.field(record, key, list.copy, "a list")
