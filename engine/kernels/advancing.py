"""Moving the clock, and carrying out the orders that fall due."""

from engine.jit import inline, kernel
from engine.kernels.calendar import list_due, next_booked_frame
from engine.kernels.dice import below
from engine.kernels.lives import (
    add_piece,
    free_dying_slots,
    has_room,
    place,
    release_claims,
    remove_piece,
)
from engine.kernels.tiles import FREE_TILE, OCCUPIED, PILE, STOCKPILE, has_mark, piece_at
from engine.kernels.world import (
    ATTACK,
    HARVEST,
    IDLE,
    MOVE,
    PRODUCE,
    RETURN,
    Piece,
    World,
    is_over,
    kind_of,
)


@inline
def advance(world: World, latest: int) -> None:
    """Go to the next frame on which something may happen, or to `latest` if that comes first."""
    world.time = next_booked_frame(world, latest)
    due_count = world.ready_count = list_due(world)
    for index in range(due_count):
        _carry_out(world, world.pieces[world.ready[index]])
    free_dying_slots(world)


@kernel
def advance_to_decision(world: World, latest: int) -> None:
    """Go on until a player has an idle piece, the game is over or the frame `latest` has come."""
    while world.sides[0].idle + world.sides[1].idle == 0 and is_running(world, latest):
        advance(world, latest)


@inline
def is_running(world: World, latest: int) -> bool:
    return world.time < latest and not is_over(world)


@inline
def _carry_out(world: World, piece: Piece) -> None:
    """The piece may have died earlier in this frame. Its order counts all the same."""
    action = piece.action
    if action == MOVE:
        _move(world, piece)
    elif action == ATTACK:
        _attack(world, piece)
    elif action == HARVEST:
        _harvest(world, piece)
    elif action == RETURN:
        _return_load(world, piece)
    elif action == PRODUCE:
        _produce(world, piece)
    piece.action = IDLE
    world.sides[piece.owner].idle += piece.alive


@inline
def _move(world: World, piece: Piece) -> None:
    if piece.alive:
        world.tiles[piece.cell], piece.beneath = piece.beneath, FREE_TILE
        place(world, piece, piece.target)
    else:
        world.tiles[piece.target] = FREE_TILE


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
        world.ready[world.ready_count] = add_piece(world, piece.product, piece.owner, piece.target)
        world.ready_count += 1
