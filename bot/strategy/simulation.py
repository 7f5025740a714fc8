"""Whole games between plans, played in slices so that they can be spread over frames."""

from bot.scripts.context import timer_of
from bot.strategy.phases import Follower, PlanRecord, follow_plan
from bot.strategy.script.material import worth
from bot.strategy.script.plan import MAX_PLANS
from bot.strategy.script.playing import enter_game, forget_summaries, play_until, start_from
from bot.strategy.script.turn import take_turn
from bot.strategy.script.workspace import ScriptWorkspace, assess_position
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.world import World, is_over

MAX_GAMES = 4096
SLICE_FRAMES = 50
"""The players choose their strategies anew for each slice."""

_STALL_FRAMES = 400
"""A game ends when nothing is gained or lost for this long, plus the time to cross the map."""
_FRAMES_PER_STEP = 10
_DECISIVE_LEAD = 0.65
_DECISIVE_GAIN = 0.3
"""A lead decides a game only if it is also this much above the lead at the start."""
_HASTE = 0.15
_HASTE_FRAMES = 1000
_OPEN_CHANCE_WORTH = 0.9
_OPEN_LEAD_WORTH = 0.05
"""An open game counts for less than a win, and material still counts where a win is sure."""
_DRAWN_LEAD_WORTH = 0.15


class SimulatedGame(Record):
    own_plan: int
    enemy_plan: int
    seat: int
    seed: int
    value: float
    """From 0 for a quick loss to 1 for a quick win."""


class Stall(Record):
    last_change: int
    last_worths: float


class Simulation(Record):
    horizon: int
    """Games are judged after this many frames at most."""
    game_count: int
    finished: int
    is_under_way: bool
    next_review: int
    """The frame on which the slice ends. In a crowd, one slice can take several calls."""
    first_lead: float
    stall: Stall
    games: Array[SimulatedGame] = array(SimulatedGame, MAX_GAMES)
    own: Follower
    enemy: Follower
    plans: Array[PlanRecord] = array(PlanRecord, MAX_PLANS)
    present: Array[Follower] = array(Follower, MAX_PLANS)
    """What each plan comes to in the real state; see `apply_plans`."""


@entry
def simulate(
    simulation: Simulation, workspace: ScriptWorkspace, root: World, world: World, slices: int
) -> int:
    """Go on with the games for that many slices. Return those left when all are finished."""
    enter_game(workspace, world)
    for done in range(slices):
        if simulation.finished == simulation.game_count:
            return slices - done
        game = simulation.games[simulation.finished]
        if not simulation.is_under_way:
            _start_game(simulation, workspace, root, world, game)
        workspace.seed = game.seed
        forget_summaries(workspace)  # The strategies may have changed.
        own, enemy = simulation.own.script, simulation.enemy.script
        play_until(world, workspace, own, enemy, game.seat, simulation.next_review)
        if timer_of(workspace.context).is_expired:
            break
        chance = _review(simulation, workspace, world, game)
        if _judge(simulation, workspace, root, world, game, chance):
            simulation.finished, simulation.is_under_way = simulation.finished + 1, False
    return 0


@inline
def _start_game(
    simulation: Simulation,
    workspace: ScriptWorkspace,
    root: World,
    world: World,
    game: SimulatedGame,
) -> None:
    start_from(workspace, root, world, game.seed)
    simulation.is_under_way, simulation.stall.last_change = True, world.time
    simulation.first_lead = _lead(worth(world, game.seat), worth(world, 1 - game.seat))
    simulation.own.phase = simulation.enemy.phase = 0
    _review(simulation, workspace, world, game)


@kernel
def _review(
    simulation: Simulation, workspace: ScriptWorkspace, world: World, game: SimulatedGame
) -> float:
    """Let both players follow their plans, and return our chance to win."""
    simulation.next_review = world.time + SLICE_FRAMES
    chance, judge, plans = assess_position(workspace, world), workspace.judge, simulation.plans
    follow_plan(simulation.own, plans[game.own_plan], judge, world, game.seat)
    follow_plan(simulation.enemy, plans[game.enemy_plan], judge, world, 1 - game.seat)
    return abs(game.seat - chance)


@inline
def _judge(
    simulation: Simulation,
    workspace: ScriptWorkspace,
    root: World,
    world: World,
    game: SimulatedGame,
    chance: float,
) -> bool:
    """Give the game its value if the game has gone far enough."""
    own, enemy = worth(world, game.seat), worth(world, 1 - game.seat)
    lead, elapsed = _lead(own, enemy), world.time - root.time
    gain = lead - simulation.first_lead
    is_decided = abs(lead) > _DECISIVE_LEAD and abs(gain) > _DECISIVE_GAIN and gain * lead > 0
    is_out_of_time = root.time < workspace.judge.survey.frame_limit <= world.time
    delay = _HASTE * elapsed / (elapsed + _HASTE_FRAMES)
    if (is_over(world) or is_decided) and lead != 0:
        game.value = 1 - delay if lead > 0 else delay
    elif is_over(world) or is_out_of_time or has_stalled(simulation.stall, world):
        game.value = 0.5 + _DRAWN_LEAD_WORTH * lead
    elif elapsed >= simulation.horizon:
        edge = _OPEN_CHANCE_WORTH * (chance - 0.5) + _OPEN_LEAD_WORTH * lead
        game.value = 0.5 + (1 - 2 * delay) * edge
    else:
        return False
    return True


@inline
def has_stalled(stall: Stall, world: World) -> bool:
    worths = worth(world, 0) + worth(world, 1)
    if worths != stall.last_worths:
        stall.last_worths, stall.last_change = worths, world.time
    patience = _STALL_FRAMES + _FRAMES_PER_STEP * (world.width + world.height)
    return world.time - stall.last_change > patience


@inline
def _lead(own: float, enemy: float) -> float:
    return (own - enemy) / (abs(own) + abs(enemy) + 1e-9)


@entry
def apply_plans(
    simulation: Simulation,
    workspace: ScriptWorkspace,
    world: World,
    player: int,
    first: int,
    count: int,
) -> None:
    """Fill `simulation.present` for these plans, as if the player began each of them now."""
    enter_game(workspace, world)
    assess_position(workspace, world)
    for number in range(first, first + count):
        follower, plan = simulation.present[number], simulation.plans[number]
        follower.phase = 0
        follow_plan(follower, plan, workspace.judge, world, player)


@entry
def predict(
    simulation: Simulation, workspace: ScriptWorkspace, world: World, player: int, table: Array[int]
) -> bool:
    """Fill the table with a row for each of the first plans: an order for each idle unit.

    False if the time ran out.
    """
    orders, idle = workspace.context.orders, world.sides[player].idle
    for plan in range(len(table) // idle):
        enter_game(workspace, world)
        orders.count = 0
        take_turn(world, workspace, simulation.present[plan].script, player)
        if timer_of(workspace.context).is_expired:
            return False
        for index in range(idle):
            table[plan * idle + index] = orders.given[index].order
    return True
