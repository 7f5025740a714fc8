"""Translation between plain states and orders, and the `World` that kernels work on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.compiler.records import as_numpy
from engine.kernels import entries
from engine.kernels.entries import OrderRow, UnitRow
from engine.kernels.packing import ACTION_MASK, PRODUCT_MASK, PRODUCT_SHIFT, TARGET_SHIFT
from engine.kernels.regions import Regions
from engine.kernels.tiles import FREE_TILE, MOBILE, PILE, STOCKPILE, WALL_TILE
from engine.kernels.world import (
    IDLE,
    NOBODY,
    OFF_MAP,
    TABULATED_STOCKS,
    TypeRecord,
    UnitRecord,
    World,
    cell_number,
    cell_position,
)
from engine.limits import MAX_NUMBER, MAX_SIDE
from engine.orders import OFFSETS, Action, Order
from engine.state import FLOOR, NEUTRAL, State, Underway, Unit
from engine.table import Table, UnitType

_UnitValues = NamedTuple("_UnitValues", [(name, int) for name in UnitRecord.__annotations__])  # type: ignore[misc]
_DIRECTIONS = {offset: int(direction) for direction, offset in OFFSETS.items()}
_ACTIONS = tuple(Action)


class CompiledState:
    """A world, and what it takes to read it as the state that it was loaded from."""

    def __init__(self, state: State, world: World | None = None) -> None:
        """By default the world is a new one, but it can be a field of a larger record."""
        self.world = World.new() if world is None else world
        self.origin = state
        self._lay_out(state)
        self.load(state)

    def load(self, state: State) -> None:
        """Afterwards a unit's slot is its place in `state.units`."""
        if not same_terrain_and_table(state, self.origin):
            self._lay_out(state)
        self.origin = state
        world, numbers = self.world, state.table.numbers
        world.time = state.time
        world.sides[0].stock, world.sides[1].stock = state.stocks
        records = [
            (numbers[name], NOBODY if player == NEUTRAL else player, x, y, resources, hp)
            for _, name, player, x, y, resources, hp in state.units
        ]
        slots = {unit.id: slot for slot, unit in enumerate(state.units)}
        underway = [
            (slots[order.unit_id], self.pack(order, state.by_id[order.unit_id]), start)
            for order, start in state.underway
        ]
        entries.fill(world, _rows(records, UnitRow.DTYPE), order_rows(underway))

    def spare_world(self) -> World:
        """Another world with the same terrain and table, for kernels to copy this one into."""
        return CompiledState(replace(self.origin, units=(), underway=())).world

    def unpack_all(self, orders: Iterable[tuple[int, int]]) -> list[Order]:
        """Translate (slot, order) pairs that a kernel chose in the state just loaded."""
        return [self.unpack(order, self.origin.units[slot]) for slot, order in orders]

    def read(self) -> tuple[State, dict[int, int]]:
        """The world as a state, and the slot of each unit by its ID."""
        world, origin = self.world, self.origin
        rows = as_numpy(world.units)[: world.slots_used].tolist()
        records: list[Any] = [record for record in map(_UnitValues._make, rows) if record.alive]  # type: ignore[attr-defined]
        records.sort(key=lambda record: record.serial)
        ids = [unit.id for unit in origin.units]
        first_new = max(ids, default=-1) + 1
        ids += range(first_new, first_new + int(world.births) - len(ids))
        units = {record.slot: self._unit(record, ids[record.serial]) for record in records}
        busy = sorted((p for p in records if p.action != IDLE), key=lambda record: record.sequence)
        # The rules keep a state sound, and checking it again would take most of the time.
        state = object.__new__(State)
        vars(state).update(
            table=origin.table,
            width=origin.width,
            height=origin.height,
            terrain=origin.terrain,
            stocks=(int(world.sides[0].stock), int(world.sides[1].stock)),
            units=tuple(units.values()),
            underway=tuple(
                Underway(self._order(units[p.slot], p.action, p.target, p.product), p.started)
                for p in busy
            ),
            time=int(world.time),
        )
        return state, {unit.id: slot for slot, unit in units.items()}

    def pack(self, order: Order, unit: Unit) -> int:
        """An order that aims off the map, or in no direction, aims at the border instead."""
        if order.action == Action.WAIT:
            return min(max(order.parameter, 1), MAX_NUMBER) << TARGET_SHIFT | Action.WAIT
        origin = self.origin
        x, y = order.target(unit.x, unit.y) or (-1, -1)
        on_map = 0 <= x < origin.width and 0 <= y < origin.height
        cell = cell_number(origin.width, x, y) if on_map else OFF_MAP
        is_production = order.action == Action.PRODUCE
        product = origin.table.numbers[order.product or ""] if is_production else 0
        return cell << TARGET_SHIFT | product << PRODUCT_SHIFT | order.action

    def unpack(self, order: int, unit: Unit) -> Order:
        product = order >> PRODUCT_SHIFT & PRODUCT_MASK
        return self._order(unit, order & ACTION_MASK, order >> TARGET_SHIFT, product)

    def _order(self, unit: Unit, action: int, target: int, product: int) -> Order:
        if action == Action.WAIT:
            return Order.wait(unit.id, target)
        x, y = cell_position(self.origin.width, target)
        if action == Action.ATTACK:
            return Order.attack(unit.id, x, y)
        name = self.origin.table.types[product].name if action == Action.PRODUCE else None
        return Order(unit.id, _ACTIONS[action], _DIRECTIONS.get((x - unit.x, y - unit.y), -1), name)

    def _unit(self, record: UnitRecord, unit_id: int) -> Unit:
        name = self.origin.table.types[record.type].name
        player = NEUTRAL if record.owner == NOBODY else record.owner
        return Unit(unit_id, name, player, record.x, record.y, record.resources, record.hp)

    def _lay_out(self, state: State) -> None:
        world, stride = self.world, state.width + 1
        world.width, world.height, world.stride = state.width, state.height, stride
        world.cell_count = count = stride * (state.height + 2) + 1
        world.slots_used = 0
        as_numpy(world.steps)[:] = [dx + dy * stride for dx, dy in OFFSETS.values()]
        x, y = cell_position(state.width, np.arange(count))
        as_numpy(world.column)[:count], as_numpy(world.row)[:count] = x, y
        tiles = as_numpy(world.tiles)[:count]
        tiles[:] = WALL_TILE
        is_floor = np.frombuffer(state.terrain.encode(), np.uint8) == ord(FLOOR)
        _on_map(tiles, state)[is_floor.reshape(state.height, state.width)] = FREE_TILE
        world.clash_strategy = state.table.clash_strategy
        as_numpy(world.types)[: len(state.table.types)] = _type_records(state.table)


def regions_of(state: State, piles: Sequence[Unit] = ()) -> NDArray[np.int32]:
    """By row and column, a number for each part of the floor. Walls and these piles have 0."""
    regions, terrain = Regions.new(), replace(state, units=tuple(piles), underway=())
    entries.find_regions(regions, CompiledState(terrain).world)
    labels = _on_map(as_numpy(regions.label_of), state).copy()
    labels[[pile.y for pile in piles], [pile.x for pile in piles]] = 0
    return labels


def _on_map(cells: NDArray[Any], state: State) -> NDArray[Any]:
    """A view by row and column, without the border."""
    end = cell_number(state.width, -1, state.height)
    return cells[:end].reshape(-1, state.width + 1)[1:, 1:]


def same_terrain_and_table(one: State, other: State) -> bool:
    """Whether two states have the same terrain and table."""
    same_table = one.table is other.table or one.table == other.table
    return same_table and one.width == other.width and one.terrain == other.terrain


def order_rows(rows: Iterable[tuple[int, int, int]]) -> Any:
    return _rows(list(rows), OrderRow.DTYPE)


def _rows(rows: list[Any], dtype: np.dtype[Any]) -> Any:
    return np.array(rows, dtype)


@lru_cache(maxsize=8)
def _type_records(table: Table) -> Any:
    """Cached, because a first frame lays out several worlds, on the clock."""
    records: Any = np.zeros(len(table.types), TypeRecord.DTYPE)
    for record, given in zip(records, table.types, strict=True):
        _describe(record, given, table)
    return records


def _describe(record: TypeRecord, given: UnitType, table: Table) -> None:
    record.cost, record.hp, record.harvest_amount = (given.cost, given.hp, given.harvest_amount)
    record.min_damage, record.max_damage = given.min_damage, given.max_damage
    record.attack_range = min(given.attack_range, 2 * MAX_SIDE)
    record.range_squared = record.attack_range**2
    # An order of no frames still takes effect on the next one.
    record.produce_time, record.move_time = max(given.produce_time, 1), max(given.move_time, 1)
    record.attack_time, record.harvest_time = max(given.attack_time, 1), max(given.harvest_time, 1)
    record.can_harvest, record.can_move = given.can_harvest, given.can_move
    record.can_attack, record.is_stockpile = given.can_attack, given.is_stockpile
    record.marks = (
        PILE * given.is_resource + STOCKPILE * given.is_stockpile + MOBILE * given.can_move
    )
    products = sorted(dict.fromkeys(given.produces), key=lambda name: table[name].cost)
    record.product_count = len(products)
    as_numpy(record.products)[: len(products)] = [table.numbers[name] for name in products]
    costs, stocks = [table[name].cost for name in products], np.arange(TABULATED_STOCKS)
    as_numpy(record.affordable_with)[:] = np.searchsorted(costs, stocks, side="right")
