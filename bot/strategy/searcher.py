"""Choosing the strategy by playing whole games from the present state, a little on every frame."""

import math
import random
from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bot.search.threads import ThreadTeam, run_batches
from bot.settings import Probability
from bot.strategy.opponents import OpponentModel
from bot.strategy.plans import Plan
from bot.strategy.race import Propose, Race, RaceSettings
from bot.strategy.simulator import OWN_NOISE, SEED_RANGE, GameSimulator
from engine.budget import Deadline
from engine.kernels.timer import start_timer

_VALUE_LEARNING_RATE = 0.05
_STEADY_LEARNING_RATE = 0.005


class StrategySearchSettings(RaceSettings):
    """The search for a strategy, by simulated games."""

    enabled: bool = True
    """If false, the first strategy of the portfolio is kept."""
    horizon: int = Field(default=800, ge=50)
    """Simulated games are judged by the learnt value after this many frames."""
    enemies_per_trial: int = Field(default=2, ge=1, le=32)
    """How many enemy strategies all candidates meet in one trial."""
    mirror_share: Probability = 0.45
    """How often the enemy plays our own strategy, which suits the map as few others do."""
    memory_frames: float = Field(default=200, ge=1)
    """Simulated games fade over about this many frames."""
    pregame_seconds: float = Field(default=20, ge=0)
    """More than this adds nothing, however much the server offers."""


class StrategySearcher:
    """Each simulator has a thread and a race of its own, and all races share their leader."""

    def __init__(
        self,
        settings: StrategySearchSettings,
        simulators: Sequence[GameSimulator],
        entrants: Sequence[Plan],
        propose: Propose,
        model: OpponentModel,
        seed: int,
    ) -> None:
        # More races give more chances to win by luck, so each asks for more evidence.
        confidence = math.sqrt(settings.confidence**2 + 2 * math.log(len(simulators)))
        self._settings = settings = settings.model_copy(update={"confidence": confidence})
        rngs = [random.Random(seed + (number << 64)) for number in range(len(simulators))]
        self._racers = [
            _Racer(settings, simulator, Race(settings, entrants, propose, rng), model, rng)
            for simulator, rng in zip(simulators, rngs, strict=True)
        ]
        self.plan = entrants[0]
        self.gain: float | None = None
        """By how much the plan in force beat the one before it, if it won a race."""

    def impose(self, plan: Plan) -> None:
        self.plan, self.gain = plan, None
        for racer in self._racers:
            racer.restart(plan)

    def enter(self, plan: Plan) -> None:
        """Make it the next challenger."""
        for racer in self._racers:
            racer.race.enter(plan)

    @property
    def value(self) -> float:
        """How the strategy in force has lately done in simulations, from 0 to 1."""
        return self._racers[0].value

    @property
    def steady_value(self) -> float:
        """The same over so many games that chance hardly moves it."""
        return self._racers[0].steady_value

    def think(self, seat: int | None, deadline: Deadline, team: ThreadTeam) -> int:
        """Work from the state loaded, for either seat if it is not known yet; count the slices."""
        for racer in self._racers:
            racer.race.forget(1 / self._settings.memory_frames)
        if not self._settings.enabled or deadline.iterations == 0 or deadline.seconds_left() <= 0:
            return 0
        slices = sum(team.run([partial(racer.think, seat) for racer in self._racers], deadline))
        if risen := [racer for racer in self._racers if racer.race.leader != self.plan]:
            best = max(risen, key=lambda racer: racer.gain)
            self.plan, self.gain = best.race.leader, best.gain
            for racer in self._racers:
                racer.follow(self.plan)
        return slices


class _Racer:
    """The simulator's first plans are the portfolio, and the race's candidates follow them."""

    def __init__(
        self,
        settings: StrategySearchSettings,
        simulator: GameSimulator,
        race: Race,
        model: OpponentModel,
        rng: random.Random,
    ) -> None:
        self._settings, self._simulator, self._model, self._rng = settings, simulator, model, rng
        self.race, self._first_candidate = race, model.count
        self._enemies: list[int] = []
        self.value, self.steady_value, self.gain = 0.5, 0.5, 0.0

    def think(self, seat: int | None, deadline: Deadline) -> int:
        start_timer(self._simulator.timer, deadline.at)
        return run_batches(deadline, partial(self._work, seat))

    def follow(self, leader: Plan) -> None:
        if leader != self.race.leader:
            self.race.set_leader(leader)
            self._enemies = []

    def restart(self, leader: Plan) -> None:
        self.race.drop_leader(leader)
        self._enemies = []

    def _work(self, seat: int | None, slices: int) -> None:
        while slices > 0:
            if not self._enemies:
                self._start_trial(seat)
            slices, values = self._simulator.resume(slices)
            if values is not None:
                self._close_trial(values.reshape(-1, len(self._enemies)))

    def _start_trial(self, seat: int | None) -> None:
        rng, candidates = self._rng, self.race.candidates()
        self._simulator.set_plans(self._first_candidate, candidates, OWN_NOISE)
        self._enemies = [
            self._first_candidate if rng.random() < self._settings.mirror_share else enemy
            for enemy in self._model.draw(self._settings.enemies_per_trial)
        ]
        games = [
            (enemy, rng.randrange(2) if seat is None else seat, rng.randrange(*SEED_RANGE))
            for enemy in self._enemies
        ]
        numbers = range(self._first_candidate, self._first_candidate + len(candidates))
        self._simulator.start([(number, *game) for number in numbers for game in games])

    def _close_trial(self, values: NDArray[np.float64]) -> None:
        for enemy, value in zip(self._enemies, values[0].tolist(), strict=True):
            if enemy != self._first_candidate:
                self._model.learn(enemy, value)
            self.value += _VALUE_LEARNING_RATE * (value - self.value)
            self.steady_value += _STEADY_LEARNING_RATE * (value - self.steady_value)
        self._enemies = []
        self.gain = self.race.record(values) or self.gain
