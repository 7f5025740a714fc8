"""The hybrid agent: before each decision, the task in force sets up the search."""

from dataclasses import replace

import structlog

from bot.htn.controller import Controller, Switch
from bot.htn.domain import DOMAIN, TASKS, GameDomain, Task
from bot.htn.forms import Heading
from bot.htn.settings import SizeSettings, TaskKey, Thresholds
from bot.htn.situation import Situation
from bot.htn.survey import Landmarks, Surveyor
from bot.search.objective import Objective
from bot.search.searcher import Searcher
from bot.search.settings import Material, TreeSettings
from bot.settings import AgentSettings
from engine.agent import Agent, Thoughts
from engine.budget import Deadline
from engine.orders import Order
from engine.records import as_numpy
from engine.state import State

log = structlog.get_logger()


class HtnSettings(AgentSettings, TreeSettings):
    freeze: TaskKey | None = None
    """Keep to this one task for the whole game, with no planning."""
    thresholds: Thresholds = Thresholds()
    evaluation: Material = Material()
    small: SizeSettings
    mid: SizeSettings
    big: SizeSettings

    def build(self, seed: int) -> "HtnAgent":
        return HtnAgent(self, seed)

    def for_map(self, state: State) -> SizeSettings:
        sizes = {"small": self.small, "mid": self.mid, "big": self.big}
        return sizes[self.thresholds.size_of(state.width + state.height)]


class HtnAgent(Agent):
    def __init__(self, settings: HtnSettings, seed: int, domain: GameDomain = DOMAIN) -> None:
        self._settings, self._seed = settings, seed
        self._controller = Controller(domain, TASKS[settings.freeze] if settings.freeze else None)
        self._searcher: Searcher | None = None
        self._surveyor: Surveyor | None = None
        self._searched_at: int | None = None
        self.task: Task | None = None
        self.switch: Switch | None = None
        """The change of task or plan that the last `act` made, if any."""

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._searcher_for(state)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        self._searched_at = self.switch = None
        if not state.idle_units(player):
            return []
        searcher, size = self._searcher_for(state), self._settings.for_map(state)
        if self._surveyor is None:
            self._surveyor = Surveyor(state, player, self._settings.thresholds, size.targets)
            roles = list(self._surveyor.roles.values())
            as_numpy(searcher.parameters.objective.role_of_kind)[: len(roles)] = roles
        situation, landmarks = self._surveyor.survey(state)
        if switch := self._controller.follow(situation):
            self.switch, self.task = switch, switch.task
            _take_up(switch.task, size, searcher, state)
        assert self.task is not None
        heading = self.task.tactic(size).form.heading
        aim(searcher.parameters.objective, situation, landmarks, heading)
        self._searched_at = state.time
        return searcher.decide(state, player, deadline)

    def thoughts(self) -> Thoughts | None:
        if self._searched_at is None or self._searcher is None or self.task is None:
            return None
        reason = self.switch.reason if self.switch else None
        if reason:
            log.debug("task", frame=self._searched_at, task=self.task.name, reason=reason)
        thoughts = self._searcher.thoughts()
        # Summed terms have no bound.
        value = None if thoughts.value is None else max(-1.0, min(thoughts.value, 1.0))
        return replace(thoughts, value=value, plan=self.task.name, reason=reason)

    def close(self) -> None:
        if self._searcher:
            self._searcher.close()
        self._searcher = None

    def _searcher_for(self, state: State) -> Searcher:
        if self._searcher is None:
            self._searcher = Searcher(state, self._seed, self._settings.threads)
            self._settings.write_constants(self._searcher.parameters)
            self._settings.evaluation.write_weights(self._searcher.parameters)
        return self._searcher


def _take_up(task: Task, size: SizeSettings, searcher: Searcher, state: State) -> None:
    tactic, objective = task.tactic(size), searcher.parameters.objective
    tactic.write_abstraction(searcher.parameters, state.table)
    tactic.form.write(objective, tactic.weights)
    objective.share, objective.walks = 1 - tactic.material, size.walking_distances


def aim(objective: Objective, now: Situation, landmarks: Landmarks, heading: Heading) -> None:
    """Fix the targets and goals for one decision, so that no playout has to look for them."""
    objective.stock_target, objective.base_target = now.stock_target, now.targets.bases
    objective.barracks_target = now.barracks_target
    objective.home_count = len(landmarks.homes)
    stride = now.width + 1
    as_numpy(objective.homes)[: len(landmarks.homes)] = [
        tuple(
            (unit.y + 1) * stride + unit.x + 1 for unit in (home, *landmarks.goals(home, heading))
        )
        for home in landmarks.homes
    ]
