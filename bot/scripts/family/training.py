"""What bases and barracks train, and on which side."""

import math

from bot.scripts.basics import can_make
from bot.scripts.family.harvesting import nearest_home, town_of
from bot.scripts.family.neighbours import power_near
from bot.scripts.family.plan import HEAVY, LIGHT, RANGED, SOLDIER_CLASSES, Strategy
from bot.scripts.family.staff import NO_WAY, Home, Staff, steps
from engine.jit import inline, kernel
from engine.kernels.packing import action_of, produce, wait
from engine.kernels.tiles import EMPTY, MOBILE, UNCLAIMED, has_mark
from engine.kernels.world import (
    NONE,
    PRODUCE,
    Piece,
    World,
    cell_squared_distance,
    enemies_of,
    spendable,
)

_RICH = 12
"""The stock that a barracks leaves alone while walls part it from every enemy."""
_STEP_COST = 64
_STRAIGHTNESS_SCALE = 8
"""Between equal ways the straight line decides: its squared length over this, below a step."""
_DEAD_END_COST = 2**20
_ANY_COST = 2**62


@kernel
def base_order(world: World, staff: Staff, strategy: Strategy, base: Piece) -> int:
    briefing, worker = staff.briefing, staff.context.roles.worker
    number = nearest_home(world, staff, base.cell)
    if number == NONE or not can_make(world, base, worker):
        return until_income(world, staff)
    home, town = briefing.homes[number], town_of(staff, number)
    if home.pile != NONE and _wants_harvester(world, staff, town):
        order = _train(world, staff, base, worker, home.pile)
        town.crew += action_of(order) == PRODUCE
        return order
    if _wants_fighting_worker(world, staff, strategy, base):
        return _train(world, staff, base, worker, staff.sight.foe)
    return until_income(world, staff)


@kernel
def barracks_order(world: World, staff: Staff, strategy: Strategy, barracks: Piece) -> int:
    briefing, soldier = staff.briefing, _next_soldier(staff, strategy)
    spare = _spare(world, staff)
    if staff.sight.foe_distance >= NO_WAY:
        soldier, spare = staff.soldier_kinds[RANGED], spare - _RICH
    elif briefing.harvesters_wanted == 0 or briefing.workers == 0:
        soldier = soldier if can_make(world, barracks, soldier) else staff.soldier_kinds[LIGHT]
    if staff.sight.threat_count > 0:
        spare = spendable(world.sides[barracks.owner])
    if (
        soldier == NONE
        or world.kinds[soldier].cost > spare
        or not can_make(world, barracks, soldier)
    ):
        return until_income(world, staff)
    return _train(world, staff, barracks, soldier, staff.sight.foe)


@inline
def until_income(world: World, staff: Staff) -> int:
    return wait(staff.briefing.next_income - world.time)


@inline
def _spare(world: World, staff: Staff) -> int:
    """The stock that is not being saved for a building."""
    briefing = staff.briefing
    saved = 0 if briefing.project == NONE else world.kinds[briefing.project].cost
    return spendable(world.sides[briefing.player]) - saved


@inline
def _soldiers_due(world: World, staff: Staff, strategy: Strategy) -> int:
    """What it will soon cost to keep the barracks busy."""
    soldier = _next_soldier(staff, strategy)
    return 0 if soldier == NONE else world.kinds[soldier].cost * staff.briefing.barracks_free_soon


@inline
def _wants_harvester(world: World, staff: Staff, town: Home) -> bool:
    """Only a town's first may delay the first barracks, or a building that could start."""
    briefing, cost = staff.briefing, world.kinds[staff.context.roles.worker].cost
    may_use_savings = town.crew == 0 or (briefing.barracks > 0 and briefing.builder == NONE)
    return town.crew < town.quota and (may_use_savings or _spare(world, staff) >= cost)


@inline
def _wants_fighting_worker(world: World, staff: Staff, strategy: Strategy, base: Piece) -> bool:
    """Never at the cost of soldiers, and at the cost of a building only in an emergency."""
    needed = world.kinds[staff.context.roles.worker].cost + _soldiers_due(world, staff, strategy)
    if spendable(world.sides[base.owner]) < needed:
        return False
    if _spare(world, staff) >= needed and _is_short_of_militia(staff, strategy):
        return True
    return _is_outmatched(world, staff, strategy, base)


@inline
def _is_short_of_militia(staff: Staff, strategy: Strategy) -> bool:
    briefing = staff.briefing
    wanted = briefing.harvesters_wanted + strategy.militia
    if briefing.barracks < strategy.barracks:
        wanted = max(wanted, strategy.workers_before_barracks)
    return briefing.workers < wanted and staff.sight.foe_distance < NO_WAY


@inline
def _is_outmatched(world: World, staff: Staff, strategy: Strategy, base: Piece) -> bool:
    if staff.sight.armed_distance > strategy.muster_radius:
        return False
    radius = strategy.muster_radius
    attackers = power_near(world, staff, enemies_of(world, base), base.cell, radius)
    defenders = power_near(world, staff, world.sides[base.owner], base.cell, radius)
    # Until there are soldiers, the harvesters must be spared. A worker's power is about 1.
    spared = strategy.harvesters * (staff.briefing.barracks == 0)
    return attackers > defenders - spared


@kernel
def _next_soldier(staff: Staff, strategy: Strategy) -> int:
    """The opener, and then the class that is furthest below its share."""
    trained = staff.briefing.trained
    if trained[LIGHT] + trained[HEAVY] + trained[RANGED] < strategy.opener_count:
        return staff.soldier_kinds[strategy.opener]
    shares = (strategy.light_share, strategy.heavy_share, strategy.ranged_share)
    best, least = strategy.opener, math.inf
    for soldier_class in range(SOLDIER_CLASSES):
        if (
            shares[soldier_class] > 0
            and (trained[soldier_class] + 0.5) / shares[soldier_class] < least
        ):
            best, least = soldier_class, (trained[soldier_class] + 0.5) / shares[soldier_class]
    return staff.soldier_kinds[best]


@kernel
def _train(world: World, staff: Staff, maker: Piece, product: int, lure: int) -> int:
    """On the free side nearest the lure, but not into a dead end if there is a choice."""
    best, least = NONE, _ANY_COST
    for direction in range(4):
        cell = maker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            straight = cell_squared_distance(world, cell, lure) // _STRAIGHTNESS_SCALE
            cost = _STEP_COST * steps(staff, world, cell, lure) + min(straight, _STEP_COST - 1)
            cost += _DEAD_END_COST * _is_dead_end(world, cell)
            if cost < least:
                best, least = cell, cost
    return until_income(world, staff) if best == NONE else produce(best, product)


@inline
def _is_dead_end(world: World, cell: int) -> bool:
    has_exit = False
    for direction in range(4):
        has_exit |= has_mark(world, cell + world.steps[direction], EMPTY | MOBILE)
    return not has_exit
