"""Choosing where a building goes, and the plan that holds until it is begun."""

from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from bot.toolkit.board import Board, Cell, neighbours_of
from engine.table import UnitType

_SEARCHED_CELLS = 80
_AROUND = [offset for offset in product((-1, 0, 1), repeat=2) if offset != (0, 0)]
_STEPS_PER_WALL, _STEPS_PER_BUILDING, _STEPS_PER_PILE = 1, 3, 4
"""How much further away a site may be, to have one fewer of each next to it."""


class BuildPlan(NamedTuple):
    type: UnitType
    site: Cell
    expires: int
    """A worker that cannot get there must not hold the resources for ever."""


def find_site(board: Board, near: Cell, taken: Collection[Cell]) -> Cell | None:
    """A cell within a short walk that is in the way of as little as possible."""

    def obstruction(cell: Cell) -> int:
        if cell in taken:
            return _STEPS_PER_BUILDING
        if board.is_open(cell):
            return 0
        if cell not in board.occupants:
            return _STEPS_PER_WALL
        is_pile = board.type_of(board.occupants[cell]).is_resource
        return _STEPS_PER_PILE if is_pile else _STEPS_PER_BUILDING

    def cost(cell: Cell) -> float:
        crowding = sum(obstruction((cell[0] + dx, cell[1] + dy)) for dx, dy in _AROUND)
        return steps[cell] + crowding

    steps = _steps_from(board, near)
    sites = [cell for cell in steps if board.is_open(cell) and cell not in taken]
    return min(sites, key=cost, default=None)


def _steps_from(board: Board, start: Cell) -> dict[Cell, int]:
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for beside in filter(board.is_open, neighbours_of(cell)):
            if beside not in steps and len(steps) < _SEARCHED_CELLS:
                steps[beside] = steps[cell] + 1
                queue.append(beside)
    return steps
