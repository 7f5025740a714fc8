"""What a unit keeps doing from frame to frame, and the next order that each intention leads to."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from bot.toolkit.board import Board, Cell, cell_of, direction_to, neighbours_of
from bot.toolkit.scouting import Scouting
from engine.limits import MAX_SIDE
from engine.orders import Action, Order
from engine.state import Unit

_SIDESTEP_CHANCE = 0.05
"""For each frame that a worker is stuck. Two that meet in a narrow place would wait for ever."""


class Intention(ABC):
    def is_done(self, board: Board, unit: Unit) -> bool:
        return False

    @abstractmethod
    def next_order(self, board: Board, unit: Unit) -> Order | None:
        """For an idle unit. `None` leaves it idle for this frame."""


@dataclass(frozen=True)
class Move(Intention):
    goal: Cell

    def is_done(self, board: Board, unit: Unit) -> bool:
        is_taken = self.goal in board.occupants or board.state.is_wall(*self.goal)
        is_beside = direction_to(unit, self.goal) is not None
        return cell_of(unit) == self.goal or (is_taken and is_beside)

    def next_order(self, board: Board, unit: Unit) -> Order | None:
        return None if self.is_done(board, unit) else board.step(unit, self.goal, 0)


@dataclass(frozen=True)
class Harvest(Intention):
    pile_id: int | None
    scouting: Scouting

    def is_done(self, board: Board, unit: Unit) -> bool:
        return not (unit.resources or board.piles or self.scouting.hidden_pile(board, unit))

    def next_order(self, board: Board, unit: Unit) -> Order | None:
        goal = (
            board.nearest(board.bases, cell_of(unit)) if unit.resources else self._pile(board, unit)
        )
        if goal is None:
            return None
        direction = direction_to(unit, cell_of(goal))
        if direction is None:
            return walk_beside(board, unit, cell_of(goal))
        return (Order.return_load if unit.resources else Order.harvest)(unit.id, int(direction))

    def _pile(self, board: Board, unit: Unit) -> Unit | None:
        if self.pile_id in board.units:
            return board.units[self.pile_id]

        def has_room(pile: Unit) -> bool:
            sides = neighbours_of(cell_of(pile))
            return cell_of(unit) in sides or any(map(board.is_open, sides))

        pile = board.nearest(list(filter(has_room, board.piles)), cell_of(unit))
        return pile or self.scouting.hidden_pile(board, unit)


@dataclass(frozen=True)
class Hunt(Intention):
    """Go for the nearest enemy, again and again."""

    scouting: Scouting

    def next_order(self, board: Board, unit: Unit) -> Order | None:
        if enemy := board.nearest_enemy(cell_of(unit)):
            near = board.enemies_near(cell_of(unit), reach := _reach(board, unit))
            return _fight(board, unit, near, cell_of(enemy), reach)
        goal = self.scouting.enemy_cell(board, unit)
        return goal and _fight(board, unit, [], goal, 0)


@dataclass(frozen=True)
class Pursue(Intention):
    enemy_id: int

    def is_done(self, board: Board, unit: Unit) -> bool:
        return self.enemy_id not in board.units

    def next_order(self, board: Board, unit: Unit) -> Order | None:
        enemy = board.units[self.enemy_id]
        near = [enemy] if is_in_range(board, unit, cell_of(enemy)) else []
        return _fight(board, unit, near, cell_of(enemy), _reach(board, unit))


@dataclass(frozen=True)
class Guard(Intention):
    """Go to a cell and stay, and hit whatever comes in range."""

    goal: Cell

    def next_order(self, board: Board, unit: Unit) -> Order | None:
        has_arrived = Move(self.goal).is_done(board, unit)
        near = board.enemies_near(cell_of(unit), _reach(board, unit))
        return _fight(board, unit, near, None if has_arrived else self.goal, 0)


def walk_beside(board: Board, unit: Unit, cell: Cell) -> Order | None:
    step = board.step(unit, cell, 1)
    return step or (board.step_aside(unit) if board.rng.random() < _SIDESTEP_CHANCE else None)


def is_in_range(board: Board, unit: Unit, cell: Cell) -> bool:
    is_near = (cell[0] - unit.x) ** 2 + (cell[1] - unit.y) ** 2 <= _reach(board, unit)
    return is_near and board.type_of(unit).can_attack


def _reach(board: Board, unit: Unit) -> int:
    return min(board.type_of(unit).attack_range, 2 * MAX_SIDE) ** 2


def _fight(
    board: Board, unit: Unit, near: list[Unit], goal: Cell | None, range_squared: int
) -> Order | None:
    """Hit the weakest in range that will still be there, armed ones first; or else walk."""
    if not near:
        return board.step(unit, goal, range_squared, is_alert=True) if goal else None
    impact = board.state.time + max(board.type_of(unit).attack_time, 1)
    victim = min(
        (enemy for enemy in near if not _leaves_by(board, enemy, impact)),
        key=lambda enemy: (not board.type_of(enemy).can_attack, enemy.hp),
        default=None,
    )
    return victim and Order.attack(unit.id, victim.x, victim.y)


def _leaves_by(board: Board, unit: Unit, frame: int) -> bool:
    busy = board.underway.get(unit.id)
    if busy is None or busy.order.action != Action.MOVE:
        return False
    return busy.start + board.type_of(unit).move_time <= frame
