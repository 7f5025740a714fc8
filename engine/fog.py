"""What one player sees under fog of war."""

from dataclasses import replace

import numpy as np

from engine.state import State


def view(state: State, player: int) -> State:
    """The state without the enemy units and piles that are out of sight, or their orders."""
    watchers = state.units_of(player)
    places = np.array([(unit.x, unit.y) for unit in state.units], np.int64).reshape(-1, 2)
    posts = np.array([(unit.x, unit.y) for unit in watchers], np.int64).reshape(-1, 2)
    sights = np.array([state.table[unit.type].sight_radius for unit in watchers], np.int64)
    squared_distances = ((places[:, None] - posts) ** 2).sum(axis=2)
    seen = (squared_distances <= sights**2).any(axis=1)
    units = tuple(unit for unit, is_seen in zip(state.units, seen, strict=True) if is_seen)
    ids = {unit.id for unit in units}
    underway = tuple(each for each in state.underway if each.order.unit_id in ids)
    return replace(state, units=units, underway=underway)
