"""Issuing any order at all, exactly as microRTS does: illegal ones, clashes and replacements."""

from engine.jit import inline, kernel
from engine.kernels.calendar import book_in_sequence, unbook
from engine.kernels.dice import below
from engine.kernels.legality import fits, is_legal
from engine.kernels.lives import release_claims
from engine.kernels.packing import action_of, claims_cell, product_of, target_of, wait
from engine.kernels.starting import duration, stake_claims, start
from engine.kernels.world import IDLE, NONE, PRODUCE, Piece, World

CANCEL_BOTH, CANCEL_RANDOM, CANCEL_ALTERNATING = 1, 2, 3


@kernel
def issue(world: World, piece: Piece, order: int) -> None:
    if not is_legal(world, piece, order):
        order = wait(duration(world, piece, order))
    issue_legal(world, piece, order)


@kernel
def issue_legal(world: World, piece: Piece, order: int) -> None:
    if not fits(world, piece, order):
        order = _settle_clashes(world, piece, order)
    if piece.action == IDLE:
        start(world, piece, order)
    else:
        _replace(world, piece, order)


@kernel
def _settle_clashes(world: World, piece: Piece, order: int) -> int:
    """Meet each clashing order, oldest first, and return what is left of the new one."""
    outcome = order
    slot = _next_clash(world, piece, order, NONE)
    while slot != NONE:
        other = world.pieces[slot]
        if other.started < world.time:
            outcome = wait(1)
        else:
            shorter = wait(min(other.due - world.time, duration(world, piece, outcome)))
            cancel_new, cancel_old = _pick_losers(world)
            if cancel_old:
                _replace(world, other, shorter)
            if cancel_new:
                outcome = shorter
        slot = _next_clash(world, piece, order, other.sequence)
    return outcome


@inline
def _next_clash(world: World, piece: Piece, order: int, after_sequence: int) -> int:
    oldest = NONE
    for slot in range(world.slots_used):
        other = world.pieces[slot]
        if not other.alive or other.sequence <= after_sequence:
            continue
        is_older = oldest == NONE or other.sequence < world.pieces[oldest].sequence
        if is_older and _clashes(world, piece, order, other):
            oldest = slot
    return oldest


@inline
def _clashes(world: World, piece: Piece, order: int, other: Piece) -> bool:
    """Costs are compared two orders at a time, so three together can still overspend."""
    if claims_cell(other.action) and other.target == target_of(order):
        return True
    if action_of(order) != PRODUCE or other.action != PRODUCE or other.owner != piece.owner:
        return False
    cost = world.kinds[product_of(order)].cost
    return cost > 0 and cost + world.kinds[other.product].cost > world.sides[piece.owner].stock


@inline
def _pick_losers(world: World) -> tuple[bool, bool]:
    """Whether the new order is cancelled, and whether the old one is."""
    if world.clash_strategy == CANCEL_BOTH:
        return True, True
    if world.clash_strategy == CANCEL_RANDOM:
        turn = below(world.dice, 2)
    else:
        turn = world.clashes & 1
        world.clashes += 1
    return turn == 0, turn == 1


@kernel
def _replace(world: World, piece: Piece, order: int) -> None:
    """The new order starts now, but keeps the old one's place in the queue."""
    unbook(world, piece)
    release_claims(world, piece)
    stake_claims(world, piece, order)
    piece.action, piece.target = action_of(order), target_of(order)
    piece.started, piece.due = world.time, world.time + duration(world, piece, order)
    book_in_sequence(world, piece)
