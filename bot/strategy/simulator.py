"""Simulated games on one map, for Python."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.playing import prepare_root
from bot.strategy.script.workspace import Networks, new_workspace
from bot.strategy.simulation import Simulation, simulate
from bot.strategy.strategies import Genes
from engine.compiled_state import CompiledState
from engine.compiler.records import as_numpy
from engine.kernels import entries
from engine.state import State

Pairing = tuple[int, int, int, int]
"""Own plan, enemy plan, seat and seed."""

OWN_NOISE = 0.02
"""A little chance in our own fights keeps simulations from resting on one exact line."""
SEED_RANGE = (2**40, 2**60)

_ALL_SLICES = 2**62


def plan_of(genes: Genes, noise: float) -> ScriptPlan:
    return cast(ScriptPlan, np.array([(genes, noise)], ScriptPlan.DTYPE)[0])


class GameSimulator:
    def __init__(self, state: State, networks: Networks, horizon: int = 3000) -> None:
        self.compiled = CompiledState(state)
        self.workspace = new_workspace(state, networks)
        self.timer = self.workspace.context.paths.distances.timer
        self.simulation = Simulation.new()
        self.simulation.horizon = horizon
        self._root, self._world = self.compiled.spare_world(), self.compiled.spare_world()
        prepare_root(self.compiled.world, self.workspace)

    def load(self, state: State) -> None:
        """Games that have started go on from the state that they started from."""
        self.compiled.load(state)
        prepare_root(self.compiled.world, self.workspace)

    def follow(self, other: "GameSimulator") -> None:
        """Take the state that another on the same map has loaded, which is faster."""
        entries.copy(self.compiled.world, other.compiled.world)
        prepare_root(self.compiled.world, self.workspace)

    def set_plans(self, first: int, strategies: Sequence[Genes], noise: float) -> None:
        plans = as_numpy(self.simulation.plans)
        plans[first : first + len(strategies)] = [(genes, noise) for genes in strategies]

    def start(self, games: Sequence[Pairing]) -> None:
        """From the state last loaded."""
        simulation = self.simulation
        entries.copy(self._root, self.compiled.world)
        as_numpy(simulation.games)[: len(games)] = [(*game, 0.0) for game in games]
        simulation.game_count, simulation.finished, simulation.is_under_way = (len(games), 0, False)

    def resume(self, slices: int) -> tuple[int, NDArray[np.float64] | None]:
        """The slices that were not needed and, once all are finished, the games' values."""
        simulation = self.simulation
        left = simulate(simulation, self.workspace, self._root, self._world, slices)
        count = simulation.game_count
        if simulation.finished < count:
            return left, None
        return left, np.array(as_numpy(simulation.games)[:count]["value"])

    def play(self, games: Sequence[Pairing]) -> NDArray[np.float64]:
        self.start(games)
        _, values = self.resume(_ALL_SLICES)
        assert values is not None
        return values
