"""States as NumPy arrays, for notebooks."""

import numpy as np
from numpy.typing import NDArray

from bot.replay.model import Replay
from engine.state import WALL, State

PLANES = ("wall", "type", "player", "hp", "resources", "action")
"""A cell with no unit has -1 for type, player and action; so has an idle unit for action."""

UNIT_ROW = np.dtype(
    [("time", np.int32), ("id", np.int64), ("x", np.int16), ("y", np.int16)]
    + [(name, np.int32) for name in PLANES[1:]]
)
"""`type` is the place in the table, and `action` an `engine.orders.Action`."""

NONE = -1


def unit_rows(state: State) -> NDArray[np.void]:
    """One `UNIT_ROW` for each unit."""
    types = state.table.numbers
    actions = {order.unit_id: order.action for order, _ in state.underway}
    rows = [
        (state.time, unit_id, x, y, types[kind], player, hp, load, actions.get(unit_id, NONE))
        for unit_id, kind, player, x, y, load, hp in state.units
    ]
    return np.array(rows, dtype=UNIT_ROW)


def planes(state: State) -> NDArray[np.int32]:
    """The board, with the shape (`PLANES`, height, width)."""
    board = np.zeros((len(PLANES), state.height, state.width), dtype=np.int32)
    board[0].flat = np.frombuffer(state.terrain.encode(), dtype=np.uint8) == ord(WALL)
    rows = unit_rows(state)
    for plane, name in zip(board[1:], PLANES[1:], strict=True):
        plane.fill(0 if name in ("hp", "resources") else NONE)
        plane[rows["y"], rows["x"]] = rows[name]
    return board


def unit_history(replay: Replay, every: int = 1) -> NDArray[np.void]:
    """The `unit_rows` of each `every`-th frame in one array, ready for `pandas.DataFrame`."""
    return np.concatenate([unit_rows(state) for state in replay.states(every)])
