"""The paper's hybrid agent: NaiveMCTS maximises the evaluation of the task in force."""

from dataclasses import replace

from bot.htn.domain import DOMAIN, GameDomain
from bot.htn.follower import PlanFollower
from bot.htn.settings import PlanningSettings
from bot.search.searcher import Searcher
from bot.search.settings import Abstraction, TreeSettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State


class HtnSettings(PlanningSettings, TreeSettings):
    def build(self, seed: int) -> "HtnAgent":
        return HtnAgent(self, seed)


class HtnAgent(Agent):
    def __init__(self, settings: HtnSettings, seed: int, domain: GameDomain = DOMAIN) -> None:
        self._settings, self._seed = settings, seed
        self._searcher: Searcher | None = None
        self._has_searched = False
        self.follower = PlanFollower(settings, domain)

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._searcher_for(state)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self._has_searched = bool(state.idle_units(player))
        if not self._has_searched:
            self.follower.pass_frame()
            return []
        searcher = self._searcher_for(state)
        self.follower.review(state, player, searcher.parameters.objective)
        return searcher.decide(state, player, deadline)

    def thoughts(self) -> Thoughts | None:
        if not (self._searcher and self._has_searched):
            return None
        thoughts = self._searcher.thoughts()
        # Summed terms have no bound.
        value = None if thoughts.value is None else max(-1.0, min(thoughts.value, 1.0))
        return self.follower.annotate(replace(thoughts, value=value))

    def close(self) -> None:
        if self._searcher:
            self._searcher.close()
        self._searcher = None

    def _searcher_for(self, state: State) -> Searcher:
        if self._searcher is None:
            self._searcher = Searcher(state, self._seed, self._settings.threads)
            parameters = self._searcher.parameters
            self._settings.write_constants(parameters)
            Abstraction(unrestricted="all").write_abstraction(parameters, state.table)
            parameters.objective.share = 1.0
        return self._searcher
