"""Orders under way, filed by the frame on which they are due, so that nothing scans for them.

The calendar wraps round: a day's list may also hold orders due a whole number of turns later.
Each list is oldest first, the order in which the rules carry them out.
"""

import numpy as np

from engine.jit import inline, kernel
from engine.kernels.world import CALENDAR_DAYS, NONE, Piece, World
from engine.records import widen

_PEEK_DAYS = 8
_PEEK_MASK = 2**_PEEK_DAYS - 1
_DAYS_TO_FIRST_BOOKED = np.array(
    [_PEEK_DAYS, *((days & -days).bit_length() - 1 for days in range(1, 2**_PEEK_DAYS))], np.int8
)


@inline
def book(world: World, piece: Piece) -> None:
    """File the newest order."""
    calendar, day = world.calendar, _day_of(piece.due)
    calendar.links[calendar.last_link[day]] = piece.slot
    calendar.last_link[day] = _link_after(piece.slot)
    calendar.links[_link_after(piece.slot)] = NONE
    calendar.booked_days |= 1 << day


@kernel
def book_in_sequence(world: World, piece: Piece) -> None:
    """File an order that replaces another, and so inherits its rank."""
    slot = take_day(world, piece.due)
    while slot != NONE and world.pieces[slot].sequence < piece.sequence:
        slot = _book_again(world, slot)
    book(world, piece)
    while slot != NONE:
        slot = _book_again(world, slot)


@kernel
def unbook(world: World, piece: Piece) -> None:
    slot = take_day(world, piece.due)
    while slot != NONE:
        slot = following(world, slot) if slot == piece.slot else _book_again(world, slot)


@inline
def next_booked_frame(world: World) -> int:
    """The next frame on which an order may be due, or one a few frames on if that comes first."""
    tomorrow, booked = _day_of(world.time + 1), world.calendar.booked_days
    ahead = booked >> tomorrow | (booked & _PEEK_MASK) << (CALENDAR_DAYS - tomorrow)
    return world.time + 1 + widen(_DAYS_TO_FIRST_BOOKED[ahead & _PEEK_MASK])


@inline
def take_day(world: World, frame: int) -> int:
    """Empty a frame's day and return the first slot of its list."""
    calendar, day = world.calendar, _day_of(frame)
    first = widen(calendar.links[day])
    calendar.links[day], calendar.last_link[day] = NONE, day
    calendar.booked_days &= ~(1 << day)
    return first


@inline
def following(world: World, slot: int) -> int:
    """The next slot of the list. Read it before booking this one again."""
    return widen(world.calendar.links[_link_after(slot)])


@inline
def clear_calendar(world: World) -> None:
    for day in range(CALENDAR_DAYS):
        take_day(world, day)


@inline
def _day_of(frame: int) -> int:
    return frame & (CALENDAR_DAYS - 1)


@inline
def _link_after(slot: int) -> int:
    return CALENDAR_DAYS + slot


@inline
def _book_again(world: World, slot: int) -> int:
    after = following(world, slot)
    book(world, world.pieces[slot])
    return after
