"""What a fighter means to do: attack, defend, or wait at the rally point out of the way."""

from bot.strategy.script.neighbours import hold, power_near
from bot.strategy.script.plan import Strategy
from bot.strategy.script.roster import next_cell
from bot.strategy.script.targeting import find_intruder, find_pressing, find_target
from bot.strategy.script.walking import any_free_neighbour, head_for, touches_loaded_friend
from bot.strategy.script.workspace import NO_WAY, Intent, ScriptWorkspace, steps, summary_of
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import attack, move, wait
from engine.kernels.tiles import MOBILE, OCCUPIED, has_mark
from engine.kernels.world import NONE, UnitRecord, World, cell_squared_distance, type_of

_RALLY_DEPTH = 2
_SOLDIERS_PER_RANK = 3
_CALM_DISTANCE = 9
_CALM_WAIT = 20
_HOME_GROUND = 6
_SUPPORT_RADIUS = 5
_BATTLE_RADIUS = 6


@kernel
def soldier_intent(
    world: World,
    workspace: ScriptWorkspace,
    strategy: Strategy,
    unit: UnitRecord,
    home: int,
    attacks: bool,
) -> Intent:
    scan = workspace.scan
    if scan.victim != NONE:
        victim = world.units[scan.neighbours[scan.victim].slot]
        return Intent(attack(victim.cell), victim.cell)
    target = _choose_target(world, workspace, strategy, unit, home, attacks)
    if target != NONE and _awaits_support(world, workspace, strategy, unit, home):
        return Intent(hold(scan), NONE)
    if target != NONE:
        return _close_in(world, workspace, unit, world.units[target])
    if home == NONE:
        return _stand_by(workspace)
    return _rally(world, workspace, strategy, unit, home)


@inline
def _choose_target(
    world: World,
    workspace: ScriptWorkspace,
    strategy: Strategy,
    unit: UnitRecord,
    home: int,
    attacks: bool,
) -> int:
    find_target(world, workspace, strategy, unit)
    aim = workspace.aim
    if home == NONE or (attacks and strategy.recall == 0):
        return aim.target
    pressing = NONE if attacks else find_pressing(world, workspace, unit)
    if pressing != NONE:
        return pressing
    farthest = min(aim.cost + strategy.recall, NO_WAY) if attacks else NO_WAY
    intruder = find_intruder(world, workspace, strategy, unit, home, farthest - 1)
    return aim.target if attacks and intruder == NONE else intruder


@inline
def _awaits_support(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord, home: int
) -> bool:
    is_careless = strategy.local_odds == 0 or summary_of(workspace).is_all_in
    radius = _BATTLE_RADIUS + type_of(world, unit).attack_range
    if is_careless or home == NONE or workspace.aim.enemy_distance > radius:
        return False
    if steps(workspace, world, unit.cell, home) <= _HOME_GROUND:
        return False
    needed = strategy.local_odds * power_near(world, workspace, 1 - unit.owner, unit.cell, radius)
    return 100 * power_near(world, workspace, unit.owner, unit.cell, _SUPPORT_RADIUS) < needed


@inline
def _close_in(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, enemy: UnitRecord
) -> Intent:
    goal, range_squared = next_cell(enemy), type_of(world, unit).range_squared
    if cell_squared_distance(world, unit.cell, goal) <= range_squared:
        return Intent(hold(workspace.scan), goal)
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
    return _stand_by(workspace)


@inline
def _stand_by(workspace: ScriptWorkspace) -> Intent:
    is_calm = (
        workspace.aim.enemy_distance > _CALM_DISTANCE and workspace.scan.nearest_threat == NONE
    )
    return Intent(wait(_CALM_WAIT) if is_calm else hold(workspace.scan), NONE)


@inline
def _is_in_the_way(world: World, unit: UnitRecord) -> bool:
    """Next to a building, a pile or a worker with a load."""
    found = touches_loaded_friend(world, unit)
    for direction in range(4):
        cell = unit.cell + world.steps[direction]
        found |= has_mark(world, cell, OCCUPIED) & (not has_mark(world, cell, MOBILE))
    return found
