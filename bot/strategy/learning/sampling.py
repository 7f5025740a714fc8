"""Samples for the networks: a fighter's choice in self-play, and what each order led to."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.scripts.context import timer_of
from bot.strategy.fight.contact import freeze_bystanders
from bot.strategy.fight.playout import play_trial, take_own_turn
from bot.strategy.fight.workspace import FightSearch
from bot.strategy.script.network import MAX_CANDIDATES, FightChoice
from bot.strategy.script.playing import enter_game, play_until
from bot.strategy.script.workspace import Networks, ScriptWorkspace
from bot.strategy.simulator import GameSimulator, plan_of
from bot.strategy.strategies import ARCHETYPES, Genes, with_fields
from engine.compiler.jit import entry
from engine.compiler.records import Array, Record, array, as_numpy, copy_bytes
from engine.kernels import entries
from engine.kernels.advancing import advance_to_decision
from engine.kernels.copying import copy_world
from engine.kernels.rng import below, random_seed, seed_rng
from engine.kernels.world import NONE, World, is_over
from engine.state import State

MAX_SAMPLES = 200
"""From one game."""

_MEAN_GAP = 3
"""Frames between two looks for a choice."""
_NOISE = 0.04
_PLAYOUT_FRAMES = 70
_LAST_FRAME = 2500
_PLAIN_STRATEGIES = 0.25
_RECKLESS_ENEMIES = 0.3
_MAX_GAMES_PER_SAMPLE = 2
"""Ends the sampling on a map where nobody meets."""


class Sample(Record):
    choice: FightChoice
    outcomes: Array[float] = array(float, MAX_CANDIDATES)


class SampleBuffer(Record):
    count: int
    samples: Array[Sample] = array(Sample, MAX_SAMPLES)


_CHOICE_BYTES = FightChoice.DTYPE.itemsize


@entry
def find_choice(
    fight: FightSearch, workspace: ScriptWorkspace, game: World, last_frame: int
) -> bool:
    """Play the own plan against the first enemy plan, until the player has a choice in a fight."""
    player, own, enemy = fight.player, fight.own_plan, fight.enemy_plans[0]
    enter_game(workspace, game)
    fight.unit_count = 0
    while game.time < last_frame and not is_over(game):
        workspace.seed = random_seed(fight.rng)
        play_until(
            game, workspace, own, enemy, player, game.time + 1 + below(fight.rng, 2 * _MEAN_GAP)
        )
        advance_to_decision(game, last_frame)
        workspace.choice.slot, workspace.context.orders.count = NONE, 0
        take_own_turn(fight, workspace, game)
        if workspace.choice.slot != NONE and workspace.choice.candidate_count > 1:
            return True
    return False


@entry
def take_sample(
    buffer: SampleBuffer,
    fight: FightSearch,
    workspace: ScriptWorkspace,
    game: World,
    root: World,
    world: World,
) -> None:
    """Play out each order of the choice that was just found."""
    sample = buffer.samples[buffer.count]
    buffer.count += 1
    copy_bytes(sample.choice, workspace.choice, _CHOICE_BYTES)
    fight.unit_count, fight.units[0].slot = 1, sample.choice.slot
    copy_world(root, game)
    freeze_bystanders(fight, root, timer_of(workspace.context))
    fight.trial, fight.seeds[0] = 0, random_seed(fight.rng)
    for index in range(sample.choice.candidate_count):
        fight.units[0].chosen = sample.choice.candidates[index].order
        sample.outcomes[index] = play_trial(fight, workspace, root, world)


@dataclass(frozen=True, kw_only=True)
class SamplingJob:
    start: State
    members: Sequence[tuple[Genes, float]]
    networks: Networks
    samples: int
    seed: int


def collect_samples(job: SamplingJob) -> NDArray[Any]:
    """An array of `Sample`."""
    simulator, rng = GameSimulator(job.start, job.networks), random.Random(job.seed)
    game, root, world = (simulator.compiled.spare_world() for _ in range(3))
    fight, buffer = FightSearch.new(), SampleBuffer.new()
    fight.settings.playout_frames = _PLAYOUT_FRAMES
    seed_rng(fight.rng, job.seed)
    batches, count = [np.empty(0, Sample.DTYPE)], 0
    for _ in range(job.samples * _MAX_GAMES_PER_SAMPLE):
        _choose_players(fight, job, rng)
        entries.copy(game, simulator.compiled.world)
        buffer.count = 0
        while buffer.count < MAX_SAMPLES and find_choice(
            fight, simulator.workspace, game, _LAST_FRAME
        ):
            take_sample(buffer, fight, simulator.workspace, game, root, world)
        batches.append(as_numpy(buffer.samples)[: buffer.count].copy())
        count += buffer.count
        if count >= job.samples:
            break
    return np.concatenate(batches)


def _choose_players(fight: FightSearch, job: SamplingJob, rng: random.Random) -> None:
    members, shares = zip(*job.members, strict=True)
    own, enemy = (
        rng.choice(ARCHETYPES)
        if rng.random() < _PLAIN_STRATEGIES
        else rng.choices(members, shares)[0]
        for _ in range(2)
    )
    enemy_caution = 0 if rng.random() < _RECKLESS_ENEMIES else rng.choice((30, 100))
    fight.player = rng.randrange(2)
    fight.own_plan = plan_of(with_fields(own, caution=100), _NOISE)
    fight.enemy_plans[0] = plan_of(with_fields(enemy, caution=enemy_caution), _NOISE)
