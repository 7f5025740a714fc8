"""Turns a game into the lines of a replay."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import orjson

from bot.replay.format import FORMAT, VERSION, Header
from engine.agent import Option, Thoughts
from engine.limits import MAX_UNIT_ID
from engine.orders import UNUSED, Action, Order, Rejection
from engine.outcome import Result, Turn
from engine.state import State, Underway, Unit

Record = dict[str, Any]

_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


def header_line(header: Header) -> bytes:
    record = {"format": FORMAT, "version": VERSION, **asdict(header)}
    return orjson.dumps(record, default=str, option=_OPTIONS | orjson.OPT_NON_STR_KEYS)


def result_line(result: Result) -> bytes:
    return _line({"result": result})


class FrameEncoder:
    """Writes each state as its changes from the one before."""

    def __init__(self) -> None:
        self._stocks: tuple[int, int] | None = None
        self._units: dict[int, Unit] = {}
        self._underway: dict[int, Underway] = {}

    def line(self, state: State, turns: Mapping[int, Turn]) -> bytes:
        record: Record = {"time": state.time}
        if self._stocks is None:
            record["board"] = {
                "table": asdict(state.table),
                "width": state.width,
                "height": state.height,
                "terrain": state.terrain,
            }
        if state.stocks != self._stocks:
            record["stocks"] = self._stocks = state.stocks
        record |= _present(
            units=self._unit_changes(state),
            underway=self._underway_changes(state),
            turns=[_turn(player, turn) for player, turn in turns.items()],
        )
        return _line(record)

    def _unit_changes(self, state: State) -> Record:
        old, new = self._units, state.by_id
        self._units = new
        drop = [key for key in old if key not in new]
        return _changes(old, new, drop)

    def _underway_changes(self, state: State) -> Record:
        old, new = self._underway, {each.order.unit_id: each for each in state.underway}
        self._underway = new
        # A unit's next order goes to the end of the list, so its last one is dropped first.
        drop = [key for key, each in old.items() if new.get(key) != each]
        return _changes(old, new, drop)


def _changes(old: Mapping[int, Any], new: Mapping[int, Any], drop: list[int]) -> Record:
    put = {key: row for key, row in new.items() if old.get(key) != row}
    rebuilt = dict(old)
    for key in drop:
        del rebuilt[key]
    rebuilt.update(put)
    sequence = list(new)
    return _present(
        drop=drop,
        put=list(put.values()),
        sequence=sequence if sequence != list(rebuilt) else None,
    )


def _turn(player: int, turn: Turn) -> Record:
    return {"player": player} | _present(
        orders=turn.orders,
        ms=round(turn.milliseconds, 2),
        late=turn.late,
        illegal=[_storable(each) for each in turn.illegal],
        fault=turn.fault,
        thoughts=turn.thoughts and _thoughts(turn.thoughts, turn.orders),
    )


def _thoughts(thoughts: Thoughts, orders: tuple[Order, ...]) -> Record:
    played = set(orders) if thoughts.alternatives else set()
    alternatives = [
        {
            "orders": [order for order in each.orders if order not in played],
            "visits": int(each.visits),
            "value": _rounded(each.value),
        }
        for each in thoughts.alternatives
    ]
    record = _present(
        iterations=int(thoughts.iterations),
        unrestricted=[int(unit_id) for unit_id in thoughts.unrestricted],
        alternatives=alternatives,
        options=[_option(each) for each in thoughts.options],
        expected=[(frame, _short(order)) for frame, order in thoughts.expected],
        plan=thoughts.plan and str(thoughts.plan),
        reason=thoughts.reason and str(thoughts.reason),
        tree=[tuple(node) for node in thoughts.tree],
    )
    if thoughts.value is not None:
        record["value"] = _rounded(thoughts.value)
    return record


def _option(option: Option) -> tuple[Any, ...]:
    order, visits, value, prior = option
    return _short(order), visits, value and _rounded(value, 2), prior and _rounded(prior, 2)


def _short(order: Order) -> tuple[Any, ...]:
    """The order without the fields at its end that are unused, which a reader fills in."""
    if (order.x, order.y) != (UNUSED, UNUSED):
        return order
    return order[:4] if order.product is not None else order[:3]


def _rounded(value: float, digits: int = 4) -> float:
    return round(float(value), digits) if math.isfinite(value) else 0.0


def _storable(rejection: Rejection) -> Rejection:
    """A rejected order can hold anything; one that is no order at all is kept as text."""
    match rejection.order:
        case Order(int(unit_id), Action(), int(parameter), str() | None, int(x), int(y)) if (
            max(map(abs, (unit_id, parameter, x, y))) <= MAX_UNIT_ID
        ):
            return rejection
        case malformed:
            return Rejection(Order.wait(UNUSED), f"{rejection.reason}: {malformed!a:.200}")


def _present(**fields: Any) -> Record:
    return {name: value for name, value in fields.items() if value}


def _line(record: Record) -> bytes:
    # orjson leaves named tuples to `default`; they are stored as plain rows.
    return orjson.dumps(record, default=tuple, option=_OPTIONS)
