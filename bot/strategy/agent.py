"""The project's strongest agent: a strategy chosen by simulation, and guided A3N in fights."""

import time
from dataclasses import replace

from pydantic import Field

from bot.scripts.family.fighting import LONGEST_HOLD
from bot.search.guided.skirmish import MAX_HEATS
from bot.search.guided.tactician import FightSettings, Tactician
from bot.settings import AgentSettings, Probability
from bot.strategy.beliefs import Beliefs
from bot.strategy.knowledge import Knowledge
from bot.strategy.lab import OWN_NOISE, Lab, plan_of
from bot.strategy.opponents import ModelSettings, OpponentModel
from bot.strategy.strategies import Genes, describe
from bot.strategy.strategist import Strategist, StrategySettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.limits import MAX_NUMBER
from engine.maps import from_drawing
from engine.orders import Action, Order
from engine.state import State

_REHEARSAL = "b w . W B"


class StrategyAgentSettings(AgentSettings, Knowledge):
    enemy_noise: float = Field(default=0.05, ge=0)
    """How erratic simulated enemies are in fights."""
    fight_share: Probability = 0.75
    """The most of a frame's budget that a fight may take; the rest goes to strategy."""
    frame_limit: int | None = Field(default=None, ge=1, le=MAX_NUMBER)
    """Servers never tell it. Without it, the competitions' usual one for the width is assumed."""
    strategy: StrategySettings = StrategySettings()
    fight: FightSettings = FightSettings()
    opponent: ModelSettings = ModelSettings()

    def build(self, seed: int) -> Agent:
        return StrategyAgent(self, seed)

    def rehearse(self, state: State, deadline: Deadline) -> None:
        """With every layer on and units in contact, whatever these settings leave out."""
        every_layer = {"strategy": StrategySettings(), "fight": FightSettings()}
        AgentSettings.rehearse(
            self.model_copy(update=every_layer), from_drawing(_REHEARSAL), deadline
        )


class _Mind:
    """The layers, for one map."""

    def __init__(self, settings: StrategyAgentSettings, state: State, seed: int) -> None:
        portfolio = settings.strategies()
        enemies = [plan_of(genes, settings.enemy_noise) for genes in portfolio]
        self.lab = lab = Lab(state, settings.weights(), settings.strategy.horizon)
        lab.staff.frame_limit = settings.frame_limit or lab.staff.frame_limit
        lab.set_plans(0, portfolio, settings.enemy_noise)
        self.model = OpponentModel(settings.opponent, lab, len(portfolio), seed)
        self.strategist = Strategist(settings.strategy, lab, portfolio, self.model, seed)
        self.tactician = Tactician(settings.fight, lab.mirror, lab.staff, enemies, seed)


class StrategyAgent(Agent):
    def __init__(self, settings: StrategyAgentSettings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._mind: _Mind | None = None
        self._beliefs: Beliefs | None = None
        self._in_force: Genes | None = None
        self._thoughts: Thoughts | None = None

    def prepare(self, state: State, deadline: Deadline) -> None:
        latest = time.perf_counter() + self._settings.strategy.pregame_seconds
        if deadline.iterations is None:
            deadline = replace(deadline, at=min(deadline.at, latest))
        self._beliefs = Beliefs(state, is_complete=True)
        self._mind_for(state).strategist.think(None, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self._beliefs = self._beliefs or Beliefs(state, is_complete=False)
        seen, state = state, self._beliefs.complete(state, player)
        mind = self._mind_for(state)
        mind.model.observe(seen)
        self._thoughts = self._take_up(mind.strategist)
        orders, playouts = [], 0
        if state.idle_units(player):
            orders, playouts = self._fight(mind, state, player, deadline), mind.tactician.playouts
            self._thoughts = replace(self._thoughts, unrestricted=mind.tactician.unrestricted())
        mind.model.expect(state, 1 - player, deadline)
        slices = mind.strategist.think(player, deadline.after(playouts))
        self._thoughts = replace(self._thoughts, iterations=playouts + slices)
        if state is not seen:
            # A unit may reach further than it sees.
            imagined = {(unit.x, unit.y) for unit in state.units[len(seen.units) :]}
            orders = [each for each in orders if _target_of(each, seen) not in imagined]
        return [_alert(order) for order in orders]

    def steer(self, strategy: Genes, tactician: Tactician, state: State, player: int) -> Genes:
        """The strategy to give this decision's orders by. A subclass may change the race's."""
        return strategy

    def thoughts(self) -> Thoughts | None:
        return self._thoughts

    def close(self) -> None:
        self._mind = None

    def _mind_for(self, state: State) -> _Mind:
        if self._mind is None:
            self._mind = _Mind(self._settings, state, self._seed)
        self._mind.lab.load(state)
        return self._mind

    def _take_up(self, strategist: Strategist) -> Thoughts:
        """Put the race's leader in force."""
        reason = None
        if strategist.strategy != self._in_force:
            gain = strategist.gain
            reason = (
                "first of the portfolio"
                if gain is None
                else f"{gain:.0%} better in simulated games"
            )
        self._in_force = strategist.strategy
        return Thoughts(
            value=2 * strategist.value - 1, plan=describe(self._in_force), reason=reason
        )

    def _fight(self, mind: _Mind, state: State, player: int, deadline: Deadline) -> list[Order]:
        strategy = self.steer(mind.strategist.strategy, mind.tactician, state, player)
        plan = plan_of(strategy, OWN_NOISE)
        enemies = mind.model.draw(MAX_HEATS)
        return mind.tactician.decide(player, plan, enemies, deadline, self._settings.fight_share)


def _target_of(order: Order, state: State) -> tuple[int, int] | None:
    unit = state.by_id[order.unit_id]
    return order.target(unit.x, unit.y)


def _alert(order: Order) -> Order:
    """Long waits only save time in simulations. A real unit looks again on the next frame."""
    return (
        Order.wait(order.unit_id)
        if order.action == Action.WAIT and order.parameter > LONGEST_HOLD
        else order
    )
