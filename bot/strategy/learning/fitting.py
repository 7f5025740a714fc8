"""Fitting the networks to samples: least squares on each order's lead over its alternatives."""

from typing import Any, NamedTuple

import numpy as np
import structlog
from numpy.typing import NDArray

from bot.strategy.learning.adam import descend, first_progress
from bot.strategy.script.network import (
    FIGHTER_CLASSES,
    HIDDEN,
    MAX_CANDIDATES,
    ORDER_FEATURES,
    SITUATION_FEATURES,
)

Floats = NDArray[np.float32]

_INPUTS = SITUATION_FEATURES + ORDER_FEATURES
_BATCH = 384
_STEPS = 1500
_FIRST_RATE = 0.01
_DECAY = 0.02
_LARGEST_LEAD = 4.0
"""Clipped to this, so that a few playouts that turn a whole game do not drown the rest."""

_log = structlog.get_logger()


class _Examples(NamedTuple):
    inputs: Floats
    present: Floats
    leads: Floats


def untrained(rng: np.random.Generator) -> Floats:
    """Networks that value all orders alike, so that units follow their intents."""
    networks = rng.normal(0, 0.3, (FIGHTER_CLASSES, _INPUTS + 1, HIDDEN)).astype(np.float32)
    networks[:, -1] = 0
    return networks


def fit(networks: Floats, samples: NDArray[Any], rng: np.random.Generator) -> Floats:
    classes = samples["choice"]["fighter_class"]
    return np.stack(
        [
            _descend(network, _examples(samples[classes == number]), rng)
            for number, network in enumerate(networks)
        ]
    )


def _examples(samples: NDArray[Any]) -> _Examples:
    choices = samples["choice"]
    situations = np.repeat(choices["situation"][:, None], MAX_CANDIDATES, axis=1)
    inputs = np.concatenate([situations, choices["candidates"]["features"]], axis=2)
    present = (np.arange(MAX_CANDIDATES) < choices["candidate_count"][:, None]).astype(np.float32)
    leads = _centred(samples["outcomes"], present).astype(np.float32)
    return _Examples(inputs, present, leads.clip(-_LARGEST_LEAD, _LARGEST_LEAD))


def _centred(values: NDArray[Any], present: Floats) -> NDArray[Any]:
    mean = (values * present).sum(axis=1, keepdims=True) / present.sum(axis=1, keepdims=True)
    return np.asarray((values - mean) * present)


def _descend(network: Floats, examples: _Examples, rng: np.random.Generator) -> Floats:
    """AdamW, with a rate that falls to nothing."""
    if len(examples.leads) < _BATCH:
        _log.warning("a network has too few samples to be refitted", samples=len(examples.leads))
        return network
    progress = first_progress(network.copy())
    for step in range(_STEPS):
        batch, rate = (
            rng.integers(len(examples.leads), size=_BATCH),
            _FIRST_RATE * (1 - step / _STEPS),
        )
        gradient = _gradient(progress.weights, _Examples(*(part[batch] for part in examples)))
        descend(progress, gradient, rate, _DECAY)
    return progress.weights


def _gradient(network: Floats, batch: _Examples) -> Floats:
    inputs = batch.inputs.reshape(-1, _INPUTS)
    hidden = np.maximum(inputs @ network[:-1], 0)
    values = (hidden @ network[-1]).reshape(batch.leads.shape)
    errors = _centred(values - batch.leads, batch.present).ravel() / len(values)
    return np.vstack([inputs.T @ (errors[:, None] * network[-1] * (hidden > 0)), errors @ hidden])
