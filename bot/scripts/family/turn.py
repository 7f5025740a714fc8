"""A player's whole turn under a plan."""

from bot.scripts.context import conceal, give, must_end_turn
from bot.scripts.family.army import soldier_intent
from bot.scripts.family.briefing import brief, note_new_order
from bot.scripts.family.features import Intent
from bot.scripts.family.fighting import fight
from bot.scripts.family.harvesting import (
    nearest_home,
)
from bot.scripts.family.network import HARVESTER, MELEE, MILITIA, SHOOTER
from bot.scripts.family.plan import (
    Plan,
    Strategy,
)
from bot.scripts.family.sighting import look
from bot.scripts.family.staff import Staff
from bot.scripts.family.training import barracks_order, base_order, until_income
from bot.scripts.family.workers import militia_attacks, plan_economy, work_intent
from engine.jit import inline, kernel
from engine.kernels.dice import random_bits
from engine.kernels.legality import can_afford
from engine.kernels.packing import action_of
from engine.kernels.regions import keep_up, region_of
from engine.kernels.world import IDLE, NONE, PRODUCE, Piece, World, kind_of, member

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
            if must_end_turn(world, staff.context, orders.count - first):
                break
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
    role = SHOOTER if kind.attack_range > 1 else MELEE
    intent, attacks = Intent(NONE, NONE), staff.briefing.is_attacking
    if kind.can_harvest:
        intent = work_intent(world, staff, strategy, piece, home)
        role = MILITIA if intent.order == NONE else HARVESTER
        attacks = militia_attacks(staff, strategy)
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
    plan_economy(world, staff, strategy)
    look(world, staff, strategy, piece, NONE)
    if kind.is_stockpile:
        return base_order(world, staff, strategy, piece)
    return barracks_order(world, staff, strategy, piece)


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
