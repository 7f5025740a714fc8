"""The records that both encodings share: a JSON object has the keys of an XML element."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from reprlib import repr as brief
from typing import Any, TypeVar

from engine.errors import InputError
from engine.limits import MAX_NUMBER, MAX_TYPES, MAX_UNIT_ID, MAX_UNITS
from engine.orders import UNUSED, Action, Order
from engine.state import FLOOR, WALL, State, Underway, Unit, check_size
from engine.table import ClashStrategy, Table, UnitType

Record = Mapping[str, Any]
_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

STRATEGY = "moveConflictResolutionStrategy"
_ACTIONS = {int(action): action for action in Action}
_CELLS = {"A": FLOOR, "B": WALL}
_RUN = re.compile(r"([AB])([0-9]{0,6})")
_TYPE_NUMBERS = {
    "cost": "cost",
    "hp": "hp",
    "minDamage": "min_damage",
    "maxDamage": "max_damage",
    "attackRange": "attack_range",
    "produceTime": "produce_time",
    "moveTime": "move_time",
    "attackTime": "attack_time",
    "harvestTime": "harvest_time",
    "returnTime": "return_time",
    "harvestAmount": "harvest_amount",
    "sightRadius": "sight_radius",
}
TYPE_FLAGS = {
    "isResource": "is_resource",
    "isStockpile": "is_stockpile",
    "canHarvest": "can_harvest",
    "canMove": "can_move",
    "canAttack": "can_attack",
}


def read_each(
    what: str, items: Sequence[_Item], read: Callable[[_Item], _Value], limit: int = MAX_UNITS
) -> tuple[_Value, ...]:
    """Read a list; a fault names its place in it."""
    if len(items) > limit:
        raise InputError(f"{len(items)} {what}s are more than the limit of {limit}")
    values: list[_Value] = []
    try:
        for item in items:
            values.append(read(item))
    except InputError as error:
        raise InputError(f"{what} {len(values) + 1} in the list: {error}") from None
    return tuple(values)


def field(record: Record, key: str, convert: Callable[[Any], _Value], kind: str) -> _Value:
    try:
        value = record[key]
    except (KeyError, TypeError):
        raise InputError(f"{key!r} is missing") from None
    try:
        return convert(value)
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{key!r} is {brief(value)}, not {kind}") from None


def text(record: Record, key: str) -> str:
    return field(record, key, str.__str__, "text")


@lru_cache(maxsize=16)
def decode_terrain(text: str, cells: int) -> str:
    """One digit a cell, also from runs such as `A4BA8`. Cached, since every frame repeats it.

    As in microRTS, whatever follows the last cell is ignored.
    """
    text = "".join(text.split())
    return (_expand(text, cells) if text[:1] in _CELLS else text)[:cells]


def _expand(text: str, cells: int) -> str:
    if stray := _RUN.sub("", text):
        raise InputError(f"the run-length terrain has a stray {stray[0]!r}")
    terrain = ""
    for run in _RUN.finditer(text):
        terrain += _CELLS[run[1]] * int(run[2] or 1)
        if len(terrain) >= cells:
            return terrain
    if len(terrain) < cells - 1:
        raise InputError(f"the run-length terrain has {len(terrain)} cells, not {cells}")
    return terrain + (WALL if terrain.endswith(FLOOR) else FLOOR)  # microRTS drops a last run of 1.


def _names(names: list[str]) -> tuple[str, ...]:
    return tuple(map(str.__str__, list.copy(names)))


def _spelling(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


@dataclass(frozen=True)
class Reader:
    """Turns records into the engine's types, given how an encoding spells its values."""

    to_integer: Callable[[Any], int]
    to_boolean: Callable[[Any], bool]
    type_defaults: Record
    """For the fields that microRTS lets a unit type leave out."""

    def integer(self, record: Record, key: str, limit: int = MAX_NUMBER) -> int:
        try:
            value = self.to_integer(record[key])  # A crowd's orders hold thousands of numbers.
        except (KeyError, TypeError, ValueError):
            value = field(record, key, self.to_integer, "a whole number")
        if abs(value) > limit:
            raise InputError(f"{key!r} is {brief(value)}, past the limit of {limit}")
        return value

    def table(self, record: Record, types: Sequence[Record]) -> Table:
        """Each type's record holds its products as a list of names."""
        strategy = self._optional(record, STRATEGY)
        if strategy not in list(ClashStrategy):
            strategy = ClashStrategy.CANCEL_BOTH  # As microRTS plays an unknown one.
        unit_types = read_each("unit type", types, self._unit_type, MAX_TYPES)
        return Table(unit_types, ClashStrategy(strategy))

    def _unit_type(self, given: Record) -> UnitType:
        name = text(given, "name")
        left_out = {_spelling(key): key for key in self.type_defaults if key not in given}
        for key in given:
            if meant := left_out.get(_spelling(key)):
                raise InputError(f"{key!r} must be spelt {meant!r}")
        record = {**self.type_defaults, **given}
        values: dict[str, Any] = {
            attribute: self.integer(record, key) for key, attribute in _TYPE_NUMBERS.items()
        }
        for key, attribute in TYPE_FLAGS.items():
            values[attribute] = field(record, key, self.to_boolean, "true or false")
        produces = field(record, "produces", _names, "a list of names")
        return UnitType(name=name, produces=produces, **values)

    def board(self, record: Record, earlier: State | None) -> tuple[int, int, str]:
        """Width, height and terrain, which a server may send in the first state only."""
        if earlier and "terrain" not in record:
            return earlier.width, earlier.height, earlier.terrain
        width, height = self.integer(record, "width"), self.integer(record, "height")
        check_size(width, height)
        return width, height, decode_terrain(text(record, "terrain"), width * height)

    def stocks(self, players: Sequence[Record]) -> tuple[int, int]:
        """Further players take no part; `State` refuses a unit of theirs."""
        stocks = dict(read_each("player", players, self._stock))
        if len(stocks) != len(players) or not stocks.keys() >= {0, 1}:
            raise InputError(f"there must be two players, with IDs 0 and 1, not {list(stocks)}")
        return stocks[0], stocks[1]

    def _stock(self, player: Record) -> tuple[int, int]:
        return self.integer(player, "ID"), self.integer(player, "resources")

    def unit(self, record: Record) -> Unit:
        """Most of a state is units, so their ranges are left to `State` to check."""
        number = self.to_integer
        try:
            return Unit(
                number(record["ID"]),
                str.__str__(record["type"]),
                number(record["player"]),
                number(record["x"]),
                number(record["y"]),
                number(record["resources"]),
                number(record["hitpoints"]),
            )
        except (KeyError, TypeError, ValueError):
            for key in ("ID", "player", "x", "y", "resources", "hitpoints"):
                self.integer(record, key, MAX_UNIT_ID)
            raise InputError("'type' is missing, or is not text") from None

    def order(self, holder: Record, id_key: str, record: Record) -> Order:
        """The order in `record`, for the unit that `holder` names."""
        unit_id = self.integer(holder, id_key, MAX_UNIT_ID)
        action = _ACTIONS.get(number := self.integer(record, "type"))
        if action is None:
            raise InputError(f"'type' is {number}, not an order type from 0 to {max(_ACTIONS)}")
        if action is Action.ATTACK:
            return Order.attack(unit_id, self._optional(record, "x"), self._optional(record, "y"))
        product = text(record, "unitType") if action is Action.PRODUCE else None
        return Order(unit_id, action, self._optional(record, "parameter"), product)

    def underway(self, holder: Record, record: Record) -> Underway:
        return Underway(self.order(holder, "ID", record), self.integer(holder, "time"))

    def _optional(self, record: Record, key: str) -> int:
        return self.integer(record, key) if key in record else UNUSED


def type_records(table: Table) -> Iterable[dict[str, Any]]:
    for number, unit_type in enumerate(table.types):
        names = _TYPE_NUMBERS | TYPE_FLAGS
        yield {
            "ID": number,
            "name": unit_type.name,
            **{key: getattr(unit_type, name) for key, name in names.items()},
            "produces": list(unit_type.produces),
            "producedBy": [each.name for each in table.types if unit_type.name in each.produces],
        }


def unit_record(unit: Unit) -> dict[str, Any]:
    return {
        "type": unit.type,
        "ID": unit.id,
        "player": unit.player,
        "x": unit.x,
        "y": unit.y,
        "resources": unit.resources,
        "hitpoints": unit.hp,
    }


def order_record(order: Order) -> dict[str, Any]:
    if order.action == Action.ATTACK:
        return {"type": int(order.action), "x": order.x, "y": order.y}
    record = {"type": int(order.action), "parameter": order.parameter}
    return {**record, "unitType": order.product} if order.action == Action.PRODUCE else record
