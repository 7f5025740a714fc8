"""The hybrid agent on the scripts of `a3n`: each task bounds the strategy and steers the fights."""

from bot.htn.domain import DOMAIN, GameDomain
from bot.htn.follower import PlanFollower
from bot.htn.settings import Conducts, PlanningSettings
from bot.strategy.agent import StrategyAgent, StrategyAgentSettings
from bot.strategy.fight.searcher import FightSearcher
from bot.strategy.strategies import Genes, bounded
from engine.agent import Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State


class GuidedHtnSettings(StrategyAgentSettings, PlanningSettings):
    conduct: Conducts = Conducts()

    def build(self, seed: int) -> "GuidedHtnAgent":
        return GuidedHtnAgent(self, seed)


class GuidedHtnAgent(StrategyAgent):
    def __init__(self, settings: GuidedHtnSettings, seed: int, domain: GameDomain = DOMAIN) -> None:
        super().__init__(settings, seed)
        self._conducts, self._max_unrestricted = settings.conduct, settings.fight.max_unrestricted
        self.follower = PlanFollower(settings, domain)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self.follower.pass_frame()
        return super().act(state, player, deadline)

    def steer(self, strategy: Genes, fights: FightSearcher, state: State, player: int) -> Genes:
        conduct = self.follower.review(state, player, fights.objective).conduct(self._conducts)
        fights.objective.share = 1 - conduct.material
        fights.limit_unrestricted(min(conduct.unrestricted, self._max_unrestricted))
        return bounded(strategy, conduct.at_least, conduct.at_most)

    def thoughts(self) -> Thoughts | None:
        thoughts = super().thoughts()
        return thoughts and self.follower.annotate(thoughts)
