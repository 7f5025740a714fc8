"""MicroRTS-Py's observations, masks and actions, as kernels. Each has a row for each cell."""

from itertools import accumulate

import numpy as np

from bot.scripts.context import Orders, give, hide_orders
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array, widen
from engine.kernels.copying import copy_world
from engine.kernels.legality import Choices, can_afford, is_legal, list_legal_orders
from engine.kernels.packing import (
    TARGET_SHIFT,
    action_of,
    attack,
    claims_cell,
    produce,
    product_of,
    target_of,
    wait,
)
from engine.kernels.starting import duration
from engine.kernels.tiles import EMPTY, UNCLAIMED, has_mark, owned_by, unit_at
from engine.kernels.units import remove_unit
from engine.kernels.world import (
    ATTACK,
    IDLE,
    NOBODY,
    NONE,
    OFF_MAP,
    PRODUCE,
    WAIT,
    UnitRecord,
    World,
    cell_at,
    member,
    squared_distance,
)
from engine.limits import MAX_SIDE

TYPE_NAMES = ("Resource", "Base", "Barracks", "Worker", "Light", "Heavy", "Ranged")
ATTACK_RADIUS = 3
_ATTACK_SIDE = 2 * ATTACK_RADIUS + 1

# An action is its type, a direction for each of four types, a product and a target.
ACTION_SIZES = (6, 4, 4, 4, 4, len(TYPE_NAMES), _ATTACK_SIDE**2)
MASK_SIZE = sum(ACTION_SIZES)
_MASK_STARTS = tuple(accumulate(ACTION_SIZES, initial=0))
_PRODUCT, _TARGET = 5, 6

# The first plane of each one-hot group. An empty cell has exactly these set.
EMPTY_PLANES = _HP, _RESOURCES, _OWNER, _TYPE, _ACTION = 0, 5, 10, 13, 21
_MAX_COUNT = 4
PYPI_PLANES = 27
"""Two more may follow: floor and wall."""
FOG_PLANES = 2

Grid = Array[Array[int]]


class Board(Record):
    """A world, and all else that the encoding needs."""

    planes: int
    """Without those of fog."""
    fog: bool
    sight_radii: Array[int] = array(int, len(TYPE_NAMES))
    wall_count: int
    walls: Array[int] = array(np.int32, MAX_SIDE**2)
    choices: Choices
    orders: Array[Orders] = array(Orders, 2)
    """Each player's, for this frame."""
    world: World
    spare: World
    """Under fog, it has the same terrain and holds one player's view."""


@kernel
def seen_by(board: Board, player: int) -> World:
    """The world as the player sees it, until the next call. Units keep their slots."""
    if not board.fog:
        return board.world
    view = board.spare
    copy_world(view, board.world)
    for owner in (1 - player, NOBODY):
        side = view.sides[owner]
        for index in range(side.count - 1, -1, -1):
            if not _is_in_sight(board, member(view, side, index), player):
                remove_unit(view, member(view, side, index))
    return view


@inline
def _is_in_sight(board: Board, unit: UnitRecord, player: int) -> bool:
    side = board.world.sides[player]
    for index in range(side.count):
        watcher = member(board.world, side, index)
        if squared_distance(watcher, unit) <= board.sight_radii[watcher.type] ** 2:
            return True
    return False


@entry
def write_observation(board: Board, player: int, observation: Grid) -> None:
    """Write over the observation of an empty map that is out of sight."""
    world = seen_by(board, player)
    for owner in range(3):
        side = world.sides[owner]
        for index in range(side.count):
            unit = member(world, side, index)
            _write_unit(unit, player, observation[_row_of(world, unit)], 1)
    if board.planes > PYPI_PLANES:
        for index in range(board.wall_count):
            _set_one_hot(observation[board.walls[index]], PYPI_PLANES, 1, 1)
        if board.fog:
            _write_sight(board, world, player, observation, board.planes, 1)
            _write_sight(board, world, 1 - player, observation, board.planes + 1, 1)
    elif board.fog:
        _write_sight(board, world, player, observation, board.planes, 0)
        _write_sight(board, world, player, observation, board.planes + 1, 1)


@inline
def _write_unit(unit: UnitRecord, player: int, planes: Array[int], bit: int) -> None:
    """A bit of 0 makes the cell empty again."""
    _set_one_hot(planes, _HP, min(max(unit.hp, 0), _MAX_COUNT), bit)
    _set_one_hot(planes, _RESOURCES, min(max(unit.resources, 0), _MAX_COUNT), bit)
    _set_one_hot(planes, _OWNER, 0 if unit.owner == NOBODY else 1 + (unit.owner != player), bit)
    _set_one_hot(planes, _TYPE, 1 + unit.type, bit)
    _set_one_hot(planes, _ACTION, WAIT if unit.action == IDLE else unit.action, bit)


@inline
def _set_one_hot(planes: Array[int], first: int, value: int, bit: int) -> None:
    planes[first] = 1 - bit
    planes[first + value] = 1 if value == 0 else bit


@kernel
def _write_sight(
    board: Board, world: World, player: int, observation: Grid, plane: int, value: int
) -> None:
    """Give one plane the value on each cell that the player's units see."""
    side = world.sides[player]
    for index in range(side.count):
        unit = member(world, side, index)
        radius = board.sight_radii[unit.type]
        for y in range(max(unit.y - radius, 0), min(unit.y + radius + 1, world.height)):
            for x in range(max(unit.x - radius, 0), min(unit.x + radius + 1, world.width)):
                if (x - unit.x) ** 2 + (y - unit.y) ** 2 <= radius**2:
                    observation[y * world.width + x][plane] = value


@entry
def write_masks(board: Board, player: int, masks: Grid) -> None:
    """Write over zeros. Only the player's idle units get a row."""
    world, choices = board.world, board.choices
    side = world.sides[player]
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == IDLE:
            list_legal_orders(world, unit, choices)
            for choice in range(choices.count):
                _allow(world, unit, choices.orders[choice], masks[_row_of(world, unit)])


@inline
def _allow(world: World, unit: UnitRecord, order: int, mask: Array[int]) -> None:
    action, cell = action_of(order), target_of(order)
    mask[action] = True
    if action == ATTACK:
        x, y = widen(world.column[cell]) - unit.x, widen(world.row[cell]) - unit.y
        mask[_MASK_STARTS[_TARGET] + (y + ATTACK_RADIUS) * _ATTACK_SIDE + x + ATTACK_RADIUS] = True
    elif action != WAIT:
        for direction in range(4):
            if cell == unit.cell + world.steps[direction]:
                mask[_MASK_STARTS[action] + direction] = True
        if action == PRODUCE:
            mask[_MASK_STARTS[_PRODUCT] + product_of(order)] = True


@kernel
def erase_units(board: Board, player: int, observation: Grid, masks: Grid) -> None:
    """Undo the writing of this world's units and masks, at a cost that does not follow the area."""
    world = board.world
    for owner in range(3):
        side = world.sides[owner]
        for index in range(side.count):
            unit = member(world, side, index)
            row = _row_of(world, unit)
            _write_unit(unit, player, observation[row], 0)
            if owner == player and unit.action == IDLE:
                for choice in range(MASK_SIZE):
                    masks[row][choice] = False


@entry
def find_invalid_action(board: Board, player: int, actions: Grid) -> int:
    """The row of an idle unit whose action is outside the action space, or `NONE`."""
    world = board.world
    side = world.sides[player]
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == IDLE:
            row = _row_of(world, unit)
            for part in range(len(ACTION_SIZES)):
                if not 0 <= actions[row][part] < ACTION_SIZES[part]:
                    return row
    return NONE


@entry
def decode_actions(board: Board, player: int, actions: Grid) -> None:
    """Turn valid actions into the player's `orders`. Earlier cells claim space and stock first."""
    world, orders = board.world, board.orders[player]
    orders.count = 0
    for y in range(world.height):
        if orders.count == world.sides[player].idle:
            break
        for x in range(world.width):
            cell = cell_at(world, x, y)
            if has_mark(world, cell, owned_by(player)) and unit_at(world, cell).action == IDLE:
                unit = unit_at(world, cell)
                order = _decode(world, unit, actions[_row_of(world, unit)])
                give(world, orders, unit, _made_safe(world, unit, order))
    hide_orders(world, orders, 0)


@inline
def _decode(world: World, unit: UnitRecord, parts: Array[int]) -> int:
    action = parts[0]
    if action == WAIT:
        return wait(1)
    if action == ATTACK:
        x = unit.x + parts[_TARGET] % _ATTACK_SIDE - ATTACK_RADIUS
        y = unit.y + parts[_TARGET] // _ATTACK_SIDE - ATTACK_RADIUS
        is_on_map = 0 <= x < world.width and 0 <= y < world.height
        return attack(cell_at(world, x, y) if is_on_map else OFF_MAP)
    cell = unit.cell + world.steps[parts[action]]
    return produce(cell, parts[_PRODUCT]) if action == PRODUCE else cell << TARGET_SHIFT | action


@inline
def _made_safe(world: World, unit: UnitRecord, order: int) -> int:
    """An order that clashes with another costs one frame, and an illegal one its whole time."""
    action, cell = action_of(order), target_of(order)
    if claims_cell(action) and has_mark(world, cell, EMPTY) != has_mark(world, cell, UNCLAIMED):
        return wait(1)
    is_second_purchase = action == PRODUCE and world.sides[unit.owner].committed > 0
    if is_second_purchase and not can_afford(world, unit.owner, product_of(order)):
        return wait(1)
    return order if is_legal(world, unit, order) else wait(duration(world, unit, order))


@inline
def _row_of(world: World, unit: UnitRecord) -> int:
    return unit.y * world.width + unit.x
