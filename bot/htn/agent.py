"""The paper's hybrid agent: NaiveMCTS maximises the evaluation of the task in force."""

from dataclasses import replace

from bot.htn.domain import DOMAIN, GameDomain
from bot.htn.follower import PlanFollower
from bot.htn.settings import PlanningSettings
from bot.search.agent import SearchAgent, SearchSettings
from bot.search.settings import TreeSettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.state import State


class HtnSettings(PlanningSettings, TreeSettings):
    def build(self, seed: int) -> "HtnAgent":
        return HtnAgent(self, seed)


class HtnAgent(Agent):
    def __init__(self, settings: HtnSettings, seed: int, domain: GameDomain = DOMAIN) -> None:
        tree = settings.model_dump(include=set(TreeSettings.model_fields))
        self._search = SearchAgent(SearchSettings(unrestricted="all", **tree), seed)
        self.follower = PlanFollower(settings, domain)

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._search.prepare(state, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self.follower.review(state, player)
        return self._search.act(state, player, deadline, self.follower.objective(share=1.0))

    def thoughts(self) -> Thoughts | None:
        thoughts = self._search.thoughts()
        if thoughts and thoughts.value is not None:  # Summed terms have no bound.
            thoughts = replace(thoughts, value=max(-1.0, min(thoughts.value, 1.0)))
        return thoughts and self.follower.annotate(thoughts)

    def close(self) -> None:
        self._search.close()
