"""Orders under way, filed by the frame on which they are due, so that nothing scans for them.

The calendar wraps round: a day's list may also hold orders due a whole number of turns later.
Each list is oldest first, the order in which the rules carry them out.
"""

from engine.jit import inline, kernel
from engine.kernels.world import CALENDAR_DAYS, NONE, Piece, World
from engine.records import widen


@inline
def day_of(frame: int) -> int:
    return frame & (CALENDAR_DAYS - 1)


@inline
def book(world: World, piece: Piece) -> None:
    """File the newest order."""
    day = day_of(piece.due)
    piece.next = NONE
    if world.first_due[day] == NONE:
        world.first_due[day] = piece.slot
    else:
        world.pieces[world.last_due[day]].next = piece.slot
    world.last_due[day] = piece.slot


@kernel
def book_in_sequence(world: World, piece: Piece) -> None:
    """File an order that replaces another, and so inherits its rank."""
    slot = _empty_day(world, day_of(piece.due))
    while slot != NONE and world.pieces[slot].sequence < piece.sequence:
        slot = _book_again(world, slot)
    book(world, piece)
    while slot != NONE:
        slot = _book_again(world, slot)


@kernel
def unbook(world: World, piece: Piece) -> None:
    slot = _empty_day(world, day_of(piece.due))
    while slot != NONE:
        slot = piece.next if slot == piece.slot else _book_again(world, slot)


@inline
def next_booked_frame(world: World, latest: int) -> int:
    """The next frame on which an order may be due, or `latest` if that comes first."""
    frame = world.time + 1
    while frame < latest and world.first_due[day_of(frame)] == NONE:
        frame += 1
    return frame


@inline
def list_due(world: World) -> int:
    """Move the orders that are due now from the calendar to `world.ready`, and count them."""
    count = 0
    slot = _empty_day(world, day_of(world.time))
    while slot != NONE:
        piece = world.pieces[slot]
        if piece.due > world.time:
            slot = _book_again(world, slot)
        else:
            world.ready[count] = slot
            count += 1
            slot = piece.next
    return count


@inline
def _empty_day(world: World, day: int) -> int:
    first = widen(world.first_due[day])
    world.first_due[day] = NONE
    return first


@inline
def _book_again(world: World, slot: int) -> int:
    """File a piece from an emptied day, and return the slot that followed it there."""
    piece = world.pieces[slot]
    following = piece.next
    book(world, piece)
    return following
