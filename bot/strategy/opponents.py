"""A model of the opponent: how likely each plan of the portfolio is, and how dangerous."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bot.settings import Probability, Settings
from bot.strategy.simulation import predict
from bot.strategy.simulator import GameSimulator
from engine.budget import Deadline
from engine.kernels.packing import ACTION_MASK, TARGET_SHIFT
from engine.kernels.timer import start_timer
from engine.orders import Action, Order
from engine.state import State, Unit

_ACTION_AND_PRODUCT = (1 << TARGET_SHIFT) - 1
_DANGER_LEARNING_RATE = 0.3
_WEIGHT_OF_IDLING = 0.1
"""A unit that is left idle is seen again on every frame."""
_SHARE_OF_TIME = 0.5


class ModelSettings(Settings):
    """The belief about which strategy the enemy plays."""

    wrong_production: float = Field(default=0.7, ge=0)
    """What a wrongly predicted production takes from a plan's log-likelihood."""
    wrong_action: float = Field(default=0.12, ge=0)
    """The same for another wrong action."""
    wrong_target: float = Field(default=0.02, ge=0)
    """The same for the right action with the wrong target."""
    memory_frames: float = Field(default=300, gt=0)
    """Wrong predictions fade over about this many frames."""
    doubt: Probability = 0.25
    """The share of belief that stays spread evenly."""
    least_danger: float = Field(default=0.1, gt=0)
    """A plan's weight in a draw is scaled by (this + how often it beats us) squared."""


class OpponentModel:
    """About the first `count` plans of the simulator."""

    def __init__(
        self, settings: ModelSettings, simulator: GameSimulator, count: int, seed: int
    ) -> None:
        self._settings, self._simulator, self.count = settings, simulator, count
        self._rng = np.random.default_rng(seed)
        self._errors = np.zeros(count)
        self._danger = np.full(count, 0.5)
        self._expected: tuple[int, list[Unit], NDArray[np.int64]] | None = None

    def apply_plans(self, enemy: int) -> None:
        """Call for each state loaded, before a prediction or a playout."""
        self._simulator.apply(enemy, 0, self.count)

    def expect(self, state: State, enemy: int, deadline: Deadline) -> None:
        """Predict the enemy's orders in the state loaded, if there is time."""
        units, simulator = state.idle_units(enemy), self._simulator
        if not units or deadline.seconds_left() <= 0:
            return
        table: Any = np.empty(self.count * len(units), np.int64)
        start_timer(simulator.timer, deadline.share(_SHARE_OF_TIME).at)
        if predict(
            simulator.simulation, simulator.workspace, simulator.compiled.world, enemy, table
        ):
            self._expected = state.time, units, table.reshape(self.count, -1)

    def observe(self, state: State) -> None:
        """Compare the last prediction with the orders under way, of the units in `state` only."""
        self._errors *= 1 - 1 / max(self._settings.memory_frames, 1)
        if self._expected is None:
            return
        (frame, units, expected), self._expected = self._expected, None
        given = {order.unit_id: order for order, start in state.underway if start == frame}
        pack = self._simulator.compiled.pack
        actual = [pack(given.get(unit.id, Order.wait(unit.id)), unit) for unit in units]
        weights = [
            1 if unit.id in given else _WEIGHT_OF_IDLING * (unit.id in state.by_id)
            for unit in units
        ]
        self._errors += self._penalties(expected, np.array(actual)) @ weights

    def learn(self, plan: int, own_value: float) -> None:
        """Note how a simulated game against the plan went for us."""
        self._danger[plan] += _DANGER_LEARNING_RATE * (1 - own_value - self._danger[plan])

    def belief(self) -> NDArray[np.float64]:
        fit, doubt = np.exp(self._errors.min() - self._errors), self._settings.doubt
        return np.asarray((1 - doubt) * fit / fit.sum() + doubt / self.count)

    def draw(self, count: int) -> list[int]:
        """Plans to prepare for: those that are both likely and dangerous."""
        bounds = (self.belief() * (self._settings.least_danger + self._danger) ** 2).cumsum()
        return list(bounds[:-1].searchsorted(self._rng.random(count) * bounds[-1]).tolist())

    def _penalties(
        self, expected: NDArray[np.int64], actual: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        settings, actions = self._settings, (expected & ACTION_MASK, actual & ACTION_MASK)
        produces = (actions[0] == Action.PRODUCE) | (actions[1] == Action.PRODUCE)
        other_action = (expected ^ actual) & _ACTION_AND_PRODUCT != 0
        other_target = (expected != actual) & (actions[1] != Action.WAIT)
        by_action = np.where(produces, settings.wrong_production, settings.wrong_action)
        return np.where(other_action, by_action, settings.wrong_target * other_target)
