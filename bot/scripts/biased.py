"""The random policy of microRTS's playouts, which draws an order without listing them all.

Among the legal orders an attack, a harvest or a return weighs 5, and any other 1. A draw that
clashes with an order under way becomes a wait.
"""

from typing import NamedTuple

from bot.scripts.basics import rest
from engine.jit import inline, kernel
from engine.kernels.dice import Dice, below
from engine.kernels.legality import LISTED_WAIT, can_afford
from engine.kernels.packing import attack, harvest, move, produce, return_load
from engine.kernels.starting import begin_action, start
from engine.kernels.tiles import (
    EMPTY,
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
    Kind,
    Piece,
    World,
    cell_at,
    enemies_of,
    kind_of,
    member,
    squared_distance,
)
from engine.records import either, widen

_FAVOURED_WEIGHT = 5


class _Odds(NamedTuple):
    """A piece's options, and where each kind's share of a roll ends: moves, a wait, the rest."""

    around: int
    empty: int
    errands: int
    moves_end: int
    productions_end: int
    errands_end: int
    attacks_end: int


@inline
def biased_order(world: World, piece: Piece, dice: Dice) -> int:
    odds = _odds(world, piece)
    roll = below(dice, odds.attacks_end)
    if roll > odds.moves_end:
        return _deed(world, piece, odds, roll)
    cell = nth_neighbour(world, piece.cell, odds.empty, roll)
    return move(cell) if roll < odds.moves_end and has_mark(world, cell, UNCLAIMED) else rest()


@inline
def start_biased_order(world: World, piece: Piece, dice: Dice) -> None:
    """The same as starting `biased_order`, but with no branch between a move and a wait."""
    odds = _odds(world, piece)
    roll = below(dice, odds.attacks_end)
    if roll > odds.moves_end:
        start(world, piece, _deed(world, piece, odds, roll))
        return
    cell = nth_neighbour(world, piece.cell, odds.empty, roll)
    moves = (roll < odds.moves_end) & has_mark(world, cell, UNCLAIMED)
    world.tiles[cell] = either(moves, EMPTY, world.tiles[cell])
    frames = either(moves, kind_of(world, piece).move_time, LISTED_WAIT)
    begin_action(world, piece, either(moves, MOVE, WAIT), either(moves, cell, frames), frames)


@inline
def _odds(world: World, piece: Piece) -> _Odds:
    kind, around = kind_of(world, piece), surroundings(world, piece.cell)
    empty, errands = directions_with(around, EMPTY), _errand_directions(piece, kind, around)
    ways = direction_count(empty)
    moves_end = ways * kind.can_move
    productions_end = moves_end + 1 + ways * _affordable_count(world, piece, kind)
    errands_end = productions_end + _FAVOURED_WEIGHT * direction_count(errands)
    attacks_end = errands_end + _FAVOURED_WEIGHT * _victim_count(world, piece, kind, around)
    return _Odds(around, empty, errands, moves_end, productions_end, errands_end, attacks_end)


@inline
def _deed(world: World, piece: Piece, odds: _Odds, roll: int) -> int:
    """The order for a roll that is neither a move nor the wait."""
    if roll < odds.productions_end:
        return _nth_production(world, piece, odds.empty, roll - odds.moves_end - 1)
    if roll < odds.errands_end:
        rank = (roll - odds.productions_end) // _FAVOURED_WEIGHT
        cell = nth_neighbour(world, piece.cell, odds.errands, rank)
        return either(piece.resources > 0, return_load(cell), harvest(cell))
    rank = (roll - odds.errands_end) // _FAVOURED_WEIGHT
    return attack(_nth_victim(world, piece, odds.around, rank))


@inline
def _errand_directions(piece: Piece, kind: Kind, around: int) -> int:
    piles = directions_with(around, PILE)
    homes = directions_with(around, STOCKPILE) & directions_owned(around, piece.owner)
    return either(piece.resources == 0, piles, homes * (piece.resources > 0)) * kind.can_harvest


@inline
def _affordable_count(world: World, piece: Piece, kind: Kind) -> int:
    stock = world.sides[piece.owner].stock
    if 0 <= stock < TABULATED_STOCKS:
        return widen(kind.affordable_with[stock])
    count = 0
    for index in range(kind.product_count):
        count += world.kinds[kind.products[index]].cost <= stock
    return count


@kernel
def _nth_production(world: World, piece: Piece, empty: int, rank: int) -> int:
    """Products are listed cheapest first, so the affordable ones lead."""
    ways = direction_count(empty)
    cell = nth_neighbour(world, piece.cell, empty, rank % ways)
    product = kind_of(world, piece).products[rank // ways]
    fits = has_mark(world, cell, UNCLAIMED) and can_afford(world, piece.owner, product)
    return produce(cell, product) if fits else rest()


@inline
def _victim_count(world: World, piece: Piece, kind: Kind, around: int) -> int:
    if kind.range_squared == 1:
        return direction_count(directions_owned(around, 1 - piece.owner)) * kind.can_attack
    enemies, count = enemies_of(world, piece), 0
    if enemies.count > (2 * kind.attack_range + 1) ** 2:
        return _enemies_on_cells_in_range(world, piece, kind) * kind.can_attack
    for index in range(enemies.count):
        count += squared_distance(piece, member(world, enemies, index)) <= kind.range_squared
    return count * kind.can_attack


@kernel
def _enemies_on_cells_in_range(world: World, piece: Piece, kind: Kind) -> int:
    count, reach = 0, kind.attack_range
    for y in range(max(piece.y - reach, 0), min(piece.y + reach + 1, world.height)):
        for x in range(max(piece.x - reach, 0), min(piece.x + reach + 1, world.width)):
            in_range = (x - piece.x) ** 2 + (y - piece.y) ** 2 <= kind.range_squared
            count += in_range & has_mark(world, cell_at(world, x, y), owned_by(1 - piece.owner))
    return count


@inline
def _nth_victim(world: World, piece: Piece, around: int, rank: int) -> int:
    range_squared = kind_of(world, piece).range_squared
    if range_squared == 1:
        return nth_neighbour(world, piece.cell, directions_owned(around, 1 - piece.owner), rank)
    enemies, index = enemies_of(world, piece), -1
    while rank >= 0:
        index += 1
        rank -= squared_distance(piece, member(world, enemies, index)) <= range_squared
    return member(world, enemies, index).cell
