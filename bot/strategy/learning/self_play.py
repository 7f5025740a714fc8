"""One game of self-play, with what followed each decision in it."""

import numpy as np

from bot.strategy.phases import Follower, PlanRecord, adopt_values, follow_plan
from bot.strategy.position import Position
from bot.strategy.script.material import lead_of
from bot.strategy.script.plan import CHOICES, FIRST_CHOICE, LEARNT_FIELDS, USUAL_CAUTION, VALUES
from bot.strategy.script.playing import forget_summaries, play_until, start_from
from bot.strategy.script.trajectory import draw_by_logits
from bot.strategy.script.workspace import ScriptWorkspace, assess_position
from bot.strategy.simulation import Stall, has_stalled
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array, copy_bytes
from engine.kernels.rng import Rng, below
from engine.kernels.world import NONE, World, is_over

STEP_FRAMES = 25

_MAX_STEPS = 512
_SHORTEST_HOLD, _LONGEST_HOLD = 2, 10
"""In steps. A drawn strategy is held for a while, or long undertakings would never be tried."""
_LONG_MEMORY, _SHORT_MEMORY = 0.95, 0.6
"""The lambdas of generalised advantage estimation for each step: in strategy, and in fights."""
_MATERIAL_IN_STRATEGY, _MATERIAL_IN_FIGHTS = 0.002, 0.01
"""What a resource adds to an advantage, so that decided games still teach."""
_POSITION_BYTES = Position.DTYPE.itemsize


class Contestant(Record):
    """If its script explores, it draws its strategies too, and has no use for a plan."""

    follower: Follower
    plan: PlanRecord
    next_choice: int


class Drawn(Record):
    choices: Array[int] = array(np.int16, LEARNT_FIELDS)
    """Numbers in `CHOICES`. The first is `NONE` if the player drew nothing at this step."""


class Step(Record):
    """Figures are player 0's."""

    position: Position
    drawn: Array[Drawn] = array(Drawn, 2)
    chance: float
    lead: float
    outcome: float
    """The lambda return: what the chance should have been."""
    strategy_advantage: float
    fight_advantage: float


class TrainingGame(Record):
    rng: Rng
    contestants: Array[Contestant] = array(Contestant, 2)
    logits: Array[float] = array(float, max(map(len, VALUES.values())))
    stall: Stall
    work: int
    """The units alive, summed over the steps."""
    step_count: int
    steps: Array[Step] = array(Step, _MAX_STEPS + 1)


@entry
def play_game(game: TrainingGame, workspace: ScriptWorkspace, start: World, world: World) -> float:
    """Return player 0's score. A stall is a draw."""
    start_from(workspace, start, world, workspace.seed)
    game.rng.state = workspace.seed
    game.step_count = game.work = workspace.trajectory.count = 0
    game.stall.last_change = world.time
    first, second = game.contestants[0], game.contestants[1]
    first.next_choice = second.next_choice = 0
    step = _note_step(game, workspace, world)
    while not (is_over(world) or game.step_count == _MAX_STEPS):
        if world.time >= workspace.judge.survey.frame_limit or has_stalled(game.stall, world):
            step.chance = 0.5
            break
        for player in range(2):
            _review_strategy(game, workspace, world, step, player)
        end = world.time + STEP_FRAMES
        play_until(world, workspace, first.follower.script, second.follower.script, 0, end)
        game.step_count += 1
        game.work += world.sides[0].count + world.sides[1].count
        step = _note_step(game, workspace, world)
    _estimate_advantages(game)
    return step.chance


@inline
def _note_step(game: TrainingGame, workspace: ScriptWorkspace, world: World) -> Step:
    step = game.steps[game.step_count]
    step.chance, step.lead = assess_position(workspace, world), lead_of(world, 0)
    copy_bytes(step.position, workspace.judge.survey.position, _POSITION_BYTES)
    return step


@kernel
def _review_strategy(
    game: TrainingGame, workspace: ScriptWorkspace, world: World, step: Step, player: int
) -> None:
    contestant, judge = game.contestants[player], workspace.judge
    step.drawn[player].choices[0] = NONE
    if game.step_count < contestant.next_choice:
        return
    contestant.next_choice = game.step_count + _SHORTEST_HOLD
    if contestant.follower.script.explores:
        contestant.next_choice += below(game.rng, _LONGEST_HOLD - _SHORTEST_HOLD + 1)
        _draw_fields(game, judge.outputs[player].lanes, contestant.follower, step.drawn[player])
    else:
        follow_plan(contestant.follower, contestant.plan, judge, world, player)
    forget_summaries(workspace)


@inline
def _draw_fields(
    game: TrainingGame, logits: Array[float], follower: Follower, drawn: Drawn
) -> None:
    for field in range(LEARNT_FIELDS):
        first, count = FIRST_CHOICE[field], FIRST_CHOICE[field + 1] - FIRST_CHOICE[field]
        for index in range(count):
            game.logits[index] = logits[first + index]
        choice = first + draw_by_logits(game.logits, count, game.rng)
        drawn.choices[field], follower.values.fields[field] = choice, CHOICES[choice]
    follower.values.fields[LEARNT_FIELDS] = USUAL_CAUTION
    adopt_values(follower)


@inline
def _estimate_advantages(game: TrainingGame) -> None:
    surprise = for_strategy = for_fights = 0.0
    for index in range(game.step_count - 1, -1, -1):
        step, after = game.steps[index], game.steps[index + 1]
        change, gain = after.chance - step.chance, after.lead - step.lead
        surprise = change + _LONG_MEMORY * surprise
        for_strategy = change + _MATERIAL_IN_STRATEGY * gain + _LONG_MEMORY * for_strategy
        for_fights = change + _MATERIAL_IN_FIGHTS * gain + _SHORT_MEMORY * for_fights
        step.outcome = step.chance + surprise
        step.strategy_advantage, step.fight_advantage = for_strategy, for_fights
