"""The parts of the commands and events that pass between Python and the JVM."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.java.bots import JavaBot
from bot.java.installation import Installation
from bot.java.launcher import bot_class_path
from engine.budget import Budget
from engine.orders import Action, Order
from engine.state import State, Underway, Unit
from engine.table import Table
from protocol import xmlcodec

_NO_LIMIT = -1


def table_fields(table: Table) -> dict[str, Any]:
    """In XML, because microRTS's JSON reader takes the wrong harvest time."""
    return {"table": xmlcodec.encode_table(table).decode()}


def bot_fields(bot: JavaBot, installation: Installation) -> dict[str, Any]:
    path = bot_class_path(bot, installation)
    return {"class": bot.class_name, "path": list(map(str, path))}


def seat_fields(budget: Budget, patience_s: float, folder: Path) -> dict[str, Any]:
    return {
        "ms": _NO_LIMIT if budget.milliseconds is None else round(budget.milliseconds),
        "iterations": budget.iterations or _NO_LIMIT,
        "patience_ms": round(patience_s * 1e3),
        "folder": str(folder),
    }


def state_fields(state: State, *, with_terrain: bool = True) -> dict[str, Any]:
    names = ("width", "height", "time", "stocks", "units", "underway")
    fields = {name: getattr(state, name) for name in names}
    return fields | {"terrain": state.terrain} if with_terrain else fields


def order_from(row: list[Any]) -> Order:
    unit_id, action, *rest = row
    return Order(unit_id, Action(action), *rest)


def state_after(earlier: State, snapshot: dict[str, Any]) -> State:
    """A snapshot leaves out the lists that have not changed."""
    changes = {"time": snapshot["time"], "stocks": tuple(snapshot["stocks"])}
    if "units" in snapshot:
        changes["units"] = tuple(map(Unit._make, snapshot["units"]))
    if "underway" in snapshot:
        rows = snapshot["underway"]
        changes["underway"] = tuple(Underway(order_from(order), start) for order, start in rows)
    return replace(earlier, **changes)
