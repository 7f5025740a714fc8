"""Copying a world, at a cost that follows its pieces and not its area."""

from engine.jit import inline, kernel
from engine.kernels.packing import claims_cell
from engine.kernels.tiles import EMPTY, FREE_TILE, put_on_grid
from engine.kernels.world import CALENDAR_DAYS, Calendar, Piece, Side, World
from engine.records import copy_bytes, either

_HEADER_BYTES = World.offset_of("pieces")
_PIECE_BYTES = Piece.DTYPE.itemsize
_SIDE_HEADER_BYTES = Side.offset_of("slots")
_SLOT_BYTES = 8
_LINK_BYTES = 2
_DAYS_BYTES = Calendar.offset_of("links") + CALENDAR_DAYS * _LINK_BYTES


@kernel
def copy_world(target: World, source: World) -> None:
    """Both must already hold the same terrain and table."""
    clear_grid(target)
    copy_bytes(target, source, _HEADER_BYTES + source.slots_used * _PIECE_BYTES)
    copy_bytes(target.calendar, source.calendar, _DAYS_BYTES + source.slots_used * _LINK_BYTES)
    for owner in range(3):
        side = source.sides[owner]
        copy_bytes(target.sides[owner], side, _SIDE_HEADER_BYTES + side.count * _SLOT_BYTES)
    for slot in range(target.slots_used):
        piece = target.pieces[slot]
        if piece.alive:
            target.tiles[_claimed_or_own_cell(piece)] = EMPTY
            put_on_grid(target, piece)


@inline
def clear_grid(world: World) -> None:
    for slot in range(world.slots_used):
        piece = world.pieces[slot]
        if piece.alive:
            world.tiles[_claimed_or_own_cell(piece)] = FREE_TILE
            world.tiles[piece.cell] = piece.beneath


@inline
def _claimed_or_own_cell(piece: Piece) -> int:
    """Writing one tile twice is cheaper than a branch that cannot be predicted."""
    return either(claims_cell(piece.action), piece.target, piece.cell)
