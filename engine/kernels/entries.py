"""The kernels that Python calls to fill, step and question a world."""

from engine.compiler.jit import entry, inline
from engine.compiler.records import Array, Record
from engine.kernels.advancing import advance, is_running
from engine.kernels.copying import clear_grid, copy_world
from engine.kernels.issuing import issue
from engine.kernels.legality import Choices, can_afford, is_legal, list_legal_orders
from engine.kernels.packing import action_of, claims_cell, product_of, target_of, wait
from engine.kernels.regions import Regions, label_regions
from engine.kernels.starting import begin_action, duration, make_claims, start
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.timing_wheel import clear_wheel
from engine.kernels.units import add_unit
from engine.kernels.world import NONE, PRODUCE, UnitRecord, World, cell_at

ACCEPTED, ILLEGAL, CELL_CLAIMED, OVERSPENT = range(4)


class UnitRow(Record):
    type: int
    owner: int
    x: int
    y: int
    resources: int
    hp: int


class OrderRow(Record):
    slot: int
    order: int
    started: int


@entry
def fill(world: World, units: Array[UnitRow], underway: Array[OrderRow]) -> None:
    """Replace the units and their orders. Each unit takes the slot of its row's number."""
    _empty(world)
    for index in range(len(units)):
        row = units[index]
        unit = world.units[add_unit(world, row.type, row.owner, cell_at(world, row.x, row.y))]
        unit.resources, unit.hp = row.resources, row.hp
    for index in range(len(underway)):
        given = underway[index]
        _resume(world, world.units[given.slot], given.order, given.started)


@entry
def copy(target: World, source: World) -> None:
    copy_world(target, source)


@entry
def issue_all(world: World, rows: Array[OrderRow]) -> None:
    for index in range(len(rows)):
        issue(world, world.units[rows[index].slot], rows[index].order)


@entry
def run_until(world: World, frame: int) -> None:
    """Always takes one step, as microRTS does even when a map starts with one side empty."""
    advance(world, frame)
    while is_running(world, frame):
        advance(world, frame)


@entry
def find_regions(regions: Regions, world: World) -> None:
    label_regions(regions, world)


@entry
def legal_orders(world: World, slot: int, choices: Choices) -> None:
    list_legal_orders(world, world.units[slot], choices)


@entry
def judge_orders(scratch: World, rows: Array[OrderRow], verdicts: Array[int]) -> None:
    """Judge orders for distinct idle units, starting in a spare world those that pass."""
    for index in range(len(rows)):
        unit, order = scratch.units[rows[index].slot], rows[index].order
        verdicts[index] = _verdict(scratch, unit, order)
        if verdicts[index] == ACCEPTED:
            start(scratch, unit, order)


@inline
def _verdict(world: World, unit: UnitRecord, order: int) -> int:
    if not is_legal(world, unit, order):
        return ILLEGAL
    if claims_cell(action_of(order)) and not has_mark(world, target_of(order), UNCLAIMED):
        return CELL_CLAIMED
    if action_of(order) == PRODUCE and not can_afford(world, unit.owner, product_of(order)):
        return OVERSPENT
    return ACCEPTED


@inline
def _empty(world: World) -> None:
    clear_grid(world)
    world.births = world.orders_given = world.clashes = world.slots_used = world.ready_count = 0
    world.free_slot = NONE
    clear_wheel(world)
    for owner in range(3):
        side = world.sides[owner]
        side.committed = side.idle = side.count = 0


@inline
def _resume(world: World, unit: UnitRecord, order: int, started: int) -> None:
    """An order whose cell is taken could only come from a state that was tampered with."""
    frames = duration(world, unit, order)
    if claims_cell(action_of(order)) and not has_mark(world, target_of(order), UNCLAIMED):
        order = wait(frames)
    make_claims(world, unit, order)
    frames_left = max(started + frames - world.time, 1)
    begin_action(world, unit, action_of(order), target_of(order), frames_left)
    unit.started = started
