"""The hybrid agent on the scripts of `a3n`: each task bounds the strategy and steers the fights."""

from bot.htn.domain import DOMAIN, GameDomain
from bot.htn.follower import PlanFollower
from bot.htn.settings import Conducts, PlanningSettings
from bot.strategy.agent import StrategyAgent, StrategyAgentSettings
from bot.strategy.fight.searcher import Guidance
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State


class GuidedHtnSettings(StrategyAgentSettings, PlanningSettings):
    conduct: Conducts = Conducts()

    def build(self, seed: int) -> "GuidedHtnAgent":
        return GuidedHtnAgent(self, seed)


class GuidedHtnAgent(Agent):
    def __init__(self, settings: GuidedHtnSettings, seed: int, domain: GameDomain = DOMAIN) -> None:
        self._a3n, self._conducts = StrategyAgent(settings, seed), settings.conduct
        self.follower = PlanFollower(settings, domain)

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._a3n.prepare(state, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        believed, guidance = self._a3n.believe(state, player), Guidance()
        if task := self.follower.review(believed, player):
            conduct = task.conduct(self._conducts)
            guidance = Guidance(
                at_least=conduct.at_least,
                at_most=conduct.at_most,
                max_unrestricted=conduct.unrestricted,
                objective=self.follower.objective(share=1 - conduct.material),
            )
        return self._a3n.decide(state, believed, player, deadline, guidance)

    def thoughts(self) -> Thoughts | None:
        thoughts = self._a3n.thoughts()
        return thoughts and self.follower.annotate(thoughts)

    def close(self) -> None:
        self._a3n.close()
