"""A3N in fights: scripted playouts in which both players' units in contact follow bandits."""

from bot.scripts.context import timer_of
from bot.search.terms import task_value
from bot.strategy.fight.contact import find_unrestricted
from bot.strategy.fight.workspace import CHECKPOINT_FRAMES, ENEMY_DRAWS, FightSearch
from bot.strategy.script.bandits import DECIDING, OFF, SAMPLING, absorb, update_bandit
from bot.strategy.script.material import lead_of
from bot.strategy.script.playing import play_until, start_from
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace, assess_position
from engine.compiler.jit import entry, inline
from engine.kernels.rng import below, random_seed
from engine.kernels.world import World

REAL_TURN_SEED = 2**50 + 1

_RESOURCES_PER_TASK_VALUE = 50
"""Makes a unit of middling weight in a task's evaluation count for about its price."""
_OUTLOOK_MEMORY = 50


@entry
def open_fight(fight: FightSearch, workspace: ScriptWorkspace, real: World, root: World) -> None:
    """Pick the unrestricted units, and leave in `root` the world that playouts start from."""
    table = workspace.bandits
    table.player, table.now = fight.player, real.time
    table.own_choices = fight.playouts = 0
    start_from(workspace, real, root, REAL_TURN_SEED)
    find_unrestricted(fight, workspace, root)


@entry
def give_orders(fight: FightSearch, workspace: ScriptWorkspace, real: World, world: World) -> None:
    """Leave the player's orders in the context, and the decisions behind them in the pulls."""
    table = workspace.bandits
    start_from(workspace, real, world, REAL_TURN_SEED)
    table.mode = DECIDING if fight.unit_count > 0 else OFF
    table.pull_count = table.own_choices = 0
    take_turn(world, workspace, fight.own_plan, fight.player)
    table.mode = OFF


@entry
def run_playouts(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, playouts: int
) -> None:
    table = workspace.bandits
    table.mode = SAMPLING
    for _ in range(playouts):
        table.pull_count = table.new_bandits[0] = table.new_bandits[1] = 0
        _play_out(fight, workspace, root, world)
        if timer_of(workspace.context).is_expired:
            break  # The playout was cut short.
        surplus = _surplus(fight, _outlook(fight, workspace, world))
        for index in range(table.pull_count):
            pull = table.pulls[index]
            material = _lead_after(fight, _checkpoint_at(root, pull.frame)) - pull.lead
            gain = (1 - fight.objective.share) * material + surplus
            update_bandit(table, pull, gain if pull.player == fight.player else -gain)
    table.mode = OFF


@entry
def merge_bandits(workspace: ScriptWorkspace, other: ScriptWorkspace) -> None:
    """Take over what another thread has learnt about the decisions in the pulls."""
    table = workspace.bandits
    for index in range(table.pull_count):
        number = table.pulls[index].bandit
        absorb(table.bandits[number], other.bandits.bandits[number])


@inline
def _play_out(fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World) -> None:
    enemy = fight.enemies[fight.enemy_draws[below(fight.rng, ENEMY_DRAWS)]].script
    start_from(workspace, root, world, random_seed(fight.rng))
    last = _checkpoint_at(root, root.time + fight.settings.search_frames) + _span(fight)
    for checkpoint in range(1, last + 1):
        frame = (root.time // CHECKPOINT_FRAMES + checkpoint) * CHECKPOINT_FRAMES
        play_until(world, workspace, fight.own_plan, enemy, fight.player, frame)
        fight.leads[checkpoint] = lead_of(world, fight.player)


@inline
def _checkpoint_at(root: World, frame: int) -> int:
    """The nearest. They lie on round frames, so a decision is judged alike from every root."""
    return (frame + CHECKPOINT_FRAMES // 2) // CHECKPOINT_FRAMES - root.time // CHECKPOINT_FRAMES


@inline
def _span(fight: FightSearch) -> int:
    return (fight.settings.playout_frames + CHECKPOINT_FRAMES - 1) // CHECKPOINT_FRAMES


@inline
def _lead_after(fight: FightSearch, checkpoint: int) -> float:
    """The mean over the later half of the frames by which a decision there is judged."""
    first, last, total = checkpoint + (_span(fight) + 1) // 2, checkpoint + _span(fight), 0.0
    for index in range(first, last + 1):
        total += fight.leads[index]
    return total / (last + 1 - first)


@inline
def _outlook(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> float:
    """What the learnt value and a planner's task make of the world."""
    player, objective = fight.player, fight.objective
    outlook = fight.settings.win_worth * abs(player - assess_position(workspace, world))
    if objective.share > 0:
        terms = task_value(world, objective, workspace.context, player)
        outlook += objective.share * _RESOURCES_PER_TASK_VALUE * terms
    return outlook


@inline
def _surplus(fight: FightSearch, outlook: float) -> float:
    """Over this frame's mean, since the bandits also hold playouts from other frames."""
    surplus = outlook - fight.mean_outlook if fight.playouts > 0 else 0.0
    fight.playouts += 1
    fight.mean_outlook += (outlook - fight.mean_outlook) / min(fight.playouts, _OUTLOOK_MEMORY)
    return surplus
