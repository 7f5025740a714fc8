"""The project's strongest agent: a strategy chosen by simulation, and guided A3N in fights."""

import time
from dataclasses import replace

from pydantic import Field

from bot.search.threads import ThreadTeam
from bot.settings import AgentSettings, Probability
from bot.strategy.beliefs import Beliefs
from bot.strategy.fight.searcher import FightResult, FightSearcher, Guidance
from bot.strategy.fight.workspace import MAX_TRIALS, FightSettings
from bot.strategy.learnt import LearntSettings
from bot.strategy.opponents import ModelSettings, OpponentModel
from bot.strategy.script.fighting import LONGEST_HOLD
from bot.strategy.searcher import StrategySearcher, StrategySearchSettings
from bot.strategy.simulator import GameSimulator
from bot.strategy.strategies import Genes, describe
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.limits import MAX_NUMBER
from engine.maps import from_drawing
from engine.orders import Action, Order
from engine.state import State

_UNITS_IN_CONTACT = "b w . W B"


class StrategyAgentSettings(AgentSettings, LearntSettings):
    enemy_noise: float = Field(default=0.05, ge=0)
    """How erratic simulated enemies are in fights."""
    fight_share: Probability = 0.75
    """The most of a frame's budget that a fight may take; the rest goes to strategy."""
    threads: int = Field(default=1, ge=1, le=64)
    """Each has a race of strategies of its own. Fights are searched on one."""
    frame_limit: int | None = Field(default=None, ge=1, le=MAX_NUMBER)
    """Servers never tell it. Without it, the competitions' usual one for the width is assumed."""
    strategy: StrategySearchSettings = StrategySearchSettings()
    fight: FightSettings = FightSettings()
    opponent: ModelSettings = ModelSettings()

    def build(self, seed: int) -> Agent:
        return StrategyAgent(self, seed)

    def call_all_kernels(self, state: State, deadline: Deadline) -> None:
        """With every layer on and units in contact, whatever these settings leave out."""
        every_layer = {"strategy": StrategySearchSettings(), "fight": FightSettings()}
        AgentSettings.call_all_kernels(
            self.model_copy(update=every_layer), from_drawing(_UNITS_IN_CONTACT), deadline
        )


class _Layers:
    """The layers, for one map."""

    def __init__(self, settings: StrategyAgentSettings, state: State, seed: int) -> None:
        portfolio = settings.strategies()
        networks, horizon = settings.weights(), settings.strategy.horizon
        self._simulators = [
            GameSimulator(state, networks, horizon) for _ in range(settings.threads)
        ]
        for simulator in self._simulators:
            judge = simulator.workspace.judge
            judge.frame_limit = settings.frame_limit or judge.frame_limit
            simulator.set_plans(0, portfolio, settings.enemy_noise)
        self.team = ThreadTeam(settings.threads)
        self.model = OpponentModel(settings.opponent, self._simulators[0], len(portfolio), seed)
        self.strategies = StrategySearcher(
            settings.strategy, self._simulators, portfolio, self.model, seed
        )
        self.fights = FightSearcher(settings.fight, self._simulators[0], settings.fight_share, seed)

    def load(self, state: State) -> None:
        first, *others = self._simulators
        first.load(state)
        for simulator in others:
            simulator.follow(first)


class StrategyAgent(Agent):
    def __init__(self, settings: StrategyAgentSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._layers: _Layers | None = None
        self._beliefs: Beliefs | None = None
        self._in_force: Genes | None = None
        self._thoughts: Thoughts | None = None

    def prepare(self, state: State, deadline: Deadline) -> None:
        latest = time.perf_counter() + self._settings.strategy.pregame_seconds
        if deadline.iterations is None:
            deadline = replace(deadline, at=min(deadline.at, latest))
        self._beliefs = Beliefs(state, is_complete=True)
        layers = self._layers_for(state)
        layers.strategies.think(None, deadline, layers.team)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        return self.decide(state, self.believe(state, player), player, deadline, Guidance())

    def believe(self, seen: State, player: int) -> State:
        """The state with what fog is thought to hide. Call once a frame."""
        self._beliefs = self._beliefs or Beliefs(seen, is_complete=False)
        return self._beliefs.complete(seen, player)

    def decide(
        self, seen: State, state: State, player: int, deadline: Deadline, guidance: Guidance
    ) -> list[Order]:
        """`state` is what `believe` made of `seen`."""
        layers = self._layers_for(state)
        layers.model.observe(seen)
        thoughts, fight = self._adopt_leader(layers.strategies), FightResult([])
        if state.idle_units(player):
            strategy, enemies = layers.strategies.strategy, layers.model.draw(MAX_TRIALS)
            fight = layers.fights.decide(player, strategy, enemies, deadline, guidance)
        layers.model.expect(state, 1 - player, deadline)
        slices = layers.strategies.think(player, deadline.after(fight.playouts), layers.team)
        self._thoughts = replace(
            thoughts, iterations=fight.playouts + slices, unrestricted=fight.unrestricted
        )
        orders = fight.orders
        # A unit may reach further than it sees.
        if imagined := {(unit.x, unit.y) for unit in state.units[len(seen.units) :]}:
            orders = [each for each in orders if _target_of(each, seen) not in imagined]
        return [_without_long_wait(order) for order in orders]

    def thoughts(self) -> Thoughts | None:
        if not (self._thoughts and self._thoughts.unrestricted and self._layers):
            return self._thoughts
        return replace(self._thoughts, options=self._layers.fights.options())

    def close(self) -> None:
        if self._layers is not None:
            self._layers.team.close()
        self._layers = None

    def _layers_for(self, state: State) -> _Layers:
        if self._layers is None:
            self._layers = _Layers(self._settings, state, self._seed)
        self._layers.load(state)
        return self._layers

    def _adopt_leader(self, strategies: StrategySearcher) -> Thoughts:
        """Put the race's leader in force."""
        reason = None
        if strategies.strategy != self._in_force:
            gain = strategies.gain
            reason = (
                "first of the portfolio"
                if gain is None
                else f"{gain:.0%} better in simulated games"
            )
        self._in_force = strategies.strategy
        return Thoughts(
            value=2 * strategies.value - 1, plan=describe(self._in_force), reason=reason
        )


def _target_of(order: Order, state: State) -> tuple[int, int] | None:
    unit = state.by_id[order.unit_id]
    return order.target(unit.x, unit.y)


def _without_long_wait(order: Order) -> Order:
    """Long waits only save time in simulations. A real unit looks again on the next frame."""
    return (
        Order.wait(order.unit_id)
        if order.action == Action.WAIT and order.parameter > LONGEST_HOLD
        else order
    )
