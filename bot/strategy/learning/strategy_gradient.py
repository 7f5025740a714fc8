"""The gradient of the strategy network: policy gradient, and least squares on the outcome."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.strategy.judge import RATING, layers_of
from bot.strategy.script.plan import CHOICE_COUNT, FIRST_CHOICE
from engine.compiler.vectors import Vector
from engine.kernels.world import NONE

_VALUE_WEIGHT = 3.0
_WIDTHS = np.diff(FIRST_CHOICE)
_EVEN = np.repeat(1 / _WIDTHS, _WIDTHS).astype(np.float32)


def inputs_of(positions: NDArray[Any]) -> Vector:
    """For each position, a row for each player."""
    sides, game = positions["sides"]["features"], positions["game"]
    return np.concatenate([sides, sides[:, ::-1], np.stack([game, game], axis=1)], axis=2)


def strategy_gradient(weights: Vector, steps: NDArray[Any], barrier: float) -> Vector:
    """Of the mean loss over an array of `Step`."""
    layers, inputs = layers_of(weights), inputs_of(steps["position"])
    activations = [inputs.reshape(2 * len(steps), -1)]
    for layer in layers[:-1]:
        activations.append(np.maximum(activations[-1] @ layer, 0))
    outputs = activations[-1] @ layers[-1]
    errors = np.zeros_like(outputs)
    errors[:, RATING] = _VALUE_WEIGHT * _rating_errors(outputs[:, RATING], steps["outcome"])
    drawn = steps["drawn"]["choices"].reshape(len(outputs), -1)
    drew, advantages = drawn[:, 0] != NONE, _for_both(steps["strategy_advantage"])
    errors[drew, :CHOICE_COUNT] = _policy_errors(
        outputs[drew, :CHOICE_COUNT], drawn[drew], advantages[drew], barrier
    )
    gradients = []
    for layer, below in zip(layers[::-1], activations[::-1], strict=True):
        gradients.append((below.T @ errors).ravel())
        if layer is not layers[0]:
            errors = errors @ layer.T * (below > 0)
    return np.asarray(np.concatenate(gradients[::-1]) / len(steps))


def _rating_errors(ratings: Vector, outcomes: NDArray[Any]) -> Vector:
    leads = ratings[::2] - ratings[1::2]
    root = np.sqrt(1 + leads * leads)
    # Over the root once and not three times, so that sure but wrong values are still mended.
    return _for_both((0.5 + 0.5 * leads / root - outcomes) / root)


def _policy_errors(
    logits: Vector, drawn: NDArray[Any], advantages: Vector, barrier: float
) -> Vector:
    """The pull towards even odds is a log barrier. A bonus for entropy lets choices die out."""
    odds = np.exp(logits - _over_fields(np.maximum, logits))
    chances = odds / _over_fields(np.add, odds)
    surplus = chances.copy()
    surplus[np.arange(len(drawn))[:, None], drawn] -= 1
    return np.asarray(advantages[:, None] * surplus + np.float32(barrier) * (chances - _EVEN))


def _over_fields(operation: np.ufunc, values: Vector) -> Vector:
    """Reduce each field's values, and give each of them the result."""
    return np.repeat(operation.reduceat(values, FIRST_CHOICE[:-1], axis=1), _WIDTHS, axis=1)


def _for_both(figures: NDArray[Any]) -> Vector:
    """Each of player 0's, followed by its negative."""
    return np.stack([figures, -figures], axis=1).ravel().astype(np.float32)
