"""Choosing the strategy by playing whole games from the present state, a little on every frame."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bot.settings import Probability
from bot.strategy.opponents import OpponentModel
from bot.strategy.race import Race, RaceSettings
from bot.strategy.simulator import OWN_NOISE, SEED_RANGE, GameSimulator
from bot.strategy.strategies import Genes
from engine.budget import Deadline, batches
from engine.kernels.timer import start_timer

_VALUE_LEARNING_RATE = 0.05


class StrategySearchSettings(RaceSettings):
    enabled: bool = True
    horizon: int = Field(default=2000, ge=50)
    """Simulated games are judged by material after this many frames."""
    enemies_per_trial: int = Field(default=2, ge=1, le=32)
    mirror_share: Probability = 0.3
    """How often the enemy plays our own strategy, which suits the map as few others do."""
    memory_frames: float = Field(default=200, ge=1)
    pregame_seconds: float = Field(default=20, ge=0)
    """More than this adds nothing, however much the server offers."""


class StrategySearcher:
    """The simulator's first plans are the portfolio, and the race's candidates follow them."""

    def __init__(
        self,
        settings: StrategySearchSettings,
        simulator: GameSimulator,
        portfolio: Sequence[Genes],
        model: OpponentModel,
        seed: int,
    ) -> None:
        self._settings, self._simulator, self._model = settings, simulator, model
        self._rng = random.Random(seed)
        self._race = Race(settings, portfolio[0], portfolio, self._rng)
        self._first_candidate = len(portfolio)
        self._enemies: list[int] = []
        self._seat: int | None = None
        self.value = 0.5
        """How the strategy in force has lately done in simulations, from 0 to 1."""
        self.gain: float | None = None
        """By how much it beat the one before it."""

    @property
    def strategy(self) -> Genes:
        return self._race.leader

    def think(self, seat: int | None, deadline: Deadline) -> int:
        """Work from the state loaded, for either seat if it is not known yet; count the slices."""
        self._seat = seat
        self._race.forget(1 / self._settings.memory_frames)
        if not self._settings.enabled or deadline.iterations == 0 or deadline.seconds_left() <= 0:
            return 0
        start_timer(self._simulator.timer, deadline.at)
        done = 0
        for count in batches(deadline):
            self._work(count)
            done += count
        return done

    def _work(self, slices: int) -> None:
        while slices > 0:
            if not self._enemies:
                self._start_trial()
            slices, values = self._simulator.resume(slices)
            if values is not None:
                self._close_trial(values.reshape(-1, len(self._enemies)))

    def _start_trial(self) -> None:
        candidates = self._race.candidates()
        self._simulator.set_plans(self._first_candidate, candidates, OWN_NOISE)
        self._enemies = [
            self._first_candidate if self._rng.random() < self._settings.mirror_share else enemy
            for enemy in self._model.draw(self._settings.enemies_per_trial)
        ]
        games = [
            (
                enemy,
                self._rng.randrange(2) if self._seat is None else self._seat,
                self._rng.randrange(*SEED_RANGE),
            )
            for enemy in self._enemies
        ]
        numbers = range(self._first_candidate, self._first_candidate + len(candidates))
        self._simulator.start([(number, *game) for number in numbers for game in games])

    def _close_trial(self, values: NDArray[np.float64]) -> None:
        for enemy, value in zip(self._enemies, values[0].tolist(), strict=True):
            if enemy != self._first_candidate:
                self._model.learn(enemy, value)
            self.value += _VALUE_LEARNING_RATE * (value - self.value)
        self._enemies = []
        self.gain = self._race.record(values) or self.gain
