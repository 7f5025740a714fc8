"""The layers of `a3n` on one map, and how they share a frame's time."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from bot.search.threads import ThreadTeam
from bot.settings import Probability
from bot.strategy.fight.searcher import FightSearcher, Guidance, Shares
from bot.strategy.fight.workspace import FightSettings
from bot.strategy.learnt import LearntSettings
from bot.strategy.opponents import ModelSettings, OpponentModel
from bot.strategy.plans import Plan
from bot.strategy.race import Propose
from bot.strategy.script.fighting import LONGEST_HOLD
from bot.strategy.script.workspace import Networks
from bot.strategy.searcher import StrategySearcher, StrategySearchSettings
from bot.strategy.simulation import SLICE_FRAMES
from bot.strategy.simulator import GameSimulator
from bot.strategy.strategies import Fields
from engine.agent import Thoughts
from engine.budget import Deadline
from engine.kernels.timer import start_timer
from engine.limits import MAX_NUMBER
from engine.orders import Action, Order
from engine.state import State


class LayerSettings(LearntSettings):
    enemy_noise: float = Field(default=0.07, ge=0)
    """How erratic simulated enemies are in fights."""
    fight_share: Probability = 0.85
    """The most of a frame's budget that a fight may take; the rest goes to strategy."""
    ponder_share: Probability = 0.75
    """The same on frames when the fighters are all busy."""
    threads: int = Field(default=1, ge=1, le=64)
    """Each has a race of strategies and bandits of its own."""
    frame_limit: int | None = Field(default=None, ge=1, le=MAX_NUMBER)
    """Servers never tell it. Without it, the competitions' usual one for the width is assumed."""
    strategy: StrategySearchSettings = StrategySearchSettings()
    fight: FightSettings = FightSettings()
    opponent: ModelSettings = ModelSettings()


class Layers:
    """The race of plans is between these entrants and the proposals."""

    def __init__(
        self,
        settings: LayerSettings,
        state: State,
        networks: Networks,
        seed: int,
        entrants: Sequence[Plan],
        propose: Propose,
    ) -> None:
        self._settings, portfolio = settings, settings.plans()
        horizon = settings.strategy.horizon
        self._simulators = [
            GameSimulator(state, networks, horizon) for _ in range(settings.threads)
        ]
        for simulator in self._simulators:
            survey = simulator.workspace.judge.survey
            survey.frame_limit = settings.frame_limit or survey.frame_limit
            simulator.set_plans(0, portfolio, settings.enemy_noise)
        first, self._team = self._simulators[0], ThreadTeam(settings.threads)
        self._model = OpponentModel(settings.opponent, first, len(portfolio), seed)
        shares = Shares(settings.fight_share, settings.ponder_share)
        self._fights = FightSearcher(settings.fight, self._simulators, shares, self._model, seed)
        self.plans = StrategySearcher(
            settings.strategy, self._simulators, entrants, propose, self._model, seed
        )
        self._followed: Plan = ()
        self._next_review = 0
        self.strategy: Fields = {}
        self._thoughts: Thoughts | None = None

    def load(self, state: State, deadline: Deadline) -> None:
        first, *others = self._simulators
        start_timer(first.timer, deadline.at)
        first.load(state)
        for simulator in others:
            simulator.follow(first)

    def prepare(self, deadline: Deadline) -> None:
        latest = time.perf_counter() + self._settings.strategy.pregame_seconds
        if deadline.iterations is None:
            deadline = replace(deadline, at=min(deadline.at, latest))
        self.plans.think(None, deadline, self._team)

    def follow_plan(self, player: int, frame: int, *, at_once: bool = False) -> None:
        """Drop the phases that have ended and choose the strategy, as often as simulations do."""
        if self.plans.plan == self._followed and frame < self._next_review and not at_once:
            return
        self._followed, self.strategy = self._simulators[0].follow_now(self.plans.plan, player)
        self._next_review = frame + SLICE_FRAMES
        if self._followed != self.plans.plan:
            self.plans.impose(self._followed)

    def decide(
        self, seen: State, state: State, player: int, deadline: Deadline, guidance: Guidance
    ) -> list[Order]:
        """`state`, which is loaded, is `seen` with what fog is thought to hide."""
        self._model.observe(seen)
        self._model.apply_plans(1 - player)
        value = 2 * self.plans.value - 1
        script = self._simulators[0].followed_script()
        fight = self._fights.decide(player, script, guidance, deadline, self._team)
        self._model.expect(state, 1 - player, deadline)
        slices = self.plans.think(player, deadline.after(fight.playouts), self._team)
        self._thoughts = Thoughts(
            value=value, iterations=fight.playouts + slices, unrestricted=fight.unrestricted
        )
        orders = fight.orders
        # A unit may reach further than it sees.
        if imagined := {(unit.x, unit.y) for unit in state.units[len(seen.units) :]}:
            orders = [each for each in orders if _target_of(each, seen) not in imagined]
        return [_without_long_wait(order) for order in orders]

    def thoughts(self) -> Thoughts | None:
        if not (self._thoughts and self._thoughts.unrestricted):
            return self._thoughts
        return replace(self._thoughts, options=self._fights.options(), expected=self._fights.line())

    def close(self) -> None:
        self._team.close()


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
