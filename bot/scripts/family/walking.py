"""Getting somewhere through a crowd."""

from bot.scripts.family.features import Intent
from bot.scripts.family.fighting import LONGEST_HOLD, hold
from bot.scripts.family.staff import Staff, steps
from engine.jit import inline, kernel
from engine.kernels.dice import below
from engine.kernels.packing import move, wait
from engine.kernels.paths import first_step
from engine.kernels.tiles import (
    EMPTY,
    MOBILE,
    UNCLAIMED,
    direction_count,
    directions_owned,
    directions_with,
    has_mark,
    nth_neighbour,
    owned_by,
    piece_at,
    surroundings,
)
from engine.kernels.world import NONE, Piece, World, kind_of

_ONE_IN_SIDESTEPS = 4
_ONE_IN_PAUSES = 3
_LOADED_WAIT = 2
"""A loaded worker that is stuck looks again soon, to take a gap before it closes."""


@kernel
def head_for(world: World, staff: Staff, piece: Piece, goal: int, range_squared: int) -> Intent:
    """A step on the way; failing that, one that gets nearer; now and then, one aside."""
    paths, dice = staff.context.paths, staff.context.dice
    if not kind_of(world, piece).can_move:
        return Intent(hold(world, staff.sight), NONE)
    paths.first_direction = below(dice, 4)
    step = first_step(paths, world, piece.cell, goal, range_squared)
    if step == NONE:
        step = paths.detour
    if step == NONE and _should_step_aside(world, staff, piece):
        step = any_free_neighbour(world, staff, piece)
    elif (
        step != NONE
        and _is_dodging(world, staff, piece, step, goal)
        and below(dice, _ONE_IN_PAUSES) == 0
    ):
        return Intent(wait(1 + below(dice, LONGEST_HOLD)), goal)
    if step != NONE:
        return Intent(move(step), goal)
    return Intent(wait(_LOADED_WAIT) if piece.resources > 0 else hold(world, staff.sight), goal)


@inline
def any_free_neighbour(world: World, staff: Staff, piece: Piece) -> int:
    free = directions_with(surroundings(world, piece.cell), UNCLAIMED)
    if free == 0:
        return NONE
    return nth_neighbour(world, piece.cell, free, below(staff.context.dice, direction_count(free)))


@kernel
def touches_loaded_friend(world: World, piece: Piece) -> bool:
    for direction in range(4):
        cell = piece.cell + world.steps[direction]
        if has_mark(world, cell, owned_by(piece.owner)) and piece_at(world, cell).resources > 0:
            return True
    return False


@inline
def _should_step_aside(world: World, staff: Staff, piece: Piece) -> bool:
    if not _touches_friend(surroundings(world, piece.cell), piece):
        return False
    gives_way = piece.resources == 0 and touches_loaded_friend(world, piece)
    return gives_way or below(staff.context.dice, _ONE_IN_SIDESTEPS) == 0


@inline
def _is_dodging(world: World, staff: Staff, piece: Piece, step: int, goal: int) -> bool:
    """Backing away in a crowd. Units that always did so at once could dance for ever."""
    around = surroundings(world, piece.cell)
    is_crowded = directions_with(around, EMPTY) != directions_with(around, UNCLAIMED)
    if not (is_crowded or _touches_friend(around, piece)):
        return False
    return steps(staff, world, step, goal) > steps(staff, world, piece.cell, goal)


@inline
def _touches_friend(around: int, piece: Piece) -> bool:
    return directions_owned(around, piece.owner) & directions_with(around, MOBILE) != 0
