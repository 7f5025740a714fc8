"""What bases and barracks train, and on which side."""

import math

from bot.scripts.basics import can_make
from bot.scripts.roles import BARRACKS, HEAVY, LIGHT, RANGED, SOLDIER_ROLES, WORKER
from bot.strategy.script.harvesting import cluster_of, nearest_home
from bot.strategy.script.neighbours import power_near
from bot.strategy.script.plan import Strategy
from bot.strategy.script.summary import barracks_free_soon, frames_until_income
from bot.strategy.script.targeting import find_target, scan_enemies
from bot.strategy.script.workspace import (
    NO_WAY,
    Home,
    ScriptWorkspace,
    steps,
    summary_of,
    type_for,
)
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import action_of, produce, wait
from engine.kernels.tiles import EMPTY, MOBILE, UNCLAIMED, has_mark
from engine.kernels.world import (
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    cell_squared_distance,
    spendable,
)

_RICH = 12
"""The stock that a barracks leaves alone while walls part it from every enemy."""
_SOLDIERS_PER_HARVESTER = 2
"""With fewer, soldiers come before another harvester."""
_SPARE_WORKERS = 4
_STEP_COST = 64
_STRAIGHTNESS_SCALE = 8
"""Between equal ways the straight line decides: its squared length over this, below a step."""
_DEAD_END_COST = 2**20
_ANY_COST = 2**62


@kernel
def base_order(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, base: UnitRecord
) -> int:
    summary, worker = summary_of(workspace), type_for(workspace, WORKER)
    number = nearest_home(world, workspace, base.cell)
    if number == NONE or not can_make(world, base, worker):
        return until_income(world, workspace)
    home, cluster = summary.homes[number], cluster_of(workspace, number)
    if home.pile != NONE and _wants_harvester(world, workspace, strategy, cluster):
        order = _train(world, workspace, base, worker, home.pile)
        cluster.workers += action_of(order) == PRODUCE
        return order
    has_no_choice = home.pile == NONE and _can_buy_only_workers(world, workspace)
    if has_no_choice or _wants_fighting_worker(world, workspace, strategy, base):
        find_target(world, workspace, strategy.targeting, base)
        return _train(world, workspace, base, worker, workspace.aim.enemy_cell)
    return until_income(world, workspace)


@kernel
def barracks_order(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, barracks: UnitRecord
) -> int:
    summary, soldier = summary_of(workspace), _next_soldier(workspace, strategy)
    spare = _spare(world, workspace)
    scan_enemies(world, workspace, barracks, 0)
    find_target(world, workspace, strategy.targeting, barracks)
    if workspace.aim.enemy_distance >= NO_WAY:
        soldier, spare = type_for(workspace, RANGED), spare - _RICH
    elif summary.harvesters_wanted == 0 or summary.workers == 0:
        soldier = soldier if can_make(world, barracks, soldier) else type_for(workspace, LIGHT)
    if workspace.scan.threat_count > 0:
        spare = spendable(world.sides[barracks.owner])
    if (
        soldier == NONE
        or world.types[soldier].cost > spare
        or not can_make(world, barracks, soldier)
    ):
        return until_income(world, workspace)
    return _train(world, workspace, barracks, soldier, workspace.aim.enemy_cell)


@inline
def until_income(world: World, workspace: ScriptWorkspace) -> int:
    return wait(frames_until_income(world, workspace))


@inline
def _spare(world: World, workspace: ScriptWorkspace) -> int:
    """The stock that is not being saved for a building."""
    return spendable(world.sides[workspace.player]) - summary_of(workspace).saved


@inline
def _soldiers_due(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> int:
    """What it will soon cost to keep the barracks busy."""
    soldier = _next_soldier(workspace, strategy)
    return (
        0 if soldier == NONE else world.types[soldier].cost * barracks_free_soon(world, workspace)
    )


@inline
def _wants_harvester(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, cluster: Home
) -> bool:
    """Only a cluster's first may delay the first barracks, or a building that could start."""
    summary, cost = summary_of(workspace), world.types[type_for(workspace, WORKER)].cost
    if cluster.workers >= cluster.quota or _has_enough_workers(workspace, strategy, cluster):
        return False
    if cluster.workers == 0:
        return True
    needs_soldiers = summary.soldiers < _SOLDIERS_PER_HARVESTER * cluster.workers
    due = _soldiers_due(world, workspace, strategy) if needs_soldiers else 0
    if spendable(world.sides[workspace.player]) < cost + due:
        return False
    may_use_savings = summary.barracks > 0 and summary.builder == NONE
    return may_use_savings or _spare(world, workspace) >= cost


@inline
def _has_enough_workers(workspace: ScriptWorkspace, strategy: Strategy, cluster: Home) -> bool:
    """Those that are stuck or far away count too, or each jam would bring more into it."""
    summary = summary_of(workspace)
    if cluster.workers == 0 and summary.front_count > 1:
        return False  # The others may be behind a wall.
    return summary.workers >= summary.harvesters_wanted + min(strategy.militia, _SPARE_WORKERS)


@inline
def _can_buy_only_workers(world: World, workspace: ScriptWorkspace) -> bool:
    """Whether no more will come in, and the stock is too low for any soldier."""
    summary, stock = summary_of(workspace), spendable(world.sides[workspace.player])
    if summary.harvesters_wanted > 0:
        return False
    soldier, barracks = type_for(workspace, LIGHT), type_for(workspace, BARRACKS)
    if NONE in (soldier, barracks):
        return True
    return stock < world.types[soldier].cost + world.types[barracks].cost * (summary.barracks == 0)


@inline
def _wants_fighting_worker(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, base: UnitRecord
) -> bool:
    """Never at the cost of soldiers, and at the cost of a building only in an emergency."""
    needed = world.types[type_for(workspace, WORKER)].cost + _soldiers_due(
        world, workspace, strategy
    )
    if spendable(world.sides[base.owner]) < needed:
        return False
    if _spare(world, workspace) >= needed and _is_short_of_militia(workspace, strategy):
        find_target(world, workspace, strategy.targeting, base)
        if workspace.aim.enemy_distance < NO_WAY:
            return True
    return _is_outmatched(world, workspace, strategy, base)


@inline
def _is_short_of_militia(workspace: ScriptWorkspace, strategy: Strategy) -> bool:
    summary = summary_of(workspace)
    wanted = summary.harvesters_wanted + strategy.militia
    if summary.barracks < strategy.barracks:
        wanted = max(wanted, strategy.workers_before_barracks)
    return summary.workers < wanted


@inline
def _is_outmatched(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, base: UnitRecord
) -> bool:
    radius = strategy.muster_radius
    scan_enemies(world, workspace, base, radius)
    if workspace.scan.armed_distance > radius:
        return False
    attackers = power_near(world, workspace, 1 - base.owner, base.cell, radius)
    defenders = power_near(world, workspace, base.owner, base.cell, radius)
    # Until there are soldiers, the harvesters must be spared. A worker's power is about 1.
    spared = strategy.harvesters * (summary_of(workspace).barracks == 0)
    return attackers > defenders - spared


@kernel
def _next_soldier(workspace: ScriptWorkspace, strategy: Strategy) -> int:
    """The opener, and then the class that is furthest below its share."""
    trained = summary_of(workspace).trained
    if trained[LIGHT] + trained[HEAVY] + trained[RANGED] < strategy.opener_count:
        return type_for(workspace, strategy.opener)
    shares = (strategy.light_share, strategy.heavy_share, strategy.ranged_share)
    best, least = strategy.opener, math.inf
    for role in range(SOLDIER_ROLES):
        if shares[role] > 0 and (trained[role] + 0.5) / shares[role] < least:
            best, least = role, (trained[role] + 0.5) / shares[role]
    return type_for(workspace, best)


@kernel
def _train(
    world: World, workspace: ScriptWorkspace, maker: UnitRecord, product: int, goal: int
) -> int:
    """On the free side nearest the goal, but not into a dead end if there is a choice."""
    best, least = NONE, _ANY_COST
    for direction in range(4):
        cell = maker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            straight = cell_squared_distance(world, cell, goal) // _STRAIGHTNESS_SCALE
            cost = _STEP_COST * steps(workspace, world, cell, goal) + min(straight, _STEP_COST - 1)
            cost += _DEAD_END_COST * _is_dead_end(world, cell)
            if cost < least:
                best, least = cell, cost
    return until_income(world, workspace) if best == NONE else produce(best, product)


@inline
def _is_dead_end(world: World, cell: int) -> bool:
    has_exit = False
    for direction in range(4):
        has_exit |= has_mark(world, cell + world.steps[direction], EMPTY | MOBILE)
    return not has_exit
