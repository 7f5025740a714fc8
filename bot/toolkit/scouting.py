"""Where to look for piles and enemies when fog hides them all."""

import math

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

    def observe(self, state: State) -> None:
        fixed = {each.name for each in state.table.types if not each.can_move}
        self._remembered |= {cell_of(unit): unit for unit in state.units if unit.type in fixed}
        self._is_fresh = False

    def hidden_pile(self, board: Board, unit: Unit) -> Unit | None:
        piles = [each for each in self._hidden(board) if board.type_of(each).is_resource]
        return board.nearest(piles, cell_of(unit))

    def enemy_cell(self, board: Board, unit: Unit) -> Cell | None:
        """A building that was seen, or else a cell that is out of sight."""
        buildings = [each for each in self._hidden(board) if each.player == 1 - board.player]
        if building := board.nearest(buildings, cell_of(unit)):
            return cell_of(building)
        if board.state.time >= self._goal_expires or self._is_seen(self._goal):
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

    def _is_seen(self, cell: Cell | None) -> bool:
        return cell is None or bool(self._visible[cell[1], cell[0]])

    def _hidden(self, board: Board) -> list[Unit]:
        """What is remembered and out of sight. What should be in sight but is not, is forgotten."""
        if not self._is_fresh:
            self._is_fresh, self._visible = True, visible_cells(board.state, board.player)
            is_fogged = all(map(self._is_seen, board.occupants))
            self._remembered = {
                cell: unit
                for cell, unit in self._remembered.items()
                if cell in board.occupants or (is_fogged and not self._is_seen(cell))
            }
        return [unit for cell, unit in self._remembered.items() if cell not in board.occupants]
