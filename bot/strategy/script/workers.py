"""What a worker means to do: build, harvest, dig or join the militia."""

from bot.strategy.script.building import build_intent, choose_project
from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import hold
from bot.strategy.script.harvesting import assign_harvesters, harvest_intent, is_harvester
from bot.strategy.script.plan import Strategy
from bot.strategy.script.targeting import find_target, is_walled_off
from bot.strategy.script.workspace import NO_WAY, ScriptWorkspace, summary_of
from engine.compiler.jit import inline
from engine.kernels.world import NONE, UnitRecord, World, spendable

_SAFE_TO_BUILD = 3
_ROLE_FRAMES = 50
"""How long the workers keep their roles in a simulated game, unless units come or go."""


@inline
def work_intent(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, worker: UnitRecord, home: int
) -> Intent:
    """Its order is `NONE` for a worker that is to fight."""
    scan, summary = workspace.scan, summary_of(workspace)
    plan_economy(world, workspace, strategy)
    if worker.slot == summary.builder and scan.armed_distance >= _SAFE_TO_BUILD:
        find_target(world, workspace, strategy.targeting, worker)
        intent = build_intent(world, workspace, strategy, worker)
        if intent.order != NONE:
            return intent
    if scan.armed_distance <= strategy.alarm_radius:
        return Intent(NONE, NONE)
    is_shut_in = is_walled_off(world, workspace, strategy, worker)
    # Harvesters could jam the only way out until the frame limit.
    if not is_shut_in and (summary.is_finishing or not _has_work(workspace, worker, home)):
        return Intent(NONE, NONE)
    if home == NONE and worker.resources > 0 and summary.bases_rising > 0:
        return Intent(hold(world, scan), NONE)
    wants_out = strategy.digs != 0 or (summary.is_attacking and summary.soldiers > 0)
    digs = is_shut_in and wants_out and workspace.aim.enemy_distance < NO_WAY
    return harvest_intent(world, workspace, worker, home, digs)


@inline
def _has_work(workspace: ScriptWorkspace, worker: UnitRecord, home: int) -> bool:
    if home == NONE:
        return summary_of(workspace).bases_rising > 0
    return (worker.resources > 0 and summary_of(workspace).harvesters_wanted == 0) or is_harvester(
        workspace, worker
    )


@inline
def plan_economy(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    summary, stock = summary_of(workspace), spendable(world.sides[workspace.player])
    if world.time >= summary.roles_until:
        summary.roles_until, summary.planned_stock = world.time + _ROLE_FRAMES, stock + 1
        assign_harvesters(world, workspace, strategy)
    if summary.planned_stock != stock:
        summary.planned_stock = stock
        choose_project(world, workspace, strategy)
