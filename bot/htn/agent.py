"""The paper's hybrid agent: NaiveMCTS maximises the evaluation of the task in force."""

from dataclasses import replace

from bot.htn.controller import Controller, Switch
from bot.htn.domain import DOMAIN, TASKS, GameDomain
from bot.htn.objective import TaskObjective, annotated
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
        self._controller = Controller(domain, TASKS[settings.freeze] if settings.freeze else None)
        self._objective = TaskObjective(settings)
        self._frame = 0
        self.switch: Switch | None = None
        """The change of task or plan on this frame, if any."""

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._search.prepare(state, deadline)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self.switch, self._frame, objective = None, state.time, None
        if state.idle_units(player):
            self.switch = self._controller.follow(self._objective.read(state, player))
            assert self._controller.task is not None
            objective = self._objective.of(self._controller.task, share=1.0)
        return self._search.act(state, player, deadline, objective)

    def thoughts(self) -> Thoughts | None:
        thoughts = self._search.thoughts()
        if thoughts and thoughts.value is not None:  # Summed terms have no bound.
            thoughts = replace(thoughts, value=max(-1.0, min(thoughts.value, 1.0)))
        if thoughts is None or self._controller.task is None:
            return thoughts
        return annotated(thoughts, self._controller.task, self.switch, self._frame)

    def close(self) -> None:
        self._search.close()
