"""A player's whole turn under a plan."""

from bot.scripts.context import conceal, give
from bot.scripts.family.army import soldier_intent
from bot.scripts.family.briefing import brief, note_new_order
from bot.scripts.family.building import build_intent, choose_project
from bot.scripts.family.features import Intent
from bot.scripts.family.fighting import fight, hold
from bot.scripts.family.harvesting import (
    assign_crews,
    harvest_intent,
    is_harvester,
    nearest_home,
)
from bot.scripts.family.network import HARVESTER, MELEE, MILITIA, SHOOTER
from bot.scripts.family.plan import (
    AT_ONCE,
    WITH_ARMY,
    Plan,
    Strategy,
)
from bot.scripts.family.sighting import look
from bot.scripts.family.staff import NO_WAY, Staff
from bot.scripts.family.training import barracks_order, base_order, until_income
from engine.jit import inline, kernel
from engine.kernels.dice import random_bits
from engine.kernels.legality import can_afford
from engine.kernels.packing import action_of
from engine.kernels.regions import keep_up, region_of
from engine.kernels.world import IDLE, NONE, PRODUCE, Piece, World, kind_of, member

_SAFE_TO_BUILD = 3
_TIME_MIXER = 1_000_000_007
_PLACE_MIXER = 2_654_435_761


@kernel
def take_turn(world: World, staff: Staff, plan: Plan, player: int) -> None:
    """Add an order for each idle piece to the context's orders. All are legal and fit."""
    side, orders = world.sides[player], staff.context.orders
    if side.idle == 0:
        return
    first = orders.count
    keep_up(staff.regions, world)
    brief(world, staff, plan.strategy, player)
    for index in range(side.count):
        piece = member(world, side, index)
        if piece.action == IDLE:
            _cast_lots(world, staff, piece)
            order = _order_for(world, staff, plan, piece)
            give(world, orders, piece, order)
            note_new_order(world, staff, piece, order)
    conceal(world, orders, first)


@inline
def _cast_lots(world: World, staff: Staff, piece: Piece) -> None:
    """Chance follows time and place, so playouts that share a seed differ only where they must."""
    dice = staff.context.dice
    dice.state = staff.luck + world.time * _TIME_MIXER + piece.cell * _PLACE_MIXER
    random_bits(dice)


@inline
def _order_for(world: World, staff: Staff, plan: Plan, piece: Piece) -> int:
    kind, strategy = kind_of(world, piece), plan.strategy
    if not kind.can_harvest and (kind.product_count > 0 or not kind.can_attack):
        order = _building_order(world, staff, strategy, piece)
        if action_of(order) == PRODUCE or not kind.can_attack:
            return order
    home = _home_cell(world, staff, piece)
    post = home if home != NONE else _outpost(staff, piece)
    look(world, staff, strategy, piece, post)
    role, attacks = SHOOTER if kind.attack_range > 1 else MELEE, staff.briefing.is_attacking
    intent = Intent(NONE, NONE)
    if kind.can_harvest:
        intent = _work_intent(world, staff, strategy, piece, home)
        role, attacks = (
            MILITIA if intent.order == NONE else HARVESTER,
            _militia_attacks(staff, strategy),
        )
    if intent.order == NONE:
        intent = soldier_intent(world, staff, strategy, piece, post, attacks)
    if staff.sight.threat_count == 0 or strategy.caution == 0:
        return intent.order
    return fight(world, staff, plan, piece, role, intent)


@inline
def _building_order(world: World, staff: Staff, strategy: Strategy, piece: Piece) -> int:
    kind = kind_of(world, piece)
    if kind.product_count == 0 or not can_afford(world, piece.owner, kind.products[0]):
        return until_income(world, staff)
    _plan_economy(world, staff, strategy)
    look(world, staff, strategy, piece, NONE)
    if kind.is_stockpile:
        return base_order(world, staff, strategy, piece)
    return barracks_order(world, staff, strategy, piece)


@inline
def _work_intent(
    world: World, staff: Staff, strategy: Strategy, worker: Piece, home: int
) -> Intent:
    """Its order is `NONE` for a worker that is to fight."""
    sight, briefing = staff.sight, staff.briefing
    _plan_economy(world, staff, strategy)
    if worker.slot == briefing.builder and sight.armed_distance >= _SAFE_TO_BUILD:
        intent = build_intent(world, staff, strategy, worker)
        if intent.order != NONE:
            return intent
    is_walled_off = sight.target == NONE
    if sight.armed_distance <= strategy.alarm_radius:
        return Intent(NONE, NONE)
    if not (is_walled_off or _has_errand(world, staff, worker, home)):
        return Intent(NONE, NONE)
    if home == NONE and worker.resources > 0 and briefing.bases_rising > 0:
        return Intent(hold(world, sight), NONE)
    wants_out = strategy.digs != 0 or (briefing.is_attacking and briefing.soldiers > 0)
    digs = is_walled_off and wants_out and sight.foe_distance < NO_WAY
    return harvest_intent(world, staff, worker, home, digs)


@inline
def _has_errand(world: World, staff: Staff, worker: Piece, home: int) -> bool:
    if home == NONE:
        return staff.briefing.bases_rising > 0
    return (worker.resources > 0 and staff.briefing.harvesters_wanted == 0) or is_harvester(
        world, staff, worker
    )


@inline
def _militia_attacks(staff: Staff, strategy: Strategy) -> bool:
    briefing, stance = staff.briefing, strategy.militia_stance
    return (
        stance == AT_ONCE
        or briefing.is_desperate
        or (stance == WITH_ARMY and briefing.is_attacking)
    )


@kernel
def _plan_economy(world: World, staff: Staff, strategy: Strategy) -> None:
    if not staff.briefing.has_economy:
        staff.briefing.has_economy = True
        assign_crews(world, staff, strategy)
        choose_project(world, staff, strategy)


@inline
def _home_cell(world: World, staff: Staff, piece: Piece) -> int:
    number = nearest_home(world, staff, piece.cell)
    return NONE if number == NONE else staff.briefing.homes[number].cell


@inline
def _outpost(staff: Staff, piece: Piece) -> int:
    cell = staff.briefing.outpost
    is_near = cell != NONE and region_of(staff.regions, cell) == region_of(
        staff.regions, piece.cell
    )
    return cell if is_near else NONE
