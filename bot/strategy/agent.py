"""The project's strongest agent: a strategy chosen by simulation, and guided A3N in fights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.settings import AgentSettings
from bot.strategy.beliefs import Beliefs
from bot.strategy.fight.searcher import Guidance
from bot.strategy.fight.workspace import FightSettings
from bot.strategy.layers import Layers, LayerSettings
from bot.strategy.outline import gist, outline
from bot.strategy.plans import Plan
from bot.strategy.race import Propose
from bot.strategy.searcher import StrategySearchSettings
from bot.strategy.strategies import Fields, variation
from bot.strategy.study import Study, StudySettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.maps import from_drawing
from engine.orders import Order
from engine.state import State

_UNITS_IN_CONTACT = "b w . W B"


class StrategyAgentSettings(AgentSettings, LayerSettings):
    study: StudySettings = StudySettings()

    def build(self, seed: int) -> Agent:
        return StrategyAgent(self, seed)

    def call_all_kernels(self, state: State, deadline: Deadline) -> None:
        """With every layer on and units in contact, whatever these settings leave out."""
        every_layer = {
            "strategy": StrategySearchSettings(),
            "fight": FightSettings(),
            "fight_share": 0.5,
            "threads": 2,
        }
        AgentSettings.call_all_kernels(
            self.model_copy(update=every_layer), from_drawing(_UNITS_IN_CONTACT), deadline
        )


class StrategyAgent(Agent):
    """A subclass may bring plans of its own, and guide the fights."""

    def __init__(self, settings: StrategyAgentSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._networks = settings.weights()
        self._layers: Layers | None = None
        self._beliefs: Beliefs | None = None
        self._plan: Plan = ()
        self._reason: str | None = None
        self._last_outlined: tuple[Plan, Fields] | None = None

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._beliefs = Beliefs(state, is_complete=True)
        settings = self._settings
        study = Study(settings.study, state, self._networks)
        self._networks = study.networks(settings.plans(), deadline, settings.threads)
        self._layers_for(state, 0, deadline).prepare(deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self._beliefs = self._beliefs or Beliefs(state, is_complete=False)
        believed = self._beliefs.complete(state, player)
        layers = self._layers_for(believed, player, deadline)
        guidance = self.review(layers, believed, player)
        return layers.decide(state, believed, player, deadline, guidance)

    def thoughts(self) -> Thoughts | None:
        if self._layers is None or (thoughts := self._layers.thoughts()) is None:
            return None
        if (followed := (self._plan, self._layers.strategy)) != self._last_outlined:
            self._last_outlined, thoughts = followed, replace(thoughts, tree=outline(*followed))
        return self.explain(thoughts)

    def close(self) -> None:
        if self._layers is not None:
            self._layers.close()
        self._layers = None

    def first_plans(self, state: State, player: int) -> tuple[Sequence[Plan], Propose]:
        """The race's entrants, and where further challengers come from."""
        portfolio = self._settings.plans()
        return portfolio, partial(variation, portfolio)

    def review(self, layers: Layers, state: State, player: int) -> Guidance:
        """Put the race's leader in force."""
        plans, self._reason = layers.plans, None
        if plans.plan != self._plan:
            self._plan, self._reason = plans.plan, race_reason(plans.gain)
        layers.follow_plan(player, state.time)
        return Guidance()

    def explain(self, thoughts: Thoughts) -> Thoughts:
        return replace(thoughts, plan=gist(self._plan[0]), reason=self._reason)

    def _layers_for(self, state: State, player: int, deadline: Deadline) -> Layers:
        if self._layers is None:
            plans = self.first_plans(state, player)
            self._layers = Layers(self._settings, state, self._networks, self._seed, *plans)
        self._layers.load(state, deadline)
        return self._layers


def race_reason(gain: float | None) -> str:
    return "first of the portfolio" if gain is None else f"{gain:.0%} better in simulated games"
