"""Births and deaths."""

from engine.jit import inline, kernel
from engine.kernels.calendar import book
from engine.kernels.packing import claims_cell
from engine.kernels.tiles import FREE_TILE, put_on_grid
from engine.kernels.world import IDLE, NONE, PRODUCE, WAIT, Piece, Side, World
from engine.limits import MAX_UNITS


@inline
def has_room(world: World) -> bool:
    return world.free_slot != NONE or world.slots_used < MAX_UNITS


@kernel
def add_piece(world: World, kind: int, owner: int, cell: int) -> int:
    """Put an idle, unhurt piece on an empty cell and return its slot. There must be room."""
    slot = _take_slot(world)
    piece = world.pieces[slot]
    piece.slot, piece.serial, piece.alive = slot, world.births, True
    piece.kind, piece.owner, piece.action = kind, owner, IDLE
    piece.hp, piece.resources, piece.due = world.kinds[kind].hp, 0, world.time
    piece.beneath = world.tiles[cell]
    piece.cell, piece.x, piece.y = cell, world.column[cell], world.row[cell]
    put_on_grid(world, piece)
    world.births += 1
    side = world.sides[owner]
    side.slots[side.count] = slot
    side.count += 1
    side.idle += 1
    return slot


@kernel
def remove_piece(world: World, piece: Piece) -> None:
    """An order that is already due will still be carried out.

    The dead stay in the calendar, and give up their slots when their turn comes.
    """
    side = world.sides[piece.owner]
    if piece.action == IDLE:
        side.idle -= 1
        piece.action, piece.due = WAIT, world.time + 1
        book(world, piece)
    elif piece.due > world.time:
        release_claims(world, piece)
        piece.action = WAIT
    _strike_off(side, piece.slot)
    world.tiles[piece.cell] = piece.beneath
    piece.alive = False


@inline
def free_slot(world: World, piece: Piece) -> None:
    piece.target = world.free_slot
    world.free_slot = piece.slot


@inline
def release_claims(world: World, piece: Piece) -> None:
    if claims_cell(piece.action):
        world.tiles[piece.target] = FREE_TILE
    if piece.action == PRODUCE:
        world.sides[piece.owner].committed -= world.kinds[piece.product].cost


@inline
def _take_slot(world: World) -> int:
    slot = world.free_slot
    if slot == NONE:
        world.slots_used += 1
        return world.slots_used - 1
    world.free_slot = world.pieces[slot].target
    return slot


@inline
def _strike_off(side: Side, slot: int) -> None:
    kept = 0
    for index in range(side.count):
        other = side.slots[index]
        side.slots[kept] = other
        kept += other != slot
    side.count = kept
