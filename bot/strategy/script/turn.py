"""A player's whole turn under a plan."""

from bot.scripts.context import give, hide_orders, must_end_turn
from bot.strategy.script.army import soldier_intent
from bot.strategy.script.bandits import is_unrestricted
from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import choose_fight_order
from bot.strategy.script.harvesting import nearest_home
from bot.strategy.script.network import HARVESTER, MELEE, MILITIA, SHOOTER
from bot.strategy.script.plan import ScriptPlan, Strategy
from bot.strategy.script.production import barracks_order, base_order, until_income
from bot.strategy.script.roster import list_idle
from bot.strategy.script.summary import note_new_order, start_turn
from bot.strategy.script.targeting import scan_enemies
from bot.strategy.script.unrestricted import search_production
from bot.strategy.script.workers import plan_economy, work_intent
from bot.strategy.script.workspace import ScriptWorkspace, summary_of
from engine.compiler.jit import inline, kernel
from engine.kernels.legality import can_afford
from engine.kernels.packing import action_of
from engine.kernels.regions import region_of
from engine.kernels.rng import random_bits
from engine.kernels.world import NONE, PRODUCE, UnitRecord, World, type_of

_TIME_MIXER = 1_000_000_007
_PLACE_MIXER = 2_654_435_761


@kernel
def take_turn(world: World, workspace: ScriptWorkspace, plan: ScriptPlan, player: int) -> None:
    """Add an order for each idle unit to the context's orders. All are legal and fit."""
    side, orders = world.sides[player], workspace.context.orders
    if side.idle == 0:
        return
    first = orders.count
    start_turn(world, workspace, plan, player)
    list_idle(world, side, workspace.idle)
    for index in range(workspace.idle.count):
        if must_end_turn(world, workspace.context, index):
            break
        unit = world.units[workspace.idle.slots[index]]
        _seed_for_unit(world, workspace, unit)
        order = _order_for(world, workspace, plan, unit)
        give(world, orders, unit, order)
        note_new_order(world, workspace, unit, order)
    hide_orders(world, orders, first)


@inline
def _seed_for_unit(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    """Common random numbers: playouts that share a seed differ only where they must."""
    rng = workspace.context.rng
    rng.state = workspace.seed + world.time * _TIME_MIXER + unit.cell * _PLACE_MIXER
    random_bits(rng)


@inline
def _order_for(world: World, workspace: ScriptWorkspace, plan: ScriptPlan, unit: UnitRecord) -> int:
    unit_type, strategy = type_of(world, unit), plan.strategy
    if not unit_type.can_harvest and (unit_type.product_count > 0 or not unit_type.can_attack):
        order = _building_order(world, workspace, strategy, unit)
        if not unit_type.can_attack and is_unrestricted(workspace.bandits, unit, world.time):
            scan_enemies(world, workspace, unit, 0)
            return search_production(world, workspace, unit, order)
        if action_of(order) == PRODUCE or not unit_type.can_attack:
            return order
    home = _home_cell(world, workspace, unit)
    workspace.scan.home = post = home if home != NONE else _outpost(workspace, unit)
    scan_enemies(world, workspace, unit, 0)
    fighter_class = SHOOTER if unit_type.attack_range > 1 else MELEE
    intent = Intent(NONE, NONE)
    if unit_type.can_harvest:
        intent = work_intent(world, workspace, strategy, unit, home)
        fighter_class = MILITIA if intent.order == NONE else HARVESTER
    if intent.order == NONE:
        intent = soldier_intent(world, workspace, strategy, unit, post)
    if workspace.scan.threat_count == 0 or (
        strategy.caution == 0 and _is_left_alone(world, workspace, unit)
    ):
        return intent.order
    return choose_fight_order(world, workspace, plan, unit, fighter_class, intent)


@inline
def _is_left_alone(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> bool:
    """By the search. An enemy that is believed to take no care is simulated so."""
    table = workspace.bandits
    return unit.owner != table.player or not is_unrestricted(table, unit, world.time)


@inline
def _building_order(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> int:
    unit_type = type_of(world, unit)
    if unit_type.product_count == 0 or not can_afford(world, unit.owner, unit_type.products[0]):
        return until_income(world, workspace)
    plan_economy(world, workspace, strategy)
    if unit_type.is_stockpile:
        return base_order(world, workspace, strategy, unit)
    return barracks_order(world, workspace, strategy, unit)


@inline
def _home_cell(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> int:
    number = nearest_home(world, workspace, unit.cell)
    return NONE if number == NONE else summary_of(workspace).homes[number].cell


@inline
def _outpost(workspace: ScriptWorkspace, unit: UnitRecord) -> int:
    cell = summary_of(workspace).outpost
    is_near = cell != NONE and region_of(workspace.regions, cell) == region_of(
        workspace.regions, unit.cell
    )
    return cell if is_near else NONE
