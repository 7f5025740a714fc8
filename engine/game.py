"""The compiled rules, for Python: load a state, list legal orders, step and clone."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache
from typing import Any, Self

import numpy as np

from engine import rejections
from engine.compiled_state import CompiledState, order_rows, same_terrain_and_table
from engine.compiler.records import as_numpy
from engine.errors import InputError
from engine.kernels import entries
from engine.kernels.rng import seed_rng
from engine.kernels.world import World
from engine.limits import MAX_NUMBER
from engine.maps import DEFAULT_MAP, own_map
from engine.orders import Order, Rejection
from engine.outcome import DRAW
from engine.plain import whole
from engine.rejections import fault_in_names
from engine.snapshots import run_to_decision, shared_world
from engine.state import State
from engine.table import builtin_table

_CLASHES = {entries.CELL_CLAIMED: rejections.CELL_CLAIMED, entries.OVERSPENT: rejections.OVERSPENT}


class Game:
    """A game in progress. The seed decides random damage and random clashes."""

    _plain: tuple[State, dict[int, int]] | None
    """The state and each unit's slot, once they have been read."""

    def __init__(self, state: State, seed: int = 0) -> None:
        self._shared = shared_world(state)
        seed_rng(self._load(state).rng, "rules", whole(seed))
        self._snapshot = self._shared.save()

    def load(self, state: State) -> None:
        """Continue from another state."""
        rng = self._compiled().world.rng.state
        if not same_terrain_and_table(state, self._origin):
            self._shared = shared_world(state)
        self._load(state).rng.state = rng
        self._snapshot = self._shared.save()

    def clone(self) -> Self:
        """An independent game that will go on exactly as this one would.

        Its cost does not depend on the map or the units, and a search can keep one in each node.
        """
        return copy(self)

    def state(self) -> State:
        """The game as it stands. After a change, this takes time in proportion to the units."""
        return self._read()[0]

    @property
    def time(self) -> int:
        """The number of the frame."""
        return int(self._compiled().world.time)

    @property
    def is_over(self) -> bool:
        """Whether at most one player has units. The frame limit is the caller's to keep."""
        return not all(survivors_in(self._compiled().world))

    @property
    def winner(self) -> int:
        """The only player with units, or else -1."""
        return winner_in(self._compiled().world)

    def legal_orders(self, unit_id: int) -> list[Order]:
        """All that the unit could legally be told. Some may clash with orders under way."""
        state, slots = self._read()
        if fault := fault_in_names(state, state.by_id.get(unit_id), Order.wait(unit_id)):
            raise InputError(f"unit {unit_id} {fault}")
        compiled, choices, unit = self._compiled(), self._shared.choices, state.by_id[unit_id]
        entries.legal_orders(compiled.world, slots[unit_id], choices)
        packed = as_numpy(choices.orders)[: choices.count].tolist()
        return [compiled.unpack(order, unit) for order in packed]

    def issue(self, orders: Sequence[Order]) -> None:
        """Issue orders as microRTS does: an illegal one becomes a wait, and clashes cancel.

        It does not check whose units they are for.
        """
        if not orders:
            return
        orders, state = [order.plain() for order in orders], self.state()
        units = state.by_id
        for order in orders:
            if fault := fault_in_names(state, units.get(order.unit_id), order):
                raise InputError(f"unit {order.unit_id}, told to {order.describe()}, {fault}")
        rows = self._rows(orders)
        entries.issue_all(self._scratch_world(), rows)
        self._keep_changes()

    def advance(self) -> None:
        """Go on by one frame. Idle units stay idle."""
        world = self._scratch_world()
        entries.run_until(world, world.time + 1)
        self._keep_changes()

    def advance_to(self, frame: int) -> None:
        """Go on to a later frame, or to the end of the game if that comes first."""
        if frame > self.time:
            entries.run_until(self._scratch_world(), whole(frame))
            self._keep_changes()

    def advance_to_decision(self, latest: int = MAX_NUMBER) -> None:
        """Go on to the next frame on which either player has an idle unit.

        It stops sooner at the end of the game, or at the frame `latest`.
        """
        if latest > self.time:
            run_to_decision(self._scratch_world(), whole(latest))
            self._keep_changes()

    def step(self, orders0: Sequence[Order], orders1: Sequence[Order]) -> None:
        """Issue both players' orders, and go on by one frame."""
        self.issue([*orders0, *orders1])
        self.advance()

    def vet(self, player: int, orders: Iterable[Order]) -> tuple[list[Order], list[Rejection]]:
        """Split a reply into the orders that are safe to send and the rest, each with a reason."""
        state = self.state()
        units, idle = state.by_id, {unit.id for unit in state.idle_units(player)}
        candidates, rejected = [], []
        for order in map(Order.plain, orders):
            if fault := fault_in_names(state, units.get(order.unit_id), order):
                rejected.append(Rejection(order, f"the unit {fault}"))
            elif order.unit_id in idle:
                idle.remove(order.unit_id)
                candidates.append(order)
            elif units[order.unit_id].player == player:
                rejected.append(Rejection(order, "the unit already has an order"))
            else:
                rejected.append(Rejection(order, "the unit is the enemy's"))
        accepted, unsound = self._judge(candidates)
        return accepted, rejected + unsound

    def __str__(self) -> str:
        return str(self.state())

    def _judge(self, orders: list[Order]) -> tuple[list[Order], list[Rejection]]:
        """Of orders for distinct idle units."""
        if not orders:
            return [], []
        state, rows = self.state(), self._rows(orders)
        verdicts: Any = np.empty(len(orders), np.int64)
        entries.judge_orders(self._scratch_world(), rows, verdicts)
        verdicts = verdicts.tolist()
        occupants = {(u.x, u.y): u for u in state.units} if entries.ILLEGAL in verdicts else {}
        accepted, rejected = [], []
        for order, verdict in zip(orders, verdicts, strict=True):
            if verdict == entries.ACCEPTED:
                accepted.append(order)
            elif verdict == entries.ILLEGAL:
                reason = rejections.why_illegal(state, state.by_id[order.unit_id], order, occupants)
                rejected.append(Rejection(order, reason))
            else:
                rejected.append(Rejection(order, _CLASHES[verdict]))
        return accepted, rejected

    def _rows(self, orders: Sequence[Order]) -> Any:
        state, slots = self._read()
        units, pack = state.by_id, self._compiled().pack
        return order_rows(
            [(slots[each.unit_id], pack(each, units[each.unit_id]), state.time) for each in orders]
        )

    def _read(self) -> tuple[State, dict[int, int]]:
        if self._plain is None:
            self._plain = self._compiled().read()
        return self._plain

    def _load(self, state: State) -> World:
        self._origin = state
        slots = {unit.id: slot for slot, unit in enumerate(state.units)}
        self._plain = state, slots
        self._shared.holds = None
        self._shared.compiled.load(state)
        return self._shared.compiled.world

    def _compiled(self) -> CompiledState:
        """For reading, until this thread next uses a game."""
        return self._shared.restore(self._snapshot, self._origin)

    def _scratch_world(self) -> World:
        """For changing. The game stays as it is, unless `_keep_changes` follows."""
        world = self._compiled().world
        self._shared.holds = None
        return world

    def _keep_changes(self) -> None:
        self._snapshot, self._plain = self._shared.save(), None


def survivors_in(world: World) -> list[bool]:
    return [bool(world.sides[player].count) for player in (0, 1)]


def winner_in(world: World) -> int:
    survivors = survivors_in(world)
    return survivors.index(True) if sum(survivors) == 1 else DRAW


@cache
def warm_up() -> None:
    """Compile the rules, or load them from the cache."""
    game = Game(own_map(DEFAULT_MAP, builtin_table()))
    orders = game.legal_orders(game.state().idle_units(0)[0].id)
    game.step(game.vet(0, orders)[0], [])
    game.advance_to_decision()
