"""What a fighter means to do: attack, raid, defend, or wait at the rally point out of the way."""

from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import hold
from bot.strategy.script.neighbours import power_near
from bot.strategy.script.plan import AT_ONCE, WITH_ARMY, WORKERS_FIRST, Strategy
from bot.strategy.script.roster import next_cell
from bot.strategy.script.summary import front_attacks
from bot.strategy.script.targeting import RAZING, find_intruder, find_target
from bot.strategy.script.walking import any_free_neighbour, head_for, touches_loaded_friend
from bot.strategy.script.workspace import NO_WAY, ScriptWorkspace, steps, summary_of
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import attack, move, wait
from engine.kernels.tiles import MOBILE, OCCUPIED, has_mark
from engine.kernels.world import NONE, UnitRecord, World, cell_squared_distance, type_of

_RALLY_DEPTH = 2
_SOLDIERS_PER_RANK = 3
_CALM_DISTANCE = 9
_CALM_WAIT = 20
_HOME_GROUND = 10
_SUPPORT_RADIUS = 5


@kernel
def soldier_intent(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> Intent:
    scan = workspace.scan
    if scan.victim != NONE:
        victim = world.units[scan.victim]
        return Intent(attack(victim.cell), victim.cell)
    target = _choose_target(world, workspace, strategy, unit, home)
    if target != NONE and _awaits_support(world, workspace, strategy, unit, home):
        if strategy.falls_back:
            return head_for(world, workspace, unit, home, 1)
        return Intent(hold(world, scan), NONE)
    if target != NONE:
        return _close_in(world, workspace, unit, world.units[target])
    if home == NONE:
        return _stand_by(world, workspace)
    return _rally(world, workspace, strategy, unit, home)


@inline
def _choose_target(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> int:
    aim = workspace.aim
    if _is_raider(world, workspace, strategy, unit):
        find_target(world, workspace, WORKERS_FIRST, unit)
        return aim.target
    # About half of a crushing army razes, or one fleeing worker could keep all of it busy.
    razes = summary_of(workspace).is_crushing and unit.serial % 2 == 1
    find_target(world, workspace, RAZING if razes else strategy.targeting, unit)
    attacks = _attacks(world, workspace, strategy, unit)
    if home == NONE or (attacks and strategy.recall == 0):
        return aim.target
    if not attacks and workspace.scan.pressing != NONE:
        return workspace.scan.pressing
    farthest = min(aim.cost + strategy.recall, NO_WAY) if attacks else NO_WAY
    intruder = find_intruder(world, workspace, strategy, unit, home, farthest - 1)
    return aim.target if attacks and intruder == NONE else intruder


@inline
def _is_raider(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> bool:
    is_senior = summary_of(workspace).seniority[unit.slot] < strategy.raiders
    return is_senior and not type_of(world, unit).can_harvest


@inline
def _attacks(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord
) -> bool:
    summary = summary_of(workspace)
    if type_of(world, unit).can_harvest:
        if strategy.militia_stance != WITH_ARMY:
            return summary.is_all_in or strategy.militia_stance == AT_ONCE
    elif summary.seniority[unit.slot] >= summary.soldiers - strategy.guards:
        return summary.is_all_in
    return front_attacks(workspace, strategy, unit)


@inline
def _awaits_support(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> bool:
    needed = strategy.local_odds * workspace.scan.enemy_power / 100
    if needed == 0 or home == NONE or summary_of(workspace).is_all_in:
        return False
    is_abroad = steps(workspace, world, unit.cell, home) > _HOME_GROUND
    return (
        is_abroad and power_near(world, workspace, unit.owner, unit.cell, _SUPPORT_RADIUS) < needed
    )


@inline
def _close_in(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord
) -> Intent:
    goal, range_squared = next_cell(enemy), type_of(world, unit).range_squared
    if cell_squared_distance(world, unit.cell, goal) <= range_squared:
        return Intent(hold(world, workspace.scan), goal)
    return head_for(world, workspace, unit, goal, range_squared)


@inline
def _rally(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> Intent:
    """Wait in a band on the enemy's side of the base."""
    aim, from_home = workspace.aim, steps(workspace, world, unit.cell, home)
    depth = _RALLY_DEPTH + summary_of(workspace).soldiers // _SOLDIERS_PER_RANK
    if strategy.rally_distance + depth < from_home < NO_WAY:
        return head_for(world, workspace, unit, home, 1)
    can_advance = aim.target != NONE or _CALM_DISTANCE < aim.enemy_distance < NO_WAY
    if from_home < strategy.rally_distance and can_advance and aim.enemy_distance > from_home:
        return head_for(world, workspace, unit, aim.enemy_cell, 1)
    if _is_in_the_way(world, unit) and type_of(world, unit).can_move:
        step = any_free_neighbour(world, workspace, unit)
        if step != NONE:
            return Intent(move(step), NONE)
    return _stand_by(world, workspace)


@inline
def _stand_by(world: World, workspace: ScriptWorkspace) -> Intent:
    is_calm = workspace.aim.enemy_distance > _CALM_DISTANCE and workspace.scan.threat_count == 0
    return Intent(wait(_CALM_WAIT) if is_calm else hold(world, workspace.scan), NONE)


@inline
def _is_in_the_way(world: World, unit: UnitRecord) -> bool:
    """Next to a building, a pile or a worker with a load."""
    found = touches_loaded_friend(world, unit)
    for direction in range(4):
        cell = unit.cell + world.steps[direction]
        found |= has_mark(world, cell, OCCUPIED) & (not has_mark(world, cell, MOBILE))
    return found
