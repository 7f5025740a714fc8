"""Issuing any order at all, exactly as microRTS does: illegal ones, clashes and replacements."""

from engine.compiler.jit import inline, kernel
from engine.kernels.legality import fits, is_legal
from engine.kernels.packing import action_of, claims_cell, product_of, target_of, wait
from engine.kernels.rng import below
from engine.kernels.starting import duration, make_claims, start
from engine.kernels.timing_wheel import schedule_in_sequence, unschedule
from engine.kernels.units import release_claims
from engine.kernels.world import IDLE, NONE, PRODUCE, UnitRecord, World
from engine.table import ClashStrategy


@kernel
def issue(world: World, unit: UnitRecord, order: int) -> None:
    if not is_legal(world, unit, order):
        order = wait(duration(world, unit, order))
    issue_legal(world, unit, order)


@kernel
def issue_legal(world: World, unit: UnitRecord, order: int) -> None:
    if not fits(world, unit, order):
        order = _settle_clashes(world, unit, order)
    if unit.action == IDLE:
        start(world, unit, order)
    else:
        _replace(world, unit, order)


@kernel
def _settle_clashes(world: World, unit: UnitRecord, order: int) -> int:
    """Meet each clashing order, oldest first, and return what is left of the new one."""
    outcome = order
    slot = _next_clash(world, unit, order, NONE)
    while slot != NONE:
        other = world.units[slot]
        if other.started < world.time:
            outcome = wait(1)
        else:
            shorter = wait(min(other.due - world.time, duration(world, unit, outcome)))
            cancel_new, cancel_old = _pick_losers(world)
            if cancel_old:
                _replace(world, other, shorter)
            if cancel_new:
                outcome = shorter
        slot = _next_clash(world, unit, order, other.sequence)
    return outcome


@inline
def _next_clash(world: World, unit: UnitRecord, order: int, after_sequence: int) -> int:
    oldest = NONE
    for slot in range(world.slots_used):
        other = world.units[slot]
        if not other.alive or other.sequence <= after_sequence:
            continue
        is_older = oldest == NONE or other.sequence < world.units[oldest].sequence
        if is_older and _clashes(world, unit, order, other):
            oldest = slot
    return oldest


@inline
def _clashes(world: World, unit: UnitRecord, order: int, other: UnitRecord) -> bool:
    """Costs are compared two orders at a time, so three together can still overspend."""
    if claims_cell(other.action) and other.target == target_of(order):
        return True
    if action_of(order) != PRODUCE or other.action != PRODUCE or other.owner != unit.owner:
        return False
    cost = world.types[product_of(order)].cost
    return cost > 0 and cost + world.types[other.product].cost > world.sides[unit.owner].stock


@inline
def _pick_losers(world: World) -> tuple[bool, bool]:
    """Whether the new order is cancelled, and whether the old one is."""
    if world.clash_strategy == ClashStrategy.CANCEL_BOTH.value:
        return True, True
    if world.clash_strategy == ClashStrategy.CANCEL_RANDOM.value:
        turn = below(world.rng, 2)
    else:
        turn = world.clashes & 1
        world.clashes += 1
    return turn == 0, turn == 1


@kernel
def _replace(world: World, unit: UnitRecord, order: int) -> None:
    """The new order starts now, but keeps the old one's place in the queue."""
    unschedule(world, unit)
    release_claims(world, unit)
    make_claims(world, unit, order)
    unit.action, unit.target = action_of(order), target_of(order)
    unit.started, unit.due = world.time, world.time + duration(world, unit, order)
    schedule_in_sequence(world, unit)
