"""Self-play, and the policy's gradient from it, by advantage actor-critic."""

import math

import numpy as np

from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.playing import enter_game, play_until
from bot.strategy.script.policy import (
    ARM_COUNT,
    OWN_INPUTS,
    VALUE,
    Activations,
    AnyRow,
    Lanes,
    Observation,
    OutputRow,
    Policy,
    embed,
    evaluate,
)
from bot.strategy.script.trajectory import Step, advantage, settle_outcomes, start_log
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.compiler.records import Array, Record, array
from engine.compiler.vectors import Vector, bits_of, load, lowest_bit, only_where, store, total
from engine.kernels.copying import copy_world
from engine.kernels.world import NONE, World, is_over

_SLICE_FRAMES = 50
_STALL_FRAMES = 150
_LAST_FRAME = 2000
_MOST_STEPS = 1000
_ROUT_SHARE, _ROUT_POWER = 0.6, 3.0
"""A game is stopped once one side leads by this share of all power, and this much more."""
_VALUE_WEIGHT = 0.25
_LARGEST_ERROR = 4.0
"""So that a few decisions that turn a whole game do not drown the rest."""


class Learner(Record):
    gradient: Policy
    errors: Activations
    """The loss's derivatives by each layer's sums."""
    entropy_weight: float
    learns: Array[bool] = array(np.uint8, 2)
    plans: Array[ScriptPlan] = array(ScriptPlan, 2)

    # Sums over the samples.
    samples: int
    entropy: float
    squared_error: float


@entry
def learn_from_game(
    learner: Learner, workspace: ScriptWorkspace, start: World, world: World
) -> None:
    """Play the plans against each other, and add to the gradient of the first policy."""
    log = workspace.log
    copy_world(world, start)
    enter_game(workspace, world)
    world.rng.state = workspace.seed
    start_log(log, world)
    while not _has_gone_far_enough(workspace, world):
        frame = world.time + _SLICE_FRAMES
        play_until(world, workspace, learner.plans[0], learner.plans[1], 0, frame)
    end = world.time + _STALL_FRAMES * is_over(world)
    settle_outcomes(log, world, end)
    for index in range(log.step_count):
        step = log.steps[index]
        if learner.learns[step.owner] and step.due < end:
            _learn_from_step(learner, workspace.policies[0], step, workspace.activations)


@inline
def _has_gone_far_enough(workspace: ScriptWorkspace, world: World) -> bool:
    log = workspace.log
    last_event = log.events[log.event_count - 1].frame if log.event_count > 0 else 0
    has_stalled = world.time - last_event > _STALL_FRAMES and log.step_count > 0
    is_long = world.time >= _LAST_FRAME or log.step_count >= _MOST_STEPS
    own, enemy = workspace.summaries[0].power, workspace.summaries[1].power
    is_rout = world.time > 0 and abs(own - enemy) > _ROUT_SHARE * (own + enemy) + _ROUT_POWER
    return is_over(world) or has_stalled or is_long or is_rout


@kernel
def _learn_from_step(
    learner: Learner, policy: Policy, step: Step, activations: Activations
) -> None:
    gradient, errors = learner.gradient, learner.errors
    evaluate(policy, step.seen, activations)
    _set_output_errors(learner, step, activations.outputs)
    _pass_back(activations.second, policy.outputs, gradient.outputs, errors.outputs, errors.second)
    _add(gradient.output_bias, load(errors.outputs.lanes))
    _pass_back(activations.first, policy.hidden, gradient.hidden, errors.second, errors.first)
    _add(gradient.hidden_bias, load(errors.second.lanes))
    _pass_back_to_inputs(policy, gradient, step.seen, load(errors.first.lanes))


@inline
def _set_output_errors(learner: Learner, step: Step, outputs: OutputRow) -> None:
    """Of the policy gradient, a bonus for entropy, and the value's squared error."""
    errors, logits, orders = learner.errors.outputs.lanes, outputs.lanes, step.seen.orders
    chosen, scale, mean_logit = float(logits[step.arm]), 0.0, 0.0
    for arm in range(ARM_COUNT):
        errors[arm] = 0.0 if orders[arm] == NONE else math.exp(min(logits[arm] - chosen, 60.0))
        scale += errors[arm]
        mean_logit += errors[arm] * logits[arm]
    mean_logit /= scale
    gain = _clipped(advantage(step))
    for arm in range(ARM_COUNT):
        pull = gain + learner.entropy_weight * (logits[arm] - mean_logit)
        errors[arm] = errors[arm] / scale * pull - gain * (arm == step.arm)
    errors[VALUE] = _VALUE_WEIGHT * _clipped(step.estimate - step.outcome)
    learner.samples += 1
    learner.entropy += math.log(scale) + chosen - mean_logit
    learner.squared_error += (step.estimate - step.outcome) ** 2


@inline
def _clipped(error: float) -> float:
    return max(min(error, _LARGEST_ERROR), -_LARGEST_ERROR)


@inline
def _pass_back(
    inputs: Lanes,
    weights: Array[AnyRow],
    gradient: Array[AnyRow],
    errors: AnyRow,
    input_errors: Lanes,
) -> None:
    """Through one dense layer, and the rectifier before it."""
    error, active = load(errors.lanes), bits_of(load(inputs.lanes) > np.float32(0))
    store(input_errors.lanes, load(inputs.lanes) * np.float32(0))
    while active != 0:
        lane = lowest_bit(active)
        active ^= 1 << lane
        input_errors.lanes[lane] = total(load(weights[lane].lanes) * error)
        _add(gradient[lane], error * inputs.lanes[lane])


@inline
def _pass_back_to_inputs(
    policy: Policy, gradient: Policy, seen: Observation, error: Vector
) -> None:
    for index in range(OWN_INPUTS):
        _add(gradient.inputs[seen.own[index]], error)
    for index in range(seen.neighbour_count):
        neighbour = seen.neighbours[index]
        share = only_where(embed(policy, neighbour) > np.float32(0), error)
        for row in (neighbour.place, neighbour.doing, neighbour.roles, neighbour.hits):
            _add(gradient.inputs[row], share)


@inline
def _add(row: Lanes, change: Vector) -> None:
    store(row.lanes, load(row.lanes) + change)
