"""Tables, states and orders as XML. Maps and traces are built from the same elements."""

from collections.abc import Iterable
from functools import lru_cache
from xml.etree.ElementTree import Element

from engine.orders import Order
from engine.state import State, Underway, Unit
from engine.table import Table
from protocol import records
from protocol.records import Record, read_each
from protocol.xmltree import child, parse, tag

TABLE = "rts.units.UnitTypeTable"
BOARD = "rts.PhysicalGameState"
STATE = "rts.GameState"
FOGGED_STATE = "rts.PartiallyObservableGameState"
_REPLY = "PlayerAction"
_ORDER = "UnitAction"
_BOOLEANS = {"true": True, "false": False}

READER = records.Reader(
    int, lambda text: _BOOLEANS[text.strip().lower()], dict.fromkeys(records.TYPE_FLAGS, "false")
)


def decode_table(payload: bytes) -> Table:
    return table_from(parse(payload, TABLE))


def encode_table(table: Table) -> bytes:
    types = "".join(map(_type_xml, records.type_records(table)))
    return tag(TABLE, {records.STRATEGY: int(table.clash_strategy)}, types).encode()


def decode_state(payload: bytes, table: Table, earlier: State | None = None) -> State:
    root = parse(payload, STATE, FOGGED_STATE)
    underway = read_each("order", list(child(root, "actions")), _underway)
    time = READER.integer(root.attrib, "time")
    return state_from(child(root, BOARD), table, time=time, underway=underway, earlier=earlier)


def encode_state(state: State, fog: bool = False) -> bytes:
    content = board_xml(state) + tag("actions", {}, "".join(map(_underway_xml, state.underway)))
    return tag(FOGGED_STATE if fog else STATE, {"time": state.time}, content).encode()


def decode_orders(payload: bytes) -> list[Order]:
    return list(orders_from(parse(payload, _REPLY)))


def encode_orders(orders: Iterable[Order]) -> bytes:
    return tag(_REPLY, {}, orders_xml(orders)).encode()


def table_from(element: Element) -> Table:
    types = [
        {**each.attrib, "produces": [product.get("type") for product in each.findall("produces")]}
        for each in element
    ]
    return READER.table(element.attrib, types)


def state_from(
    board: Element,
    table: Table,
    *,
    time: int = 0,
    underway: tuple[Underway, ...] = (),
    earlier: State | None = None,
) -> State:
    cells = {each.tag: each.text or "" for each in board.findall("terrain")}
    width, height, terrain = READER.board(board.attrib | cells, earlier)
    return State(
        table=table,
        width=width,
        height=height,
        terrain=terrain,
        stocks=READER.stocks([each.attrib for each in child(board, "players")]),
        units=read_each("unit", [each.attrib for each in child(board, "units")], READER.unit),
        underway=underway,
        time=time,
    )


def board_xml(state: State) -> str:
    players = (tag("rts.Player", {"ID": n, "resources": x}) for n, x in enumerate(state.stocks))
    content = (
        tag("terrain", {}, state.terrain),
        tag("players", {}, "".join(players)),
        tag("units", {}, "".join(map(_unit_xml, state.units))),
    )
    return tag(BOARD, {"width": state.width, "height": state.height}, "".join(content))


def orders_from(element: Element) -> tuple[Order, ...]:
    return read_each("order", list(element), _order)


def orders_xml(orders: Iterable[Order]) -> str:
    return "".join(tag("action", {"unitID": each.unit_id}, _order_xml(each)) for each in orders)


def _order(element: Element) -> Order:
    return READER.order(element.attrib, "unitID", child(element, _ORDER).attrib)


def _underway(element: Element) -> Underway:
    return READER.underway(element.attrib, child(element, _ORDER).attrib)


def _order_xml(order: Order) -> str:
    return tag(_ORDER, records.order_record(order))


# Few units and orders change from one frame to the next.
@lru_cache(maxsize=4096)
def _unit_xml(unit: Unit) -> str:
    return tag("rts.units.Unit", records.unit_record(unit))


@lru_cache(maxsize=4096)
def _underway_xml(each: Underway) -> str:
    return tag("unitAction", {"ID": each.order.unit_id, "time": each.start}, _order_xml(each.order))


def _type_xml(record: Record) -> str:
    lists = ("produces", "producedBy")
    attributes = {
        key: str(value).lower() if isinstance(value, bool) else value
        for key, value in record.items()
        if key not in lists
    }
    children = (tag(key, {"type": name}) for key in lists for name in record[key])
    return tag("rts.units.UnitType", attributes, "".join(children))
