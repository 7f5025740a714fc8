"""A3N in fights: scripted playouts in which the units in contact, on both sides, follow bandits."""

from bot.scripts.context import timer_of
from bot.search.terms import task_value
from bot.strategy.bandits import DECIDING, OFF, SAMPLING, update_bandit
from bot.strategy.fight.contact import find_unrestricted, freeze_bystanders
from bot.strategy.fight.workspace import CHECKPOINT_FRAMES, ENEMY_DRAWS, FightSearch
from bot.strategy.script.playing import play_until, worth
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.regions import update_regions
from engine.kernels.rng import below, random_seed
from engine.kernels.world import World

REAL_TURN_SEED = 2**50 + 1

_RESOURCES_PER_TASK_VALUE = 50
"""Makes a unit of middling weight in a task's evaluation count for about its price."""


@entry
def open_fight(fight: FightSearch, workspace: ScriptWorkspace, real: World, root: World) -> None:
    """Pick the unrestricted units, and leave in `root` the world that playouts start from."""
    table, timer = workspace.bandits, timer_of(workspace.context)
    table.player, table.now = fight.player, real.time
    table.last_frame = real.time + fight.settings.search_frames
    find_unrestricted(fight, real, table, timer)
    if fight.unit_count > 0:
        copy_world(root, real)
        freeze_bystanders(fight, root, timer)


@entry
def give_orders(fight: FightSearch, workspace: ScriptWorkspace, real: World) -> None:
    """Leave the player's orders in the context, and the bandits that chose them in the table."""
    table = workspace.bandits
    update_regions(workspace.regions, real)
    workspace.context.orders.count = table.pull_count = 0
    workspace.seed = REAL_TURN_SEED
    table.mode = DECIDING if fight.unit_count > 0 else OFF
    take_turn(real, workspace, fight.own_plan, fight.player)
    table.mode = OFF


@entry
def run_playouts(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, playouts: int
) -> None:
    table = workspace.bandits
    table.mode = SAMPLING
    for _ in range(playouts):
        copy_world(world, root)
        _play_out(fight, workspace, world)
        if timer_of(workspace.context).is_expired:
            break
        _back_up(fight, workspace)
    table.mode = OFF


@kernel
def _play_out(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> None:
    """Note the lead at each checkpoint, until the last decision has had its time to tell."""
    table, settings = workspace.bandits, fight.settings
    enemy = fight.enemy_plans[fight.enemy_draws[below(fight.rng, ENEMY_DRAWS)]]
    update_regions(workspace.regions, world)
    workspace.seed = world.rng.state = random_seed(fight.rng)
    table.pull_count = table.new_bandits = 0
    frame, checkpoint, end = table.now, 0, table.last_frame
    while frame <= end:
        play_until(world, workspace, fight.own_plan, enemy, fight.player, frame)
        fight.leads[checkpoint] = _lead(fight, workspace, world)
        frame, checkpoint = frame + CHECKPOINT_FRAMES, checkpoint + 1
        if table.pull_count > 0:
            end = max(end, table.pulls[table.pull_count - 1].frame + settings.playout_frames)


@inline
def _back_up(fight: FightSearch, workspace: ScriptWorkspace) -> None:
    """A decision is credited only with what changed after it: the mean of the later half."""
    table, span = workspace.bandits, fight.settings.playout_frames // CHECKPOINT_FRAMES
    for index in range(table.pull_count):
        pull = table.pulls[index]
        before, total = (pull.frame - table.now) // CHECKPOINT_FRAMES, 0.0
        for checkpoint in range(before + span // 2, before + span + 1):
            total += fight.leads[checkpoint]
        gain = total / (span + 1 - span // 2) - fight.leads[before]
        update_bandit(table, pull, gain if pull.player == fight.player else -gain)


@inline
def _lead(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> float:
    player, objective = fight.player, fight.objective
    material = worth(world, player) - worth(world, 1 - player)
    if objective.share == 0:
        return material
    terms = task_value(world, objective, workspace.context, player)
    return material + objective.share * (_RESOURCES_PER_TASK_VALUE * terms - material)
