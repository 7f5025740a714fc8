"""For training: drawing a fighter's order from the policy, and the record of such draws."""

import math

from bot.strategy.script.network import MAX_CANDIDATES, FightChoice
from engine.compiler.jit import kernel
from engine.compiler.records import Array, Record, array, copy_bytes
from engine.kernels.rng import Rng, uniform

TEMPERATURE = 0.04
"""An order's logit is its value over this."""

_MAX_DRAWS = 8192
_SURE = 0.99
"""A choice as sure as this has too small a gradient to be worth its time."""
_CHOICE_BYTES = FightChoice.DTYPE.itemsize


class Draw(Record):
    frame: int
    player: int
    drawn: int
    chances: Array[float] = array(float, MAX_CANDIDATES)
    choice: FightChoice


class Trajectory(Record):
    count: int
    draws: Array[Draw] = array(Draw, _MAX_DRAWS)


@kernel
def explore(trajectory: Trajectory, choice: FightChoice, frame: int, player: int, rng: Rng) -> int:
    """Once the trajectory is full, further draws are not noted."""
    draw, count = trajectory.draws[trajectory.count], choice.candidate_count
    for index in range(count):
        draw.chances[index] = choice.candidates[index].value / TEMPERATURE
    draw.frame, draw.player = frame, player
    draw.drawn = draw_by_logits(draw.chances, count, rng)
    likeliest = 0.0
    for index in range(count):
        likeliest = max(likeliest, draw.chances[index])
    if likeliest < _SURE and trajectory.count < _MAX_DRAWS - 1:
        copy_bytes(draw.choice, choice, _CHOICE_BYTES)
        trajectory.count += 1
    return choice.candidates[draw.drawn].order


@kernel
def draw_by_logits(logits: Array[float], count: int, rng: Rng) -> int:
    """Turn the first logits into probabilities, in place, and draw an index by them."""
    highest, scale = logits[0], 0.0
    for index in range(1, count):
        highest = max(highest, logits[index])
    for index in range(count):
        logits[index] = math.exp(logits[index] - highest)
        scale += logits[index]
    left, drawn = uniform(rng), 0
    for index in range(count):
        logits[index] /= scale
        left -= logits[index]
        drawn += left > 0
    return min(drawn, count - 1)
