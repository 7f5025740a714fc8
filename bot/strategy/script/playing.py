"""Playing on from a world with a plan for each side, and judging where that ends."""

from bot.scripts.context import issue_given, timer_of
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace, update_terrain
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.regions import update_regions
from engine.kernels.world import HARVEST, PRODUCE, UnitRecord, World, member, type_of

_STOCK_WORTH = 0.75
_LOAD_WORTH = 0.5
_UNIT_WORTH = 0.4
"""What any unit is worth on top of its cost, for the time that it took to make."""
_LAST_HP_SHARE = 0.4
"""The share of its worth that a unit keeps down to its last hit point."""
_MAKING_SHARE = 0.25


@entry
def prepare_root(world: World, workspace: ScriptWorkspace) -> None:
    """Call for each real state, before any other kernel of the script."""
    update_terrain(workspace, world)
    update_regions(workspace.regions, world)


@kernel
def play_until(
    world: World,
    workspace: ScriptWorkspace,
    own: ScriptPlan,
    enemy: ScriptPlan,
    seat: int,
    frame: int,
) -> None:
    """The workspace's regions must be this world's. Its timer may stop the game sooner."""
    orders = workspace.context.orders
    plan0, plan1 = (own, enemy) if seat == 0 else (enemy, own)
    orders.count = 0
    advance_to_decision(world, frame)
    while is_running(world, frame) and not timer_of(workspace.context).is_expired:
        take_turn(world, workspace, plan0, 0)
        take_turn(world, workspace, plan1, 1)
        issue_given(world, orders)
        advance_to_decision(world, frame)


@kernel
def worth(world: World, player: int) -> float:
    """All that a player has and has begun, in resources."""
    side = world.sides[player]
    total = _STOCK_WORTH * side.stock
    for index in range(side.count):
        unit = member(world, side, index)
        unit_type = type_of(world, unit)
        health = _LAST_HP_SHARE + (1 - _LAST_HP_SHARE) * unit.hp / max(unit_type.hp, 1)
        total += (unit_type.cost + _UNIT_WORTH) * health + _LOAD_WORTH * unit.resources
        if unit.action == PRODUCE:
            gain = _MAKING_SHARE * world.types[unit.product].cost + _UNIT_WORTH
            total += gain * _progress(world, unit)
        elif unit.action == HARVEST:
            total += _LOAD_WORTH * _progress(world, unit)
    return total if side.count > 0 else 0.0


@inline
def _progress(world: World, unit: UnitRecord) -> float:
    return (world.time - unit.started) / (unit.due - unit.started)
