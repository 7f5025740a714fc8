"""Starting an order that is known to be legal and to fit. Searches need no more than this."""

from engine.jit import inline, kernel
from engine.kernels.calendar import book
from engine.kernels.packing import action_of, claims_cell, product_of, target_of
from engine.kernels.tiles import EMPTY, FREE_TILE
from engine.kernels.world import (
    ATTACK,
    HARVEST,
    MOVE,
    PRODUCE,
    WAIT,
    Piece,
    World,
    kind_of,
)


@inline
def duration(world: World, piece: Piece, order: int) -> int:
    kind, action = kind_of(world, piece), action_of(order)
    if action == WAIT:
        return max(target_of(order), 1)
    if action == PRODUCE:
        return world.kinds[product_of(order)].produce_time
    if action == ATTACK:
        return kind.attack_time
    return kind.harvest_time if action == HARVEST else kind.move_time


@kernel
def start(world: World, piece: Piece, order: int) -> None:
    """Give an order to an idle piece."""
    stake_claims(world, piece, order)
    begin(world, piece, order)


@inline
def stake_claims(world: World, piece: Piece, order: int) -> None:
    action = action_of(order)
    if action == MOVE:
        world.tiles[target_of(order)] = EMPTY
    elif action == PRODUCE:
        world.tiles[target_of(order)] = EMPTY
        piece.product = product_of(order)
        world.sides[piece.owner].committed += world.kinds[piece.product].cost


@inline
def withdraw_claims(world: World, piece: Piece, order: int) -> None:
    """Undo `stake_claims` for an order that has not begun."""
    if claims_cell(action_of(order)):
        world.tiles[target_of(order)] = FREE_TILE
    if action_of(order) == PRODUCE:
        world.sides[piece.owner].committed -= world.kinds[product_of(order)].cost


@inline
def begin(world: World, piece: Piece, order: int) -> None:
    """Start an order whose claims are staked."""
    begin_action(world, piece, action_of(order), target_of(order), duration(world, piece, order))


@inline
def begin_action(world: World, piece: Piece, action: int, target: int, frames: int) -> None:
    piece.action, piece.target = action, target
    piece.started, piece.due = world.time, world.time + frames
    piece.sequence = world.orders_given
    world.orders_given += 1
    world.sides[piece.owner].idle -= 1
    book(world, piece)
