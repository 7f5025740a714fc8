"""One scripted playout, with some units' first orders overruled."""

from bot.search.terms import task_value
from bot.strategy.fight.workspace import FightSearch
from bot.strategy.script.material import worth
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.playing import enter_game, forget_summaries, issue_orders, play_until
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace, assess_position
from engine.compiler.jit import inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.legality import fits
from engine.kernels.starting import start
from engine.kernels.world import NONE, World

_CHECKPOINTS = 2
_RESOURCES_PER_TASK_VALUE = 50
"""Makes a unit of middling weight in a task's evaluation count for about its price."""
_FIRST_TURN_SEED = 2**50 + 1


@kernel
def play_trial(fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World) -> float:
    """The player's lead in resources, averaged over the playout's checkpoints."""
    player, own = fight.player, fight.own_plan
    enemy = start_trial(fight, workspace, root, world, fight.trial)
    issue_orders(world, workspace)
    lead = 0.0
    for checkpoint in range(1, _CHECKPOINTS + 1):
        frame = root.time + fight.settings.playout_frames * checkpoint // _CHECKPOINTS
        play_until(world, workspace, own, enemy, player, frame)
        lead += _lead(fight, workspace, world)
    lead /= _CHECKPOINTS
    if fight.settings.win_worth > 0:
        lead += fight.settings.win_worth * (abs(player - assess_position(workspace, world)) - 0.5)
    return lead


@inline
def start_trial(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, trial: int
) -> ScriptPlan:
    """Leave both players' first orders in the context, and return the enemy's plan."""
    enemy = fight.enemies[fight.enemy_of_trial[trial]].script
    copy_world(world, root)
    enter_game(workspace, world)
    workspace.context.orders.count = 0
    workspace.seed = world.rng.state = fight.seeds[trial]
    take_turn(world, workspace, enemy, 1 - fight.player)
    take_own_turn(fight, workspace, world)
    return enemy


@inline
def _lead(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> float:
    player, objective = fight.player, fight.objective
    material = worth(world, player) - worth(world, 1 - player)
    if objective.share == 0:
        return material
    terms = task_value(world, objective, workspace.context, player)
    return material + objective.share * (_RESOURCES_PER_TASK_VALUE * terms - material)


@inline
def take_own_turn(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> None:
    """Start the chosen orders, and let the plan give the rest round them, the same every time."""
    for index in range(fight.unit_count):
        candidate = fight.units[index]
        if candidate.chosen != NONE and fits(world, world.units[candidate.slot], candidate.chosen):
            start(world, world.units[candidate.slot], candidate.chosen)
            forget_summaries(workspace)
    seed, workspace.seed = workspace.seed, _FIRST_TURN_SEED
    take_turn(world, workspace, fight.own_plan, fight.player)
    workspace.seed = seed
