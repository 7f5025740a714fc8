"""The compiled rules, for Python: load a state, list legal orders, step and clone."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import numpy as np

from engine.compiled_state import CompiledState, order_rows, same_terrain_and_table
from engine.compiler.records import as_numpy
from engine.errors import InputError
from engine.kernels import entries
from engine.kernels.legality import Choices
from engine.kernels.rng import seed_rng
from engine.kernels.world import World
from engine.maps import DEFAULT_MAP, own_map
from engine.orders import Action, Order, Rejection
from engine.outcome import DRAW
from engine.plain import whole
from engine.state import NEUTRAL, State
from engine.table import builtin_table

_VERDICTS = {
    entries.ILLEGAL: "is not legal",
    entries.CELL_CLAIMED: "claims a cell that another order has claimed",
    entries.OVERSPENT: "costs more than is left after other production",
}


class Game:
    """A game in progress. The seed decides random damage and random clashes."""

    def __init__(self, state: State, seed: int = 0) -> None:
        self._compiled = CompiledState(state)
        self._scratch: CompiledState | None = None
        self._snapshot: tuple[State, dict[int, int]] | None = _as_loaded(state)
        seed_rng(self._compiled.world.rng, "rules", whole(seed))

    def load(self, state: State) -> None:
        """Continue from another state, which is cheaper than making a new game."""
        self._compiled.load(state)
        self._snapshot = _as_loaded(state)

    def clone(self) -> "Game":
        """An independent game that will go on exactly as this one would."""
        twin = Game(self._compiled.origin)
        entries.copy(twin._compiled.world, self._compiled.world)
        twin._snapshot = self._snapshot
        return twin

    def state(self) -> State:
        return self._read()[0]

    @property
    def time(self) -> int:
        return int(self._compiled.world.time)

    @property
    def is_over(self) -> bool:
        """Whether at most one player has units. The frame limit is the caller's to keep."""
        return not all(survivors_in(self._compiled.world))

    @property
    def winner(self) -> int:
        """The only player with units, or else `DRAW`."""
        return winner_in(self._compiled.world)

    def legal_orders(self, unit_id: int) -> list[Order]:
        """All that the unit could legally be told. Some may clash with orders under way."""
        state, slots = self._read()
        if fault := _fault_in_names(state, Order.wait(unit_id)):
            raise InputError(f"unit {unit_id} {fault}")
        choices = Choices.new()
        entries.legal_orders(self._compiled.world, slots[unit_id], choices)
        packed = as_numpy(choices.orders)[: choices.count].tolist()
        return [self._compiled.unpack(order, state.by_id[unit_id]) for order in packed]

    def issue(self, orders: Sequence[Order]) -> None:
        """Issue orders as microRTS does, which does not check whose units they are for."""
        if not orders:
            return
        orders = [order.plain() for order in orders]
        for order in orders:
            if fault := _fault_in_names(self.state(), order):
                raise InputError(f"unit {order.unit_id}, told to {order.describe()}, {fault}")
        entries.issue_all(self._compiled.world, self._rows(orders))
        self._snapshot = None

    def advance(self) -> None:
        """Go on by one frame. Idle units stay idle."""
        self.advance_to(self.time + 1)

    def advance_to(self, frame: int) -> None:
        """Go on to a later frame, or to the end of the game if that comes first."""
        if frame > self.time:
            entries.run_until(self._compiled.world, whole(frame))
            self._snapshot = None

    def step(self, orders0: Sequence[Order], orders1: Sequence[Order]) -> None:
        """Play one frame."""
        self.issue([*orders0, *orders1])
        self.advance()

    def vet(self, player: int, orders: Iterable[Order]) -> tuple[list[Order], list[Rejection]]:
        """Split a reply into the orders that are safe to send and those that are not."""
        state = self.state()
        idle = {unit.id for unit in state.idle_units(player)}
        candidates, rejected = [], []
        for order in map(Order.plain, orders):
            if fault := _fault_in_names(state, order) or _fault_in_turn(state, player, order, idle):
                rejected.append(Rejection(order, f"the unit {fault}"))
            else:
                idle.remove(order.unit_id)
                candidates.append(order)
        accepted = []
        for order, verdict in zip(candidates, self._judge(candidates), strict=True):
            if verdict == entries.ACCEPTED:
                accepted.append(order)
            else:
                rejected.append(Rejection(order, f"the order {_VERDICTS[verdict]}"))
        return accepted, rejected

    def __str__(self) -> str:
        return str(self.state())

    def _judge(self, orders: list[Order]) -> list[int]:
        if not orders:
            return []
        if self._scratch is None or not same_terrain_and_table(
            self._scratch.origin, self._compiled.origin
        ):
            self._scratch = CompiledState(self._compiled.origin)
        entries.copy(self._scratch.world, self._compiled.world)
        verdicts: Any = np.empty(len(orders), np.int64)
        entries.judge_orders(self._scratch.world, self._rows(orders), verdicts)
        return list(verdicts.tolist())

    def _rows(self, orders: Sequence[Order]) -> Any:
        state, slots = self._read()
        return order_rows(
            (
                slots[order.unit_id],
                self._compiled.pack(order, state.by_id[order.unit_id]),
                state.time,
            )
            for order in orders
        )

    def _read(self) -> tuple[State, dict[int, int]]:
        if self._snapshot is None:
            self._snapshot = self._compiled.read()
        return self._snapshot


def survivors_in(world: World) -> list[bool]:
    return [bool(world.sides[player].count) for player in (0, 1)]


def winner_in(world: World) -> int:
    survivors = survivors_in(world)
    return survivors.index(True) if sum(survivors) == 1 else DRAW


@cache
def warm_up() -> None:
    """Compile the rules, or load them from the cache."""
    game = Game(own_map(DEFAULT_MAP, builtin_table())).clone()
    orders = game.legal_orders(game.state().idle_units(0)[0].id)
    game.step(game.vet(0, orders)[0], [])


def _as_loaded(state: State) -> tuple[State, dict[int, int]]:
    return state, {unit.id: slot for slot, unit in enumerate(state.units)}


def _fault_in_names(state: State, order: Order) -> str | None:
    unit = state.by_id.get(order.unit_id)
    if unit is None:
        return "does not exist"
    if unit.player == NEUTRAL:
        return "belongs to no player"
    if not Action.WAIT <= order.action <= Action.ATTACK:
        return f"knows no action {order.action}"
    if order.action == Action.PRODUCE and order.product not in state.table.numbers:
        return f"knows no type {order.product!r}"
    return None


def _fault_in_turn(state: State, player: int, order: Order, idle: set[int]) -> str | None:
    if state.by_id[order.unit_id].player != player:
        return "is the enemy's"
    return None if order.unit_id in idle else "already has an order"
