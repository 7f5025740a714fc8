"""What one player sees under fog of war."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.state import State


def view(state: State, player: int) -> State:
    """The state without the enemy units and piles that are out of sight, or their orders."""
    visible = visible_cells(state, player)
    units = tuple(unit for unit in state.units if visible[unit.y, unit.x])
    ids = {unit.id for unit in units}
    underway = tuple(each for each in state.underway if each.order.unit_id in ids)
    return replace(state, units=units, underway=underway)


def visible_cells(state: State, player: int) -> NDArray[np.bool_]:
    """By row and column. A unit sees one span in each row, and a running sum fills the spans."""
    height, width = state.height, state.width
    watchers = [(u.x, u.y, state.table[u.type].sight_radius) for u in state.units_of(player)]
    x, y, radius = np.array(watchers, np.int64).reshape(-1, 3).T[:, :, None]
    reach = min(int(radius.max(initial=0)), height)
    rows = y + np.arange(-reach, reach + 1)
    room = radius**2 - (rows - y) ** 2
    is_seen = (room >= 0) & (rows >= 0) & (rows < height)
    half = np.sqrt(room.clip(0)).astype(np.int64)
    starts, ends = (
        np.bincount((rows * width + column.clip(0, width))[is_seen], minlength=height * width + 1)
        for column in (x - half, x + half + 1)
    )
    return np.asarray((starts - ends).cumsum()[:-1].reshape(height, width) > 0)
