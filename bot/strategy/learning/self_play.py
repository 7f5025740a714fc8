"""One worker's share of the policy's training: a few games of self-play, a step of Adam, again."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.strategy.learning.adam import Progress, descend
from bot.strategy.learning.gradient import Learner, learn_from_game
from bot.strategy.script import policy as net
from bot.strategy.script.plan import TRAINED_NOISE
from bot.strategy.script.trajectory import set_up_log
from bot.strategy.script.workspace import Networks, set_policy
from bot.strategy.simulator import SEED_RANGE, GameSimulator, plan_of
from bot.strategy.strategies import VALUES, Genes, with_fields
from bot.strategy.value import VALUE_SIZE
from engine.compiler.vectors import Vector
from engine.state import State

_BATCH = 8000
_MAX_GAMES_PER_BATCH = 200
"""Ends a batch on maps where nobody meets."""
_RECKLESS_ENEMIES = 0.1
_EARLIER_ENEMIES = 0.15
_TRACE_FRAMES = 20
_CAUTIONS = [each for each in VALUES["caution"] if each > 0]


@dataclass(frozen=True, kw_only=True)
class SelfPlayJob:
    maps: Sequence[State]
    strategies: Sequence[Genes]
    progress: Progress
    earlier: Vector
    """A rival from an earlier time, which keeps the policy from forgetting how to beat it."""
    samples: int
    rate: float
    entropy_weight: float
    seed: int


def untrained_policy(rng: np.random.Generator) -> Vector:
    """Most rows start at zero, so that those which training never meets do no harm."""
    policy = np.zeros(1, net.Policy.DTYPE)
    roles = policy["inputs"]["lanes"][0, net.ROLE_ROWS : net.HITS_ROWS]
    roles[:] = rng.normal(0.02, 0.05, net.WIDTH)
    places = policy["inputs"]["lanes"][0, : net.ROLE_ROWS]
    places[:] = rng.normal(0, 0.02, places.shape)
    tactics = policy["inputs"]["lanes"][0, net.STEP_ROWS :]
    tactics[:] = rng.normal(0, 0.1, tactics.shape)
    policy["hidden"]["lanes"] = rng.normal(0, (2 / net.WIDTH) ** 0.5, (net.WIDTH, net.SECOND_WIDTH))
    outputs = policy["outputs"]["lanes"][0, :, : net.VALUE + 1]
    outputs[:] = rng.normal(0, 0.05, outputs.shape)
    return policy.view(np.float32)


def train_policy(job: SelfPlayJob) -> tuple[Progress, float, float]:
    """Also the mean entropy of the policy, and the mean squared error of its values."""
    rng, learner = random.Random(job.seed), Learner.new()
    progress = Progress(*(each.copy() for each in job.progress))
    gradient = np.asarray(learner.gradient).reshape(1).view(np.float32)
    learner.entropy_weight = job.entropy_weight
    grounds = [_Ground(start, job) for start in job.maps]
    for _ in range(-(-job.samples // _BATCH)):
        before, gradient[:] = learner.samples, 0
        for _ in range(_MAX_GAMES_PER_BATCH):
            rng.choice(grounds).play(learner, progress.weights, rng)
            if learner.samples - before >= _BATCH:
                break
        descend(progress, gradient * np.float32(1 / _BATCH), job.rate)
    samples = max(learner.samples, 1)
    return progress, learner.entropy / samples, learner.squared_error / samples


class _Ground:
    """One map to train on."""

    def __init__(self, start: State, job: SelfPlayJob) -> None:
        self._strategies = job.strategies
        networks = Networks(job.progress.weights, np.zeros(VALUE_SIZE, np.float32))
        self._simulator = simulator = GameSimulator(start, networks)
        self._world = simulator.compiled.spare_world()
        set_policy(simulator.workspace, 1, job.earlier)
        set_up_log(simulator.workspace.log, _TRACE_FRAMES)

    def play(self, learner: Learner, weights: Vector, rng: random.Random) -> None:
        workspace = self._simulator.workspace
        set_policy(workspace, 0, weights)
        self._choose_players(learner, rng)
        workspace.seed = rng.randrange(*SEED_RANGE)
        learn_from_game(learner, workspace, self._simulator.compiled.world, self._world)

    def _choose_players(self, learner: Learner, rng: random.Random) -> None:
        rival, roll = rng.randrange(2), rng.random()
        for seat in range(2):
            is_reckless = seat == rival and roll < _RECKLESS_ENEMIES
            is_earlier = seat == rival and roll > 1 - _EARLIER_ENEMIES
            caution = 0 if is_reckless else rng.choice(_CAUTIONS)
            genes = with_fields(rng.choice(self._strategies), caution=caution)
            learner.plans[seat] = plan_of(genes, TRAINED_NOISE, fighter=int(is_earlier))
            learner.learns[seat] = not is_earlier
