"""The random policy of microRTS's playouts, which draws an order without listing them all.

Among the legal orders an attack, a harvest or a return weighs 5, and any other 1. A draw that
clashes with an order under way becomes a wait.
"""

from bot.scripts.basics import rest
from engine.jit import inline, kernel
from engine.kernels.dice import Dice, below
from engine.kernels.legality import can_afford
from engine.kernels.packing import attack, harvest, move, produce, return_load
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
    surroundings,
)
from engine.kernels.world import (
    NONE,
    Kind,
    Piece,
    World,
    enemies_of,
    kind_of,
    member,
    squared_distance,
)

_FAVOURED_WEIGHT = 5


@inline
def biased_order(world: World, piece: Piece, dice: Dice) -> int:
    kind, around = kind_of(world, piece), surroundings(world, piece.cell)
    empty, errands = directions_with(around, EMPTY), _errand_directions(piece, kind, around)
    ways = direction_count(empty)
    moves = ways * kind.can_move
    productions = ways * _affordable_count(world, piece, kind)
    errand_weight = _FAVOURED_WEIGHT * direction_count(errands)
    attack_weight = _FAVOURED_WEIGHT * _victim_count(world, piece, kind, around)

    roll = below(dice, moves + 1 + productions + errand_weight + attack_weight)
    if roll < moves:
        cell = nth_neighbour(world, piece.cell, empty, roll)
        return move(cell) if has_mark(world, cell, UNCLAIMED) else rest()
    roll -= moves + 1
    if roll < 0:
        return rest()
    if roll < productions:
        cell = nth_neighbour(world, piece.cell, empty, roll % ways)
        return _nth_production(world, piece, cell, roll // ways)
    roll -= productions
    if roll < errand_weight:
        cell = nth_neighbour(world, piece.cell, errands, roll // _FAVOURED_WEIGHT)
        return return_load(cell) if piece.resources > 0 else harvest(cell)
    return attack(_nth_victim(world, piece, around, (roll - errand_weight) // _FAVOURED_WEIGHT))


@inline
def _errand_directions(piece: Piece, kind: Kind, around: int) -> int:
    piles = directions_with(around, PILE)
    homes = directions_with(around, STOCKPILE) & directions_owned(around, piece.owner)
    return (piles * (piece.resources == 0) | homes * (piece.resources > 0)) * kind.can_harvest


@inline
def _affordable_count(world: World, piece: Piece, kind: Kind) -> int:
    stock, count = world.sides[piece.owner].stock, 0
    for index in range(kind.product_count):
        count += world.kinds[kind.products[index]].cost <= stock
    return count


@kernel
def _nth_production(world: World, piece: Piece, cell: int, rank: int) -> int:
    kind, product = kind_of(world, piece), NONE
    for index in range(kind.product_count):
        product = kind.products[index]
        rank -= world.kinds[product].cost <= world.sides[piece.owner].stock
        if rank < 0:
            break
    fits = has_mark(world, cell, UNCLAIMED) and can_afford(world, piece.owner, product)
    return produce(cell, product) if fits else rest()


@inline
def _victim_count(world: World, piece: Piece, kind: Kind, around: int) -> int:
    if kind.range_squared == 1:
        return direction_count(directions_owned(around, 1 - piece.owner)) * kind.can_attack
    enemies, count = enemies_of(world, piece), 0
    for index in range(enemies.count):
        count += squared_distance(piece, member(world, enemies, index)) <= kind.range_squared
    return count * kind.can_attack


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
