"""Playing on from a world with a plan for each side."""

from bot.scripts.context import issue_given, timer_of
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.roster import follow_unit
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.copying import copy_world
from engine.kernels.packing import action_of
from engine.kernels.regions import update_regions, update_terrain
from engine.kernels.world import NOBODY, NONE, PRODUCE, World


@entry
def prepare_root(world: World, workspace: ScriptWorkspace) -> None:
    """Call for each real state, before any other kernel of the script."""
    update_terrain(workspace.regions, workspace.context.paths.distances, world)


@kernel
def start_from(workspace: ScriptWorkspace, source: World, world: World, seed: int) -> None:
    """Make `world` a copy to play in, with all chance following from the seed."""
    copy_world(world, source)
    enter_game(workspace, world)
    workspace.context.orders.count = 0
    workspace.seed = world.rng.state = seed


@inline
def enter_game(workspace: ScriptWorkspace, world: World) -> None:
    """Call before the script plays in a world that it did not leave so itself."""
    regions = workspace.regions
    if not regions.pile_count == regions.piles_left == world.sides[NOBODY].count:
        update_regions(regions, world)
    forget_summaries(workspace)


@inline
def forget_summaries(workspace: ScriptWorkspace) -> None:
    workspace.summaries[0].unit_count = workspace.summaries[1].unit_count = NONE


@kernel
def play_until(
    world: World,
    workspace: ScriptWorkspace,
    own: ScriptPlan,
    enemy: ScriptPlan,
    seat: int,
    frame: int,
) -> None:
    """The workspace's timer may stop the game sooner."""
    orders = workspace.context.orders
    plan0, plan1 = (own, enemy) if seat == 0 else (enemy, own)
    orders.count = 0
    advance_to_decision(world, frame)
    while is_running(world, frame) and not timer_of(workspace.context).is_expired:
        take_turn(world, workspace, plan0, 0)
        take_turn(world, workspace, plan1, 1)
        issue_orders(world, workspace)
        advance_to_decision(world, frame)


@inline
def issue_orders(world: World, workspace: ScriptWorkspace) -> None:
    orders, count = workspace.context.orders, workspace.context.orders.count
    issue_given(world, orders)
    for index in range(count):
        unit = world.units[orders.given[index].slot]
        follow_unit(workspace.rosters[unit.owner], world, unit)
        if action_of(orders.given[index].order) == PRODUCE:
            # The other player's turn may have counted this side before the order began.
            workspace.summaries[unit.owner].unit_count = NONE
