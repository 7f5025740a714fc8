"""Collecting lessons on one map."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.search.guided.skirmish import Skirmish
from bot.strategy.lab import Lab, Networks, plan_of
from bot.strategy.learning.sampling import MAX_LESSONS, Lesson, Notebook, find_dilemma, take_lesson
from bot.strategy.strategies import ARCHETYPES, Genes, with_fields
from engine.kernels import entries
from engine.kernels.dice import seed_dice
from engine.records import as_numpy
from engine.state import State

_NOISE = 0.04
_PLAYOUT_FRAMES = 70
_LAST_FRAME = 2500
_PLAIN_STRATEGIES = 0.25
_RECKLESS_ENEMIES = 0.3
_MAX_GAMES_PER_LESSON = 2
"""Ends the drill on a map where nobody meets."""


@dataclass(frozen=True, kw_only=True)
class Drill:
    """A job."""

    start: State
    members: Sequence[tuple[Genes, float]]
    networks: Networks
    lessons: int
    seed: int


def run_drill(drill: Drill) -> NDArray[Any]:
    """An array of `Lesson`."""
    lab, dice = Lab(drill.start, drill.networks), random.Random(drill.seed)
    game, root, world = (lab.mirror.spare_world() for _ in range(3))
    skirmish, notebook = Skirmish.new(), Notebook.new()
    skirmish.playout_frames = _PLAYOUT_FRAMES
    seed_dice(skirmish.dice, drill.seed)
    pages, count = [np.empty(0, Lesson.DTYPE)], 0
    for _ in range(drill.lessons * _MAX_GAMES_PER_LESSON):
        _cast_game(skirmish, drill, dice)
        entries.copy(game, lab.mirror.world)
        notebook.count = 0
        while notebook.count < MAX_LESSONS and find_dilemma(skirmish, lab.staff, game, _LAST_FRAME):
            take_lesson(notebook, skirmish, lab.staff, game, root, world)
        pages.append(as_numpy(notebook.lessons)[: notebook.count].copy())
        count += notebook.count
        if count >= drill.lessons:
            break
    return np.concatenate(pages)


def _cast_game(skirmish: Skirmish, drill: Drill, dice: random.Random) -> None:
    members, shares = zip(*drill.members, strict=True)
    own, enemy = (
        dice.choice(ARCHETYPES)
        if dice.random() < _PLAIN_STRATEGIES
        else dice.choices(members, shares)[0]
        for _ in range(2)
    )
    enemy_caution = 0 if dice.random() < _RECKLESS_ENEMIES else dice.choice((30, 100))
    skirmish.player = dice.randrange(2)
    skirmish.own_plan = plan_of(with_fields(own, caution=100), _NOISE)
    skirmish.enemy_plans[0] = plan_of(with_fields(enemy, caution=enemy_caution), _NOISE)
