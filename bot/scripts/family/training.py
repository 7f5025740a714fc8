"""What bases and barracks train, and on which side."""

from bot.scripts.basics import can_make
from bot.scripts.family.harvesting import nearest_home, town_of
from bot.scripts.family.plan import HEAVY, LIGHT, RANGED, SOLDIER_CLASSES, Strategy
from bot.scripts.family.staff import NO_WAY, Staff, steps
from engine.jit import inline, kernel
from engine.kernels.packing import produce, wait
from engine.kernels.tiles import EMPTY, MOBILE, UNCLAIMED, has_mark
from engine.kernels.world import (
    NONE,
    Piece,
    Side,
    World,
    cell_manhattan,
    cell_squared_distance,
    enemies_of,
    member,
    spendable,
)

_RICH = 12
_DEAD_END_COST = 2**20


@kernel
def base_order(world: World, staff: Staff, strategy: Strategy, base: Piece) -> int:
    briefing, worker = staff.briefing, staff.context.roles.worker
    number = nearest_home(world, staff, base.cell)
    if number == NONE or not can_make(world, base, worker):
        return until_income(world, staff)
    home, town = briefing.homes[number], town_of(staff, number)
    if town.crew < town.quota and home.pile != NONE:
        may_use_savings = briefing.barracks > 0 and briefing.builder == NONE
        if town.crew == 0 or may_use_savings or _spare(world, staff) >= world.kinds[worker].cost:
            town.crew += 1
            return _train(world, staff, base, worker, home.pile)
    elif _leaves_enough_for_soldiers(world, staff, strategy) and (
        _wants_militia(world, staff, strategy) or _is_outmatched(world, staff, strategy, base)
    ):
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
def _leaves_enough_for_soldiers(world: World, staff: Staff, strategy: Strategy) -> bool:
    left = (
        spendable(world.sides[staff.briefing.player]) - world.kinds[staff.context.roles.worker].cost
    )
    return left >= _soldiers_due(world, staff, strategy)


@inline
def _wants_militia(world: World, staff: Staff, strategy: Strategy) -> bool:
    briefing, spare = staff.briefing, _spare(world, staff) - _soldiers_due(world, staff, strategy)
    if staff.sight.foe_distance >= NO_WAY:
        return False
    wanted = briefing.harvesters_wanted + strategy.militia
    if briefing.barracks < strategy.barracks:
        wanted = max(wanted, strategy.workers_before_barracks)
    return spare >= world.kinds[staff.context.roles.worker].cost and briefing.workers < wanted


@inline
def _is_outmatched(world: World, staff: Staff, strategy: Strategy, base: Piece) -> bool:
    if staff.sight.armed_distance > strategy.muster_radius:
        return False
    attackers = _power_near(
        world, staff, enemies_of(world, base), base.cell, strategy.muster_radius
    )
    defenders = _power_near(
        world, staff, world.sides[base.owner], base.cell, strategy.muster_radius
    )
    return attackers > defenders - strategy.harvesters * (staff.briefing.barracks == 0)


@kernel
def _power_near(world: World, staff: Staff, side: Side, cell: int, radius: int) -> float:
    power = 0.0
    for index in range(side.count):
        piece = member(world, side, index)
        power += staff.power_of_kind[piece.kind] * (
            cell_manhattan(world, piece.cell, cell) <= radius
        )
    return power


@kernel
def _next_soldier(staff: Staff, strategy: Strategy) -> int:
    """The opener, and then the class that is furthest below its share."""
    trained = staff.briefing.trained
    if trained[LIGHT] + trained[HEAVY] + trained[RANGED] < strategy.opener_count:
        return staff.soldier_kinds[strategy.opener]
    shares = (strategy.light_share, strategy.heavy_share, strategy.ranged_share)
    best, least = strategy.opener, 1e9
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
    best, least = NONE, 2**62
    for direction in range(4):
        cell = maker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            cost = 64 * steps(staff, world, cell, lure) + _DEAD_END_COST * _is_dead_end(world, cell)
            cost += min(cell_squared_distance(world, cell, lure) // 8, 63)
            if cost < least:
                best, least = cell, cost
    return until_income(world, staff) if best == NONE else produce(best, product)


@inline
def _is_dead_end(world: World, cell: int) -> bool:
    has_exit = False
    for direction in range(4):
        has_exit |= has_mark(world, cell + world.steps[direction], EMPTY | MOBILE)
    return not has_exit
