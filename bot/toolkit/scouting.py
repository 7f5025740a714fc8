"""Where to look for piles and enemies when fog hides them all."""

import math

import numpy as np
from numpy.typing import NDArray

from bot.toolkit.board import Board, Cell, cell_of
from engine.fog import visible_cells
from engine.state import State, Unit

_FRAMES_PER_STEP = 30
"""How long a way may take before it is given up."""


class Scouting:
    """Remembers piles and buildings, which stay where they were seen."""

    def __init__(self) -> None:
        self._remembered: dict[Cell, Unit] = {}
        self._goal: Cell | None = None
        self._goal_expires = -math.inf
        self._has_tried_far_corner = False
        self._visible: NDArray[np.bool_] | None = None
        """This frame's, once it has been needed."""

    def observe(self, state: State) -> None:
        fixed = {each.name for each in state.table.types if not each.can_move}
        self._remembered |= {cell_of(unit): unit for unit in state.units if unit.type in fixed}
        self._visible = None

    def hidden_pile(self, board: Board, unit: Unit) -> Unit | None:
        piles = [each for each in self._hidden(board) if board.type_of(each).is_resource]
        return board.nearest(piles, cell_of(unit))

    def enemy_cell(self, board: Board, unit: Unit) -> Cell | None:
        """A building that was seen, or else a cell that is out of sight."""
        buildings = [each for each in self._hidden(board) if each.player == 1 - board.player]
        if building := board.nearest(buildings, cell_of(unit)):
            return cell_of(building)
        goal = self._goal
        if goal is None or board.state.time >= self._goal_expires or self._sees(board, goal):
            self._choose_goal(board, unit)
        return self._goal

    def _choose_goal(self, board: Board, unit: Unit) -> None:
        """Most maps are symmetric, so the cell opposite the oldest unit comes first."""
        state, oldest = board.state, board.own[0]
        goal = board.rng.randrange(state.width), board.rng.randrange(state.height)
        if not self._has_tried_far_corner:
            goal = state.width - 1 - oldest.x, state.height - 1 - oldest.y
        self._has_tried_far_corner = True
        steps = math.inf if state.is_wall(*goal) else board.distance(cell_of(unit), goal)
        self._goal = None if math.isinf(steps) else goal
        self._goal_expires = state.time + _FRAMES_PER_STEP * steps

    def _sees(self, board: Board, cell: Cell) -> bool:
        if self._visible is None:
            self._visible = visible_cells(board.state, board.player)
        return bool(self._visible[cell[1], cell[0]])

    def _hidden(self, board: Board) -> list[Unit]:
        """What is remembered and out of sight. What should be in sight but is not, is forgotten."""
        if self._visible is None:
            is_fogged = all(self._sees(board, cell) for cell in board.occupants)
            self._remembered = {
                cell: unit
                for cell, unit in self._remembered.items()
                if cell in board.occupants or (is_fogged and not self._sees(board, cell))
            }
        return [unit for cell, unit in self._remembered.items() if cell not in board.occupants]
