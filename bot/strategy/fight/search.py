"""A3N in fights: scripted playouts in which the units in contact, on both sides, follow bandits."""

from bot.scripts.context import timer_of
from bot.search.terms import task_value
from bot.strategy.fight.contact import find_unrestricted, freeze_bystanders
from bot.strategy.fight.workspace import ENEMY_DRAWS, FightSearch
from bot.strategy.script.bandits import DECIDING, OFF, SAMPLING, absorb, update_bandit
from bot.strategy.script.material import worth
from bot.strategy.script.playing import enter_game, play_until
from bot.strategy.script.trajectory import settle_outcomes, start_log
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.rng import random_seed
from engine.kernels.world import NONE, World, is_over

_REAL_TURN_SEED = 2**50 + 1
_NEVER = 2**60
_RESOURCES_PER_TASK_VALUE = 50
"""Makes a unit of middling weight in a task's evaluation count for about its price."""


@entry
def open_fight(fight: FightSearch, workspace: ScriptWorkspace, real: World, root: World) -> None:
    """Pick the unrestricted units, and leave in `root` the world that playouts start from."""
    table, timer = workspace.bandits, timer_of(workspace.context)
    table.player, table.now = fight.player, real.time
    table.last_frame = real.time + fight.settings.search_frames
    enter_game(workspace, real)
    find_unrestricted(fight, workspace, real)
    if fight.unit_count > 0:
        copy_world(root, real)
        freeze_bystanders(fight, root, timer)
        fight.first_preference = _preference(fight, workspace, root)


@entry
def give_orders(fight: FightSearch, workspace: ScriptWorkspace, real: World) -> None:
    """Leave the player's orders in the context, and the decisions behind them in the log."""
    table = workspace.bandits
    enter_game(workspace, real)
    start_log(workspace.log, real)
    workspace.context.orders.count, workspace.seed = 0, _REAL_TURN_SEED + real.time
    table.mode = DECIDING if fight.unit_count > 0 else OFF
    take_turn(real, workspace, fight.own_plan, fight.player)
    table.mode, workspace.log.is_on = OFF, False


@entry
def run_playouts(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, playouts: int
) -> None:
    """With 0, one that does not explore and changes nothing leaves its line in the log."""
    table, log = workspace.bandits, workspace.log
    table.mode = SAMPLING if playouts > 0 else DECIDING
    for _ in range(max(playouts, 1)):
        workspace.seed = random_seed(fight.rng) if playouts > 0 else _REAL_TURN_SEED + root.time
        _play_out(fight, workspace, root, world, workspace.seed % ENEMY_DRAWS)
        if playouts == 0 or timer_of(workspace.context).is_expired:
            break
        preference = _preference(fight, workspace, world) - fight.first_preference
        for index in range(log.step_count):
            step = log.steps[index]
            if step.bandit != NONE:
                step.outcome += preference if step.owner == fight.player else -preference
                update_bandit(table, step)
    table.mode = OFF


@entry
def merge_bandits(workspace: ScriptWorkspace, other: ScriptWorkspace) -> None:
    """Take over what another thread has learnt about the decisions in the log."""
    for index in range(workspace.log.step_count):
        number = workspace.log.steps[index].bandit
        if number != NONE:
            absorb(workspace.bandits.bandits[number], other.bandits.bandits[number])


@inline
def _play_out(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, draw: int
) -> None:
    copy_world(world, root)
    enter_game(workspace, world)
    start_log(workspace.log, world)
    world.rng.state, workspace.bandits.new_bandits = workspace.seed, 0
    enemy, end = (
        fight.enemy_plans[fight.enemy_draws[draw]],
        root.time + fight.settings.playout_frames,
    )
    play_until(world, workspace, fight.own_plan, enemy, fight.player, end)
    settle_outcomes(workspace.log, world, _NEVER if is_over(world) else end)


@kernel
def _preference(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> float:
    """What a planner's task makes of the world, beyond its material."""
    player, objective = fight.player, fight.objective
    if objective.share == 0:
        return 0.0
    terms = _RESOURCES_PER_TASK_VALUE * task_value(world, objective, workspace.context, player)
    return objective.share * (terms - worth(world, player) + worth(world, 1 - player))
