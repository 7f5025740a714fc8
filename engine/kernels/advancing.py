"""Moving the clock, and carrying out the orders that fall due."""

from engine.jit import inline, kernel
from engine.kernels.calendar import book, following, next_booked_frame, take_day
from engine.kernels.dice import below
from engine.kernels.lives import (
    add_piece,
    free_slot,
    has_room,
    release_claims,
    remove_piece,
)
from engine.kernels.tiles import FREE_TILE, OCCUPIED, PILE, STOCKPILE, has_mark, piece_at
from engine.kernels.world import (
    ATTACK,
    HARVEST,
    IDLE,
    MOVE,
    NONE,
    PRODUCE,
    RETURN,
    Piece,
    World,
    is_over,
    kind_of,
)
from engine.records import either


@inline
def advance(world: World, latest: int) -> None:
    """Go on by at least a frame, but neither past `latest` nor past an order that is due."""
    world.time, world.ready_count = min(next_booked_frame(world), latest), 0
    slot = take_day(world, world.time)
    while slot != NONE:
        piece = world.pieces[slot]
        slot = following(world, slot)
        if piece.due > world.time:
            book(world, piece)
        elif (piece.action <= MOVE) & piece.alive:
            _move_or_wait(world, piece)
            _set_idle(world, piece)
        else:
            _carry_out(world, piece)


@kernel
def advance_to_decision(world: World, latest: int) -> None:
    """Go on until a player has an idle piece, the game is over or the frame `latest` has come."""
    while world.sides[0].idle + world.sides[1].idle == 0 and is_running(world, latest):
        advance(world, latest)


@inline
def is_running(world: World, latest: int) -> bool:
    return world.time < latest and not is_over(world)


@inline
def _move_or_wait(world: World, piece: Piece) -> None:
    """Most orders are one of these. A wait is a move to the same cell, which spares a branch."""
    moves, tile = piece.action == MOVE, world.tiles[piece.cell]
    cell = either(moves, piece.target, piece.cell)
    world.tiles[piece.cell] = piece.beneath
    world.tiles[cell] = tile
    piece.beneath = either(moves, FREE_TILE, piece.beneath)
    piece.cell, piece.x, piece.y = cell, world.column[cell], world.row[cell]


@inline
def _carry_out(world: World, piece: Piece) -> None:
    """The piece may have died earlier in this frame. Its order counts all the same."""
    action = piece.action
    if action == ATTACK:
        _attack(world, piece)
    elif action == HARVEST:
        _harvest(world, piece)
    elif action == RETURN:
        _return_load(world, piece)
    elif action == PRODUCE:
        _produce(world, piece)
    else:
        release_claims(world, piece)
    if piece.alive:
        _set_idle(world, piece)
    else:
        free_slot(world, piece)


@inline
def _set_idle(world: World, piece: Piece) -> None:
    piece.action = IDLE
    world.sides[piece.owner].idle += 1
    _list_as_ready(world, piece.slot)


@inline
def _list_as_ready(world: World, slot: int) -> None:
    world.ready[world.ready_count] = slot
    world.ready_count += 1


@inline
def _attack(world: World, piece: Piece) -> None:
    if not has_mark(world, piece.target, OCCUPIED):
        return
    kind, victim = kind_of(world, piece), piece_at(world, piece.target)
    victim.hp -= kind.min_damage
    if kind.max_damage > kind.min_damage:
        victim.hp -= below(world.dice, kind.max_damage - kind.min_damage + 1)
    if victim.hp <= 0:
        remove_piece(world, victim)


@inline
def _harvest(world: World, piece: Piece) -> None:
    if piece.resources != 0 or not has_mark(world, piece.target, PILE):
        return
    pile = piece_at(world, piece.target)
    piece.resources = kind_of(world, piece).harvest_amount
    pile.resources -= piece.resources
    if pile.resources <= 0:
        remove_piece(world, pile)


@inline
def _return_load(world: World, piece: Piece) -> None:
    if piece.resources > 0 and has_mark(world, piece.target, STOCKPILE):
        world.sides[piece.owner].stock += piece.resources
        piece.resources = 0


@inline
def _produce(world: World, piece: Piece) -> None:
    side, cost = world.sides[piece.owner], world.kinds[piece.product].cost
    release_claims(world, piece)
    if side.stock >= cost and has_room(world):
        side.stock -= cost
        _list_as_ready(world, add_piece(world, piece.product, piece.owner, piece.target))
