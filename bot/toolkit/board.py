"""One player's view of a frame in compiled form: paths, free cells, and the orders given so far."""

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from bot.scripts.context import new_context
from bot.toolkit.kernels import NO_WAY, measure_walks, next_cell, production_order
from engine.budget import Deadline
from engine.compiled_state import CompiledState, order_rows
from engine.kernels import entries
from engine.kernels.tiles import EMPTY, FREE_TILE
from engine.kernels.timer import start_timer
from engine.kernels.world import NONE, cell_number, cell_position
from engine.orders import OFFSETS, Action, Order
from engine.state import State, Underway, Unit
from engine.table import UnitType

Cell = tuple[int, int]

_PAUSE_CHANCE = 0.75
_DIRECTIONS = {offset: direction for direction, offset in OFFSETS.items()}


def cell_of(unit: Unit) -> Cell:
    return unit.x, unit.y


def neighbours_of(cell: Cell) -> list[Cell]:
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in OFFSETS.values()]


def direction_to(unit: Unit, cell: Cell) -> int | None:
    """`None` unless the cell is beside the unit."""
    return _DIRECTIONS.get((cell[0] - unit.x, cell[1] - unit.y))


def _positions(units: Sequence[Unit]) -> Any:
    """An array of each x, and one of each y."""
    return tuple(np.array([cell_of(unit) for unit in units], np.int64).reshape(-1, 2).T)


class Board:
    """Serves one seat of one game. `load` starts a frame."""

    def __init__(self, state: State, player: int, seed: int) -> None:
        self.player = player
        self.rng = Random(f"{seed} {player}")
        self._compiled = CompiledState(state)
        self._context = new_context(state.table, seed, player)
        self._reserved: set[Cell] = set()
        self._moved_from: dict[int, Cell | None] = {}
        """By the unit's ID, if its last order was a move."""

    def load(self, state: State, deadline: Deadline) -> None:
        for cell in list(self._reserved):
            self.release(cell)
        self._compiled.load(state)
        start_timer(self._context.paths.distances.timer, deadline.at)
        self.state, self.units = state, state.by_id.copy()
        self.occupants = {cell_of(unit): unit for unit in state.units}
        self.own, self.enemies = state.units_of(self.player), state.units_of(1 - self.player)
        self.piles = [unit for unit in state.units if self.type_of(unit).is_resource]
        self.bases = [unit for unit in self.own if self.type_of(unit).is_stockpile]
        self.underway = {each.order.unit_id: each for each in state.underway}
        """By the unit's ID, with this frame's orders."""
        self.orders: list[Order] = []
        self._enemy_cells: Any = None
        self._slots = {unit.id: slot for slot, unit in enumerate(state.units)}

    def type_of(self, unit: Unit) -> UnitType:
        return self.state.table[unit.type]

    @property
    def unspent(self) -> int:
        side = self._compiled.world.sides[self.player]
        return int(side.stock - side.committed)

    def is_on_map(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.state.width and 0 <= cell[1] < self.state.height

    def is_free(self, cell: Cell) -> bool:
        """No wall, no unit, and nobody's claim."""
        tiles = self._compiled.world.tiles
        return self.is_on_map(cell) and bool(tiles[self._number(cell)] == FREE_TILE)

    def is_open(self, cell: Cell) -> bool:
        """Floor that holds nothing, or only a unit that can move on."""
        if not self.is_on_map(cell) or self.state.is_wall(*cell):
            return False
        return cell not in self.occupants or self.type_of(self.occupants[cell]).can_move

    def reserve(self, cell: Cell) -> None:
        """Keep this frame's orders off the cell."""
        if self.is_free(cell):
            self._compiled.world.tiles[self._number(cell)] = EMPTY
            self._reserved.add(cell)

    def release(self, cell: Cell) -> None:
        if cell in self._reserved:
            self._compiled.world.tiles[self._number(cell)] = FREE_TILE
            self._reserved.remove(cell)

    def give(self, order: Order) -> bool:
        """Give an idle unit an order, if the rules find it legal and nothing clashes with it."""
        compiled, unit, time = self._compiled, self.units[order.unit_id], self.state.time
        rows = order_rows([(self._slots[unit.id], compiled.pack(order, unit), time)])
        verdicts: Any = np.empty(1, np.int64)
        entries.judge_orders(compiled.world, rows, verdicts)
        if verdicts[0] != entries.ACCEPTED:
            return False
        self.orders.append(order)
        self._moved_from[unit.id] = cell_of(unit) if order.action == Action.MOVE else None
        self.underway[unit.id] = Underway(order, time)
        return True

    def production(self, maker: Unit, product: str) -> Order | None:
        """On the side that suits the product best."""
        number = self.state.table.numbers[product]
        packed = production_order(self._compiled.world, self._slots[maker.id], number)
        order = self._compiled.unpack(int(packed), maker)
        return order if order.action == Action.PRODUCE else None

    def step(
        self, unit: Unit, goal: Cell, range_squared: int, *, is_alert: bool = False
    ) -> Order | None:
        """A move on the way into range of the goal, or a wait. An alert unit waits one frame."""
        start = cell_of(unit)
        ends = self._number(start), self._number(goal)
        step = next_cell(self._compiled.world, self._context, *ends, range_squared)
        if step == NONE:
            return None
        cell = cell_position(self.state.width, int(step))
        # Its last move was cancelled, or it turns back. Two that never paused could do so for ever.
        if self._moved_from.get(unit.id) in (start, cell) and self.rng.random() < _PAUSE_CHANCE:
            longest = 1 if is_alert else max(self.type_of(unit).move_time, 1)
            return Order.wait(unit.id, self.rng.randint(1, longest))
        return self._move(unit, cell)

    def step_aside(self, unit: Unit) -> Order | None:
        free = list(filter(self.is_free, neighbours_of(cell_of(unit))))
        return self._move(unit, self.rng.choice(free)) if free else None

    def distance(self, start: Cell, goal: Cell) -> float:
        steps = int(self._walks(goal, *np.array([start], np.int64).T)[0])
        return math.inf if steps >= NO_WAY else steps

    def nearest(self, units: Sequence[Unit], cell: Cell) -> Unit | None:
        return units[self._walks(cell, *_positions(units)).argmin()] if units else None

    def nearest_enemy(self, cell: Cell) -> Unit | None:
        enemies = self.enemies
        return enemies[self._walks(cell, *self._enemy_positions()).argmin()] if enemies else None

    def enemies_near(self, cell: Cell, range_squared: int) -> list[Unit]:
        x, y = self._enemy_positions()
        is_near = (x - cell[0]) ** 2 + (y - cell[1]) ** 2 <= range_squared
        return [self.enemies[index] for index in is_near.nonzero()[0]]

    def _enemy_positions(self) -> Any:
        """Made once a frame, since in a crowd every attacker asks."""
        if self._enemy_cells is None:
            self._enemy_cells = _positions(self.enemies)
        return self._enemy_cells

    def _walks(self, start: Cell, x: Any, y: Any) -> Any:
        steps: Any = cell_number(self.state.width, x, y)
        measure_walks(self._compiled.world, self._context, self._number(start), steps)
        return steps

    def _move(self, unit: Unit, cell: Cell) -> Order:
        return Order.move(unit.id, int(_DIRECTIONS[cell[0] - unit.x, cell[1] - unit.y]))

    def _number(self, cell: Cell) -> int:
        return cell_number(self.state.width, *cell)
