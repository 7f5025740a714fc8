"""Adam, in coordinates where each layer's inputs are white, since features are much alike."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from engine.compiler.vectors import Vector

Matrices = Callable[[Vector], Sequence[Vector]]
"""Gives views of the dense layers in a network's weights, each with a row for each input."""

_MOMENTUM = 0.9
_SCALE_MEMORY = 0.995
_FIRST_SCALE = 1e-4
_LEAST_SCALE = 1e-6
_COVARIANCE_MEMORY = 0.995
_DAMPING = 0.02
"""Of the mean variance. Without it, inputs that hardly vary would take huge steps."""


class Progress(NamedTuple):
    weights: Vector
    direction: Vector
    scale: Vector
    """The running means of the whitened gradient and of its square."""
    covariances: tuple[Vector, ...]
    """For each dense layer, of its gradient's rows. They stand in for those of its inputs."""


def first_progress(weights: Vector, matrices: Matrices) -> Progress:
    covariances = tuple(np.eye(len(each), dtype=np.float32) for each in matrices(weights))
    scale = np.full_like(weights, _FIRST_SCALE)
    return Progress(weights.copy(), np.zeros_like(weights), scale, covariances)


def averaged(results: Sequence[Progress]) -> Progress:
    *vectors, covariances = zip(*results, strict=True)
    weights, direction, scale = (np.mean(each, axis=0) for each in vectors)
    means = tuple(np.mean(each, axis=0) for each in zip(*covariances, strict=True))
    return Progress(weights, direction, scale, means)


class Adam:
    """Works on a copy of the progress, and keeps the whitening that it begins with."""

    def __init__(self, start: Progress, matrices: Matrices, rate: float) -> None:
        weights, direction, scale = map(np.copy, start[:3])
        self.progress = Progress(weights, direction, scale, tuple(map(np.copy, start.covariances)))
        self._matrices, self._rate = matrices, np.float32(rate)
        self._whitenings = list(map(_inverse_root, start.covariances))

    def descend(self, gradient: Vector) -> None:
        """This overwrites the gradient."""
        weights, direction, scale, covariances = self.progress
        for rows, covariance in zip(self._matrices(gradient), covariances, strict=True):
            if (size := np.vdot(rows, rows)) > 0:
                sample = rows @ rows.T * (len(rows) / size)
                covariance += np.float32(1 - _COVARIANCE_MEMORY) * (sample - covariance)
        self._whiten(gradient)
        direction += np.float32(1 - _MOMENTUM) * (gradient - direction)
        scale += np.float32(1 - _SCALE_MEMORY) * (gradient * gradient - scale)
        step = np.divide(direction, np.sqrt(scale) + _LEAST_SCALE, dtype=np.float32)
        self._whiten(step)
        weights -= self._rate * step

    def _whiten(self, changes: Vector) -> None:
        for rows, whitening in zip(self._matrices(changes), self._whitenings, strict=True):
            rows[:] = whitening @ rows


def _inverse_root(covariance: Vector) -> Vector:
    variances, axes = np.linalg.eigh(covariance.astype(float))
    return np.asarray(axes / np.sqrt(variances.clip(0) + _DAMPING) @ axes.T, np.float32)
