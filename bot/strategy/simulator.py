"""Simulated games on one map, for Python."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from bot.strategy.plans import Plan, packed
from bot.strategy.script.plan import FIELDS, MAX_PLANS, ScriptPlan, Strategy
from bot.strategy.script.playing import prepare_root
from bot.strategy.script.workspace import Networks, new_workspace
from bot.strategy.simulation import Simulation, apply_plans, simulate
from bot.strategy.strategies import Fields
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
_SPARE_PLAN = MAX_PLANS - 1


def script_plan(strategy: Fields, noise: float) -> ScriptPlan:
    plan: ScriptPlan = np.zeros(1, ScriptPlan.DTYPE)[0]
    plan.strategy, plan.noise = cast(Strategy, tuple(strategy[name] for name in FIELDS)), noise
    return plan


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

    def set_plans(self, first: int, plans: Sequence[Plan], noise: float) -> None:
        for number, plan in enumerate(plans, first):
            self.simulation.plans[number] = packed(plan, noise)

    def apply(self, player: int, first: int, count: int) -> None:
        """Work out what these plans come to for the player, in the state last loaded."""
        apply_plans(self.simulation, self.workspace, self.compiled.world, player, first, count)

    def follow_now(self, plan: Plan, player: int) -> tuple[Plan, Fields]:
        """The phases that are left in the state last loaded, and the strategy for it."""
        self.set_plans(_SPARE_PLAN, [plan], OWN_NOISE)
        self.apply(player, _SPARE_PLAN, 1)
        follower = self.simulation.present[_SPARE_PLAN]
        values = as_numpy(follower.values.fields).tolist()
        return plan[follower.phase :], dict(zip(FIELDS, values, strict=True))

    def followed_script(self) -> ScriptPlan:
        """What `follow_now` last came to, as kernels read it."""
        return self.simulation.present[_SPARE_PLAN].script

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
