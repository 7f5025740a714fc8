"""What a worker means to do: build, harvest, dig or join the militia."""

from bot.strategy.script.building import build_intent, choose_project
from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import hold
from bot.strategy.script.harvesting import assign_harvesters, harvest_intent, is_harvester
from bot.strategy.script.plan import AT_ONCE, WITH_ARMY, Strategy
from bot.strategy.script.workspace import NO_WAY, ScriptWorkspace
from engine.compiler.jit import inline, kernel
from engine.kernels.world import NONE, UnitRecord, World

_SAFE_TO_BUILD = 3


@inline
def work_intent(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, worker: UnitRecord, home: int
) -> Intent:
    """Its order is `NONE` for a worker that is to fight."""
    scan, summary = workspace.scan, workspace.summary
    plan_economy(world, workspace, strategy)
    if worker.slot == summary.builder and scan.armed_distance >= _SAFE_TO_BUILD:
        intent = build_intent(world, workspace, strategy, worker)
        if intent.order != NONE:
            return intent
    is_walled_off = scan.target == NONE
    if scan.armed_distance <= strategy.alarm_radius:
        return Intent(NONE, NONE)
    if not (is_walled_off or _has_work(world, workspace, worker, home)):
        return Intent(NONE, NONE)
    if home == NONE and worker.resources > 0 and summary.bases_rising > 0:
        return Intent(hold(world, scan), NONE)
    wants_out = strategy.digs != 0 or (summary.is_attacking and summary.soldiers > 0)
    digs = is_walled_off and wants_out and scan.enemy_distance < NO_WAY
    return harvest_intent(world, workspace, worker, home, digs)


@inline
def _has_work(world: World, workspace: ScriptWorkspace, worker: UnitRecord, home: int) -> bool:
    if home == NONE:
        return workspace.summary.bases_rising > 0
    return (worker.resources > 0 and workspace.summary.harvesters_wanted == 0) or is_harvester(
        world, workspace, worker
    )


@inline
def militia_attacks(workspace: ScriptWorkspace, strategy: Strategy) -> bool:
    summary, stance = workspace.summary, strategy.militia_stance
    return stance == AT_ONCE or summary.is_all_in or (stance == WITH_ARMY and summary.is_attacking)


@kernel
def plan_economy(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    if not workspace.summary.has_economy:
        workspace.summary.has_economy = True
        assign_harvesters(world, workspace, strategy)
        choose_project(world, workspace, strategy)
