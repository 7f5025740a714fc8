"""The random policy of microRTS's playouts, which draws an order without listing them all.

Among the legal orders an attack, a harvest or a return weighs 5, and any other 1. A draw that
clashes with an order under way becomes a wait.
"""

from typing import NamedTuple

from bot.scripts.basics import rest
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either, widen
from engine.kernels.legality import LISTED_WAIT, can_afford
from engine.kernels.packing import attack, harvest, move, produce, return_load
from engine.kernels.rng import Rng, below
from engine.kernels.starting import begin_action, start
from engine.kernels.tiles import (
    EMPTY,
    LEAVING,
    PILE,
    STOCKPILE,
    UNCLAIMED,
    direction_count,
    directions_owned,
    directions_with,
    has_mark,
    nth_neighbour,
    owned_by,
    surroundings,
)
from engine.kernels.world import (
    MOVE,
    TABULATED_STOCKS,
    WAIT,
    TypeRecord,
    UnitRecord,
    World,
    cell_at,
    enemies_of,
    member,
    squared_distance,
    type_of,
)

_FAVOURED_WEIGHT = 5


class _Odds(NamedTuple):
    """A unit's options, and where each action's share of a roll ends: moves, a wait, the rest."""

    around: int
    empty: int
    hauls: int
    moves_end: int
    productions_end: int
    hauls_end: int
    attacks_end: int


@inline
def biased_order(world: World, unit: UnitRecord, rng: Rng) -> int:
    odds = _odds(world, unit)
    roll = below(rng, odds.attacks_end)
    if roll > odds.moves_end:
        return _other_order(world, unit, odds, roll)
    cell = nth_neighbour(world, unit.cell, odds.empty, roll)
    return move(cell) if roll < odds.moves_end and has_mark(world, cell, UNCLAIMED) else rest()


@inline
def start_biased_order(world: World, unit: UnitRecord, rng: Rng) -> None:
    """The same as starting `biased_order`, but with no branch between a move and a wait."""
    odds = _odds(world, unit)
    roll = below(rng, odds.attacks_end)
    if roll > odds.moves_end:
        start(world, unit, _other_order(world, unit, odds, roll))
        return
    cell = nth_neighbour(world, unit.cell, odds.empty, roll)
    moves = (roll < odds.moves_end) & has_mark(world, cell, UNCLAIMED)
    world.tiles[cell] = either(moves, EMPTY, world.tiles[cell])
    world.tiles[unit.cell] |= LEAVING * moves
    frames = either(moves, type_of(world, unit).move_time, LISTED_WAIT)
    begin_action(world, unit, either(moves, MOVE, WAIT), either(moves, cell, frames), frames)


@inline
def _odds(world: World, unit: UnitRecord) -> _Odds:
    unit_type, around = type_of(world, unit), surroundings(world, unit.cell)
    empty, hauls = directions_with(around, EMPTY), _haul_directions(unit, unit_type, around)
    ways = direction_count(empty)
    moves_end = ways * unit_type.can_move
    productions_end = moves_end + 1 + ways * _affordable_count(world, unit, unit_type)
    hauls_end = productions_end + _FAVOURED_WEIGHT * direction_count(hauls)
    attacks_end = hauls_end + _FAVOURED_WEIGHT * _victim_count(world, unit, unit_type, around)
    return _Odds(around, empty, hauls, moves_end, productions_end, hauls_end, attacks_end)


@inline
def _other_order(world: World, unit: UnitRecord, odds: _Odds, roll: int) -> int:
    """The order for a roll that is neither a move nor the wait."""
    if roll < odds.productions_end:
        return _nth_production(world, unit, odds.empty, roll - odds.moves_end - 1)
    if roll < odds.hauls_end:
        rank = (roll - odds.productions_end) // _FAVOURED_WEIGHT
        cell = nth_neighbour(world, unit.cell, odds.hauls, rank)
        return either(unit.resources > 0, return_load(cell), harvest(cell))
    rank = (roll - odds.hauls_end) // _FAVOURED_WEIGHT
    return attack(_nth_victim(world, unit, odds.around, rank))


@inline
def _haul_directions(unit: UnitRecord, unit_type: TypeRecord, around: int) -> int:
    piles = directions_with(around, PILE)
    homes = directions_with(around, STOCKPILE) & directions_owned(around, unit.owner)
    return either(unit.resources == 0, piles, homes * (unit.resources > 0)) * unit_type.can_harvest


@inline
def _affordable_count(world: World, unit: UnitRecord, unit_type: TypeRecord) -> int:
    stock = world.sides[unit.owner].stock
    if 0 <= stock < TABULATED_STOCKS:
        return widen(unit_type.affordable_with[stock])
    count = 0
    for index in range(unit_type.product_count):
        count += world.types[unit_type.products[index]].cost <= stock
    return count


@kernel
def _nth_production(world: World, unit: UnitRecord, empty: int, rank: int) -> int:
    """Products are listed cheapest first, so the affordable ones lead."""
    ways = direction_count(empty)
    cell = nth_neighbour(world, unit.cell, empty, rank % ways)
    product = type_of(world, unit).products[rank // ways]
    fits = has_mark(world, cell, UNCLAIMED) and can_afford(world, unit.owner, product)
    return produce(cell, product) if fits else rest()


@inline
def _victim_count(world: World, unit: UnitRecord, unit_type: TypeRecord, around: int) -> int:
    if unit_type.range_squared == 1:
        return direction_count(directions_owned(around, 1 - unit.owner)) * unit_type.can_attack
    enemies, count = enemies_of(world, unit), 0
    if enemies.count > (2 * unit_type.attack_range + 1) ** 2:
        return _enemies_on_cells_in_range(world, unit, unit_type) * unit_type.can_attack
    for index in range(enemies.count):
        count += squared_distance(unit, member(world, enemies, index)) <= unit_type.range_squared
    return count * unit_type.can_attack


@kernel
def _enemies_on_cells_in_range(world: World, unit: UnitRecord, unit_type: TypeRecord) -> int:
    count, reach = 0, unit_type.attack_range
    for y in range(max(unit.y - reach, 0), min(unit.y + reach + 1, world.height)):
        for x in range(max(unit.x - reach, 0), min(unit.x + reach + 1, world.width)):
            in_range = (x - unit.x) ** 2 + (y - unit.y) ** 2 <= unit_type.range_squared
            count += in_range & has_mark(world, cell_at(world, x, y), owned_by(1 - unit.owner))
    return count


@inline
def _nth_victim(world: World, unit: UnitRecord, around: int, rank: int) -> int:
    range_squared = type_of(world, unit).range_squared
    if range_squared == 1:
        return nth_neighbour(world, unit.cell, directions_owned(around, 1 - unit.owner), rank)
    enemies, index = enemies_of(world, unit), -1
    while rank >= 0:
        index += 1
        rank -= squared_distance(unit, member(world, enemies, index)) <= range_squared
    return member(world, enemies, index).cell
