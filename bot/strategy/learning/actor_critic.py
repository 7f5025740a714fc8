"""One learner's stretch of advantage actor-critic. Learners' results are averaged (local SGD)."""

import math
import random
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bot.strategy.judge import LAYERS, layers_of, load_weights
from bot.strategy.learning.adam import Adam, Progress
from bot.strategy.learning.fight_gradient import FightGradient, add_fight_gradient
from bot.strategy.learning.maps import MapSource
from bot.strategy.learning.self_play import TrainingGame, play_game
from bot.strategy.learning.strategy_gradient import strategy_gradient
from bot.strategy.plans import Plan, packed, plan_with
from bot.strategy.script.network import (
    FIGHTER_CLASSES,
    HIDDEN,
    ORDER_FEATURES,
    ROWS,
    SITUATION_FEATURES,
)
from bot.strategy.script.plan import FIELDS, VALUES
from bot.strategy.script.workspace import Networks, load_fighters
from bot.strategy.simulator import OWN_NOISE, SEED_RANGE, GameSimulator
from engine.compiler.records import as_numpy
from engine.compiler.vectors import Vector
from engine.kernels.timer import start_timer
from engine.kernels.world import NONE
from engine.state import State

GAMES_PER_UPDATE = 20
"""Roughly."""

_MAPS_AT_ONCE = 8
_UPDATES_PER_MAP = 16
_WORK_PER_MAP = 1500
"""In an update: about two games on a small map. Longer games are played in fewer updates."""
_VALUE_SHARE = 0.1
"""Of the steps at which nobody drew a strategy, since neighbouring steps teach the same."""
_AGAINST_FIXED, _AGAINST_BOUND = 0.3, 0.15
"""The shares of games against the portfolio, and against the network with some fields fixed."""
_EARLIER_SHARE = 0.5
"""Of those opponents, the share that fights by the earlier networks."""
_MOST_BOUND = 5


class Rates(NamedTuple):
    strategy: float
    fights: float
    strategy_barrier: float
    fight_entropy: float


_FIRST_RATES = Rates(strategy=1.5e-3, fights=4e-4, strategy_barrier=2e-3, fight_entropy=7e-4)
_LAST_RATES = Rates(strategy=3e-5, fights=1e-5, strategy_barrier=3e-4, fight_entropy=3e-4)


@dataclass(frozen=True, kw_only=True)
class LearnerJob:
    fighters: Progress
    judge: Progress
    earlier_fighters: Vector
    portfolio: Sequence[Plan]
    maps: MapSource
    rates: Rates
    updates: int
    seed: int
    end: float = math.inf
    """When to stop in any case, on `time.perf_counter`."""


class Learning(NamedTuple):
    fighters: Progress
    judge: Progress
    games: int
    scores: list[float]
    """Against the portfolio."""


def rates_at(share_done: float) -> Rates:
    pairs = zip(_FIRST_RATES, _LAST_RATES, strict=True)
    return Rates(*(first + share_done * (last - first) for first, last in pairs))


def dense_layers_of(fighters: Vector) -> list[Vector]:
    return list(fighters[:, : SITUATION_FEATURES + ORDER_FEATURES])


def untrained(rng: np.random.Generator) -> Networks:
    """All outputs are equal, so units follow their intents and every strategy is as likely."""
    fighters = np.zeros((FIGHTER_CLASSES, ROWS, HIDDEN), np.float32)
    for dense in dense_layers_of(fighters):
        dense[:] = rng.normal(0, 0.3, dense.shape)
    layers = [rng.normal(0, (1.5 / shape[0]) ** 0.5, shape).ravel() for shape in LAYERS]
    layers[-1][:] = 0
    return Networks(fighters, np.concatenate(layers).astype(np.float32))


def learn(job: LearnerJob) -> Learning:
    with threadpool_limits(1):  # On such small matrices, BLAS's threads only slow other learners.
        return _Learner(job).run()


class _Board:
    def __init__(self, job: LearnerJob, start: State) -> None:
        self.simulator = GameSimulator(start, Networks(job.fighters.weights, job.judge.weights))
        load_fighters(self.simulator.workspace, job.earlier_fighters, is_earlier=True)
        self.start, self.world = start, self.simulator.compiled.spare_world()
        start_timer(self.simulator.timer, job.end)
        self.credit = 0
        self.nemesis: Plan | None = None
        """The fixed strategy that won the last such game here."""


class _Learner:
    def __init__(self, job: LearnerJob) -> None:
        self._job, self._rng = job, random.Random(job.seed)
        self._sampler = np.random.default_rng(job.seed)
        self._fighters = Adam(job.fighters, dense_layers_of, job.rates.fights)
        self._judge = Adam(job.judge, layers_of, job.rates.strategy)
        self._game, self._gradient = TrainingGame.new(), FightGradient.new()
        self._gradient.entropy_weight = job.rates.fight_entropy
        self._last_board: _Board | None = None
        self._games = 0
        self._scores: list[float] = []

    def run(self) -> Learning:
        job = self._job
        boards = deque((self._next_board() for _ in range(_MAPS_AT_ONCE)), _MAPS_AT_ONCE)
        for update in range(1, job.updates + 1):
            steps = [each for board in boards for each in self._play_on(board)]
            if time.perf_counter() >= job.end:
                break  # A game may have been cut short.
            if steps:
                self._update(np.concatenate(steps))
            if update % (_UPDATES_PER_MAP // _MAPS_AT_ONCE) == 0:
                boards.append(self._next_board())
        return Learning(self._fighters.progress, self._judge.progress, self._games, self._scores)

    def _next_board(self) -> _Board:
        """Setting one up takes time and memory, so a map that is drawn again keeps its board."""
        start = self._job.maps.draw(self._rng)
        if self._last_board is None or self._last_board.start is not start:
            self._last_board = _Board(self._job, start)
        return self._last_board

    def _update(self, steps: NDArray[Any]) -> None:
        weights, barrier = self._judge.progress.weights, self._job.rates.strategy_barrier
        if len(steps):
            self._judge.descend(strategy_gradient(weights, steps, barrier))
        sums = as_numpy(self._gradient.networks).view(np.float32).reshape(-1, ROWS, HIDDEN)
        self._fighters.descend(sums)
        sums[:] = 0

    def _play_on(self, board: _Board) -> list[NDArray[Any]]:
        workspace, kept = board.simulator.workspace, []
        board.credit += _WORK_PER_MAP
        if board.credit > 0:
            load_fighters(workspace, self._fighters.progress.weights)
            load_weights(workspace.judge, self._judge.progress.weights)
        while board.credit > 0:
            kept.append(self._play(board))
            board.credit -= max(int(self._game.work), _WORK_PER_MAP // 8)
        return kept

    def _play(self, board: _Board) -> NDArray[Any]:
        game, simulator, seat = self._game, board.simulator, self._rng.randrange(2)
        self._set_contestant(seat, None)
        fixed = self._choose_opponent(1 - seat, board)
        simulator.workspace.seed = self._rng.randrange(*SEED_RANGE)
        score = play_game(game, simulator.workspace, simulator.compiled.world, board.world)
        add_fight_gradient(self._gradient, game, simulator.workspace, board.start.time)
        self._games += 1
        if fixed is not None:
            self._scores.append(abs(seat - score))
            board.nemesis = fixed if self._scores[-1] < 0.5 else None
        steps = as_numpy(game.steps)[: game.step_count]
        drew = (steps["drawn"]["choices"][:, :, 0] != NONE).any(axis=1)
        return np.asarray(steps[drew | (self._sampler.random(len(steps)) < _VALUE_SHARE)])

    def _choose_opponent(self, seat: int, board: _Board) -> Plan | None:
        """Return its plan, if that is from the portfolio."""
        rng, roll = self._rng, self._rng.random()
        is_earlier = rng.random() < _EARLIER_SHARE
        if roll < _AGAINST_FIXED:
            plan = board.nemesis or rng.choice(self._job.portfolio)
            self._set_contestant(seat, plan, is_earlier=is_earlier)
            return plan
        if roll < _AGAINST_FIXED + _AGAINST_BOUND:
            names = rng.sample(FIELDS, rng.randint(0, _MOST_BOUND))
            plan = plan_with({name: rng.choice(VALUES[name]) for name in names})
            self._set_contestant(seat, plan, is_earlier=is_earlier)
        else:
            self._set_contestant(seat, None)
        return None

    def _set_contestant(self, seat: int, plan: Plan | None, *, is_earlier: bool = False) -> None:
        """Without a plan it explores."""
        contestant = self._game.contestants[seat]
        script = contestant.follower.script
        script.explores, script.is_earlier = plan is None, is_earlier
        if plan is not None:
            contestant.plan = packed(plan, OWN_NOISE)
