"""The line that the search expects, for replays: a playout that does not explore."""

from bot.scripts.context import timer_of
from bot.strategy.fight.search import REAL_TURN_SEED
from bot.strategy.fight.workspace import FightSearch
from bot.strategy.script.bandits import DECIDING, OFF
from bot.strategy.script.playing import issue_orders, start_from
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline
from engine.compiler.records import Array, Record, array
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.packing import action_of
from engine.kernels.world import WAIT, World

_FRAMES = 25
_MAX_STEPS = 64


class LineStep(Record):
    frame: int
    slot: int
    x: int
    y: int
    order: int


class Line(Record):
    count: int
    steps: Array[LineStep] = array(LineStep, _MAX_STEPS)


@entry
def play_line(
    line: Line, fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World
) -> None:
    """Both players' orders from the enemy's reply on. Waits and new units are left out."""
    line.count, end, table = 0, root.time + _FRAMES, workspace.bandits
    enemy, real_pulls = fight.enemies[fight.enemy_draws[0]].script, table.pull_count
    start_from(workspace, root, world, REAL_TURN_SEED)
    table.mode = DECIDING
    while is_running(world, end) and not timer_of(workspace.context).is_expired:
        take_turn(world, workspace, fight.own_plan, fight.player)
        take_turn(world, workspace, enemy, 1 - fight.player)
        _note_orders(line, fight, workspace, root, world)
        issue_orders(world, workspace)
        advance_to_decision(world, end)
    table.mode, table.pull_count = OFF, real_pulls


@inline
def _note_orders(
    line: Line, fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World
) -> None:
    orders = workspace.context.orders
    for index in range(orders.count):
        given = orders.given[index]
        unit = world.units[given.slot]
        is_old = given.slot < root.slots_used and root.units[given.slot].serial == unit.serial
        is_played = world.time == root.time and unit.owner == fight.player
        if is_old and not is_played and action_of(given.order) != WAIT and line.count < _MAX_STEPS:
            step = line.steps[line.count]
            step.frame, step.slot, step.order = world.time, given.slot, given.order
            step.x, step.y = unit.x, unit.y
            line.count += 1
