"""The strategy network: from a position, a player's chance to win and the strategy that suits it.

It is run once for each player. The difference of their ratings gives the chance, with a draw
counting half, so the two players' chances always add up to 1.
"""

import math

import numpy as np

from bot.scripts.roles import assign_roles
from bot.strategy.position import GAME_FEATURES, SIDE_FEATURES, Survey, describe_position
from bot.strategy.script.material import power_of
from bot.strategy.script.plan import CHOICE_COUNT
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.compiler.vectors import Vector, multiply
from engine.kernels.distances import Distances
from engine.kernels.regions import Regions
from engine.kernels.world import World, is_over
from engine.outcome import usual_frame_limit
from engine.state import State

INPUTS, _FIRST, _SECOND, OUTPUTS = 2 * SIDE_FEATURES + GAME_FEATURES, 128, 64, 128
LAYERS = ((INPUTS, _FIRST), (_FIRST, _SECOND), (_SECOND, OUTPUTS))
NETWORK_SIZE = sum(rows * columns for rows, columns in LAYERS)
RATING = OUTPUTS - 1
"""The outputs begin with a logit for each value of each field of a strategy."""

assert CHOICE_COUNT <= RATING


class Outputs(Record):
    lanes: Array[float] = array(np.float32, OUTPUTS)


class Judge(Record):
    first_weights: Array[float] = array(np.float32, INPUTS * _FIRST)
    second_weights: Array[float] = array(np.float32, _FIRST * _SECOND)
    output_weights: Array[float] = array(np.float32, _SECOND * OUTPUTS)
    first: Array[float] = array(np.float32, _FIRST)
    second: Array[float] = array(np.float32, _SECOND)
    outputs: Array[Outputs] = array(Outputs, 2)
    inputs: Array[float] = array(np.float32, INPUTS)
    survey: Survey


def set_up_judge(judge: Judge, state: State, weights: Vector) -> None:
    """Servers never tell the frame limit, so it is guessed."""
    load_weights(judge, weights)
    survey, types = judge.survey, state.table.types
    survey.frame_limit = usual_frame_limit(state.width)
    assign_roles(survey.roles, state.table)
    as_numpy(survey.power_of_type)[: len(types)] = list(map(power_of, types))


def load_weights(judge: Judge, weights: Vector) -> None:
    targets = judge.first_weights, judge.second_weights, judge.output_weights
    for target, layer in zip(targets, layers_of(weights), strict=True):
        as_numpy(target)[:] = layer.ravel()


def layers_of(weights: Vector) -> list[Vector]:
    """Views, each a matrix."""
    ends = np.cumsum([rows * columns for rows, columns in LAYERS[:-1]])
    return [
        part.reshape(shape) for part, shape in zip(np.split(weights, ends), LAYERS, strict=True)
    ]


@kernel
def assess(judge: Judge, world: World, distances: Distances, regions: Regions) -> float:
    """Player 0's chance to win. Unless the game is over, this also fills `judge.outputs`."""
    if is_over(world):
        return 0.5 + 0.5 * (int(world.sides[0].count > 0) - (world.sides[1].count > 0))
    describe_position(judge.survey, world, distances, regions)
    for player in range(2):
        _run_network(judge, player)
    lead = float(judge.outputs[0].lanes[RATING]) - float(judge.outputs[1].lanes[RATING])
    # A sigmoid without `exp`, whose last bits differ between machines.
    return 0.5 + 0.5 * lead / math.sqrt(1 + lead * lead)


@kernel
def _run_network(judge: Judge, player: int) -> None:
    position, inputs = judge.survey.position, judge.inputs
    for index in range(SIDE_FEATURES):
        inputs[index] = position.sides[player].features[index]
        inputs[SIDE_FEATURES + index] = position.sides[1 - player].features[index]
    for index in range(GAME_FEATURES):
        inputs[2 * SIDE_FEATURES + index] = position.game[index]
    multiply(judge.first, inputs, judge.first_weights)
    _rectify(judge.first, _FIRST)
    multiply(judge.second, judge.first, judge.second_weights)
    _rectify(judge.second, _SECOND)
    multiply(judge.outputs[player].lanes, judge.second, judge.output_weights)


@inline
def _rectify(sums: Array[float], count: int) -> None:
    for index in range(count):
        sums[index] = max(float(sums[index]), 0.0)
