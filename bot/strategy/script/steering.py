"""The next step through a crowd: a breadth-first search on bitboards, in a window round the unit.

It costs about the same in any crowd, where the rushes' A* slows with each unit in its way.
"""

from typing import NamedTuple

import numpy as np

from engine.compiler.bitboards import SIDE, Bitboard, cells_up_to, cells_with, grown, is_empty, only
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy, either, widen
from engine.kernels.distances import UNREACHABLE, Distances, distance, field_towards
from engine.kernels.tiles import (
    DOWNWARD,
    LEAVING,
    LEFTWARD,
    RIGHTWARD,
    UNCLAIMED,
    UPWARD,
    directions_with,
    surroundings,
)
from engine.kernels.world import NONE, World, cell_at

_LOOKAHEAD = 5
"""A way counts as found once it is this much nearer the goal."""
_LONGEST_WAY = 24
_MARGIN = SIDE
"""A goal that lies further outside the window is taken to be out of range."""
_CENTRE = SIDE - 1 + _MARGIN
_TABLE_SIDE = 2 * _CENTRE + 1
_NO_ROW = -1


class Offsets(Record):
    """The lengths of the offsets from a table's centre."""

    manhattan: Array[int] = array(np.int16, _TABLE_SIDE**2)
    squared: Array[int] = array(np.int16, _TABLE_SIDE**2)


class _Window(NamedTuple):
    corner: int
    column: int
    row: int
    """Of the unit."""
    in_offsets: int
    """Where the corner's offset from the goal stands in the tables."""
    beyond: int
    """The steps from the tables' centre to a goal that lies past the margin."""


def set_up_offsets(offsets: Offsets) -> None:
    lengths = abs(np.indices((_TABLE_SIDE, _TABLE_SIDE)) - _CENTRE).reshape(2, -1)
    as_numpy(offsets.manhattan)[:] = lengths.sum(axis=0)
    as_numpy(offsets.squared)[:] = (lengths**2).sum(axis=0)


@kernel
def best_directions(
    offsets: Offsets, distances: Distances, world: World, start: int, goal: int, range_squared: int
) -> int:
    """Those that begin a shortest way into range or well nearer; failing that, to the nearest cell.

    Units block the cells where they stand or are heading. One that they leave cannot come first.
    """
    free = directions_with(surroundings(world, start), UNCLAIMED)
    if free == 0:
        return 0
    window = _window_round(world, start, goal)
    passable = cells_with(world.tiles, window.corner, world.stride, UNCLAIMED | LEAVING)
    first_steps = _beside(window, free & UPWARD) | _beside(window, free & RIGHTWARD)
    first_steps = first_steps | _beside(window, free & DOWNWARD) | _beside(window, free & LEFTWARD)
    bound = either(window.beyond > 0, NONE, min(range_squared, UNREACHABLE))
    in_range = cells_up_to(offsets.squared, window.in_offsets, _TABLE_SIDE, bound)
    left = distance(distances, world, start, goal)
    for gain in range(max(min(left - 1, _LOOKAHEAD), 1), 0, -1):
        ends = in_range | _cells_within(offsets, distances, world, window, goal, left - gain)
        found = _first_reached(ends & passable, first_steps, passable)
        if not is_empty(found):
            sideways = _if_among(found, window, LEFTWARD) | _if_among(found, window, RIGHTWARD)
            return sideways | _if_among(found, window, UPWARD) | _if_among(found, window, DOWNWARD)
    return 0


@inline
def _window_round(world: World, start: int, goal: int) -> _Window:
    """On a small map it holds other cells too, but the border parts them from the unit."""
    left = max(min(widen(world.column[start]) - SIDE // 2, world.width - SIDE), 0)
    top = max(min(widen(world.row[start]) - SIDE // 2, world.height - SIDE), 0)
    x, y = widen(world.column[goal]) - left, widen(world.row[goal]) - top
    near_x, near_y = max(min(x, _CENTRE), -_MARGIN), max(min(y, _CENTRE), -_MARGIN)
    return _Window(
        cell_at(world, left, top),
        widen(world.column[start]) - left,
        widen(world.row[start]) - top,
        (_CENTRE - near_y) * _TABLE_SIDE + _CENTRE - near_x,
        abs(x - near_x) + abs(y - near_y),
    )


@inline
def _cells_within(
    offsets: Offsets, distances: Distances, world: World, window: _Window, goal: int, steps: int
) -> Bitboard:
    """Those whose `distance` from the goal is at most `steps`."""
    field, slack = field_towards(distances, world, goal), widen(distances.from_anchor[goal])
    if field == NONE:
        return _cells_in_diamond(offsets, window, steps)
    bound = min(steps + slack, UNREACHABLE)
    by_anchor = cells_up_to(distances.pool, field + window.corner, world.stride, bound)
    return by_anchor if slack == 0 else by_anchor & _cells_in_diamond(offsets, window, steps)


@kernel
def _cells_in_diamond(offsets: Offsets, window: _Window, radius: int) -> Bitboard:
    return cells_up_to(offsets.manhattan, window.in_offsets, _TABLE_SIDE, radius - window.beyond)


@inline
def _beside(window: _Window, direction: int) -> Bitboard:
    """The unit's neighbour in a set of one direction, or of none."""
    column = window.column + (direction == RIGHTWARD) - (direction == LEFTWARD)
    row = window.row + (direction == DOWNWARD) - (direction == UPWARD)
    is_inside = (direction != 0) & (column >= 0) & (column < SIDE)
    return only(column & (SIDE - 1), either(is_inside, row, _NO_ROW))


@inline
def _if_among(cells: Bitboard, window: _Window, direction: int) -> int:
    return either(is_empty(cells & _beside(window, direction)), 0, direction)


@inline
def _first_reached(wave: Bitboard, ends: Bitboard, passable: Bitboard) -> Bitboard:
    for _ in range(_LONGEST_WAY):
        wider = grown(wave) & passable
        if (not is_empty(wave & ends)) | is_empty(wider ^ wave):
            break
        wave = wider
    return wave & ends
