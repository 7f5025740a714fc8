"""Learning the value of a position: games played to their end, and a fit to how they ended."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.strategy.learning.adam import descend, first_progress
from bot.strategy.script.material import worth
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.playing import enter_game, play_until
from bot.strategy.script.workspace import Networks, ScriptWorkspace
from bot.strategy.simulation import stall_frames
from bot.strategy.simulator import OWN_NOISE, SEED_RANGE, GameSimulator, plan_of
from bot.strategy.strategies import Genes, mutated
from bot.strategy.value import HIDDEN, INPUTS, Position, describe_position
from engine.compiler.jit import entry
from engine.compiler.records import Array, Record, array, as_numpy, copy_bytes
from engine.compiler.vectors import Vector
from engine.kernels.copying import copy_world
from engine.kernels.world import World, is_over
from engine.state import State

_MAX_SAMPLES = 256
_SAMPLES_PER_GAME = 10
_SLICE_FRAMES = range(60, 120)
_MUTATED = 0.3
_BATCH = 512
_STEPS = 6000
_FIRST_RATE = 0.01
_DECAY = 0.03
_POSITION_BYTES = Position.DTYPE.itemsize


class Sample(Record):
    position: Position
    score: float
    """Player 0's, at the end of the game."""


class SampledGame(Record):
    plans: Array[ScriptPlan] = array(ScriptPlan, 2)
    slice_frames: int
    count: int
    samples: Array[Sample] = array(Sample, _MAX_SAMPLES)


@dataclass(frozen=True, kw_only=True)
class OutcomeJob:
    start: State
    strategies: Sequence[Genes]
    networks: Networks
    games: int
    seed: int


@entry
def play_to_end(game: SampledGame, workspace: ScriptWorkspace, start: World, world: World) -> float:
    """Note a position after each slice, and return player 0's score. A stall is a draw."""
    copy_world(world, start)
    enter_game(workspace, world)
    world.rng.state, game.count = workspace.seed, 0
    last_worths, last_change, limit = 0.0, world.time, workspace.judge.frame_limit
    while game.count < _MAX_SAMPLES and world.time < min(limit, last_change + stall_frames(world)):
        frame = min(world.time + game.slice_frames, limit)
        play_until(world, workspace, game.plans[0], game.plans[1], 0, frame)
        if is_over(world):
            return 0.5 + 0.5 * (int(world.sides[0].count > 0) - (world.sides[1].count > 0))
        describe_position(workspace.judge, world)
        copy_bytes(game.samples[game.count].position, workspace.judge.position, _POSITION_BYTES)
        game.count += 1
        worths = worth(world, 0) + worth(world, 1)
        if worths != last_worths:
            last_worths, last_change = worths, world.time
    return 0.5


def collect_outcomes(job: OutcomeJob) -> NDArray[Any]:
    """An array of `Sample`. Few come from one game, since they all share its outcome."""
    simulator, rng = GameSimulator(job.start, job.networks), random.Random(job.seed)
    game, world, kept = SampledGame.new(), simulator.compiled.spare_world(), []
    for _ in range(job.games):
        for seat in range(2):
            genes = rng.choice(job.strategies)
            genes = mutated(genes, rng) if rng.random() < _MUTATED else genes
            game.plans[seat] = plan_of(genes, OWN_NOISE)
        simulator.workspace.seed = rng.randrange(*SEED_RANGE)
        game.slice_frames = rng.choice(_SLICE_FRAMES)
        score = play_to_end(game, simulator.workspace, simulator.compiled.world, world)
        samples = as_numpy(game.samples)
        samples["score"] = score
        kept.append(samples[rng.sample(range(game.count), min(game.count, _SAMPLES_PER_GAME))])
    return np.concatenate(kept)


def untrained_value(rng: np.random.Generator) -> Vector:
    rows = rng.normal(0, 0.3, (INPUTS + 1, HIDDEN)).astype(np.float32)
    rows[-1] = 0
    return rows.ravel()


def fit_value(weights: Vector, samples: NDArray[Any], rng: np.random.Generator) -> Vector:
    """By least squares on the score, with a rate that falls to nothing."""
    inputs, scores = inputs_of(samples), samples["score"].astype(np.float32)
    progress = first_progress(weights.copy())
    for step in range(_STEPS if len(samples) else 0):
        batch = rng.integers(len(samples), size=_BATCH)
        gradient = _gradient(progress.weights.reshape(-1, HIDDEN), inputs[batch], scores[batch])
        rate = _FIRST_RATE * (1 - step / _STEPS)
        descend(progress, gradient.ravel(), rate, _DECAY)
    return progress.weights


def inputs_of(samples: NDArray[Any]) -> Vector:
    """For each sample, a row as each player is rated."""
    sides, game = samples["position"]["sides"]["features"], samples["position"]["game"]
    return np.concatenate([sides, sides[:, ::-1], np.stack([game, game], axis=1)], axis=2)


def _gradient(rows: Vector, inputs: Vector, scores: Vector) -> Vector:
    flat = inputs.reshape(-1, INPUTS)
    hidden = np.maximum(flat @ rows[:-1], 0)
    leads = -np.diff((hidden @ rows[-1]).reshape(-1, 2))[:, 0]
    root = np.sqrt(1 + leads * leads)
    # Over the root once and not three times, so that sure but wrong values are still mended.
    errors = (0.5 + 0.5 * leads / root - scores) / root / len(scores)
    signed = np.stack([errors, -errors], axis=1).ravel()
    return np.vstack([flat.T @ (signed[:, None] * rows[-1] * (hidden > 0)), signed @ hidden])
