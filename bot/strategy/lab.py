"""A place to play simulated games on one map."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from bot.scripts.family.plan import Plan
from bot.scripts.family.playing import take_in
from bot.scripts.family.staff import new_staff
from bot.strategy.simulation import Simulator, simulate
from bot.strategy.strategies import Genes
from engine.kernels import entries
from engine.mirror import Mirror
from engine.records import as_numpy
from engine.state import State

Networks = NDArray[np.float32]
"""For each class of fighter: a row for each feature, and then the output's weights."""
Fixture = tuple[int, int, int, int]
"""Own plan, enemy plan, seat and seed."""

OWN_NOISE = 0.02
"""A little chance in our own fights keeps simulations from resting on one exact line."""
SEED_RANGE = (2**40, 2**60)

_ALL_SLICES = 2**62


def plan_of(genes: Genes, noise: float) -> Plan:
    return cast(Plan, np.array([(genes, noise)], Plan.DTYPE)[0])


class Lab:
    def __init__(self, state: State, networks: Networks, horizon: int = 3000) -> None:
        self.mirror = Mirror(state)
        self.staff = new_staff(state, networks)
        self.timer = self.staff.context.paths.distances.timer
        self.simulator = Simulator.new()
        self.simulator.horizon = horizon
        self._root, self._world = self.mirror.spare_world(), self.mirror.spare_world()
        take_in(self.mirror.world, self.staff)

    def load(self, state: State) -> None:
        """Fixtures that have started go on from the state that they started from."""
        self.mirror.load(state)
        take_in(self.mirror.world, self.staff)

    def set_plans(self, first: int, strategies: Sequence[Genes], noise: float) -> None:
        plans = as_numpy(self.simulator.plans)
        plans[first : first + len(strategies)] = [(genes, noise) for genes in strategies]

    def start(self, fixtures: Sequence[Fixture]) -> None:
        """From the state last loaded."""
        simulator = self.simulator
        entries.copy(self._root, self.mirror.world)
        as_numpy(simulator.fixtures)[: len(fixtures)] = [(*fixture, 0.0) for fixture in fixtures]
        simulator.fixture_count, simulator.finished, simulator.is_under_way = (
            len(fixtures),
            0,
            False,
        )

    def go_on(self, slices: int) -> tuple[int, NDArray[np.float64] | None]:
        """The slices that were not needed and, once all are finished, the fixtures' values."""
        simulator = self.simulator
        left = simulate(simulator, self.staff, self._root, self._world, slices)
        count = simulator.fixture_count
        if simulator.finished < count:
            return left, None
        return left, np.array(as_numpy(simulator.fixtures)[:count]["value"])

    def play(self, fixtures: Sequence[Fixture]) -> NDArray[np.float64]:
        self.start(fixtures)
        _, values = self.go_on(_ALL_SLICES)
        assert values is not None
        return values
