"""AdamW, the optimiser of all the networks."""

from typing import NamedTuple

import numpy as np

from engine.compiler.vectors import Vector

_MOMENTUM = 0.9
_SCALE_MEMORY = 0.995
_FIRST_SCALE = 1e-4
_LEAST_SCALE = 1e-5


class Progress(NamedTuple):
    """The weights, and Adam's running mean of the gradient and of its square."""

    weights: Vector
    direction: Vector
    scale: Vector


def first_progress(weights: Vector) -> Progress:
    return Progress(weights, np.zeros_like(weights), np.full_like(weights, _FIRST_SCALE))


def descend(progress: Progress, gradient: Vector, rate: float, decay: float) -> None:
    """One step, in place."""
    weights, direction, scale = progress
    direction += np.float32(1 - _MOMENTUM) * (gradient - direction)
    scale += np.float32(1 - _SCALE_MEMORY) * (gradient * gradient - scale)
    weights *= np.float32(1 - rate * decay)
    weights -= np.float32(rate) * direction / (np.sqrt(scale) + np.float32(_LEAST_SCALE))
