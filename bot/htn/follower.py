"""What both hybrid agents share: following the plan, and telling a search what to maximise."""

from dataclasses import replace

import structlog

from bot.htn.controller import Controller, Switch
from bot.htn.domain import TASKS, GameDomain, Task
from bot.htn.forms import Heading
from bot.htn.reading import GoalCandidates, SituationReader
from bot.htn.settings import PlanningSettings
from bot.htn.situation import Situation
from bot.search.objective import Objective
from engine.agent import Thoughts
from engine.compiler.records import as_numpy
from engine.kernels.world import cell_number
from engine.state import State

log = structlog.get_logger()


class PlanFollower:
    """Serves one player in one game."""

    def __init__(self, settings: PlanningSettings, domain: GameDomain) -> None:
        self._settings = settings
        self._controller = Controller(domain, TASKS[settings.freeze] if settings.freeze else None)
        self._reader: SituationReader | None = None
        self._task: Task | None = None
        self._objective = Objective.new()
        self._frame = 0
        self.switch: Switch | None = None
        """The change of task or plan on this frame, if any."""

    def review(self, state: State, player: int) -> Task | None:
        """Review the plan, and give the task in force; `None` if there is nothing to decide."""
        self.switch = None
        if not state.idle_units(player):
            return None
        size, self._frame = self._settings.for_map(state), state.time
        if self._reader is None:
            self._reader = SituationReader(state, player, self._settings.thresholds, size.targets)
            self._objective.walks = size.walking_distances
        situation, candidates = self._reader.read(state)
        self.switch = self._controller.follow(situation)
        self._task = task = self.switch.task if self.switch else self._task
        assert task is not None
        evaluation = task.evaluation(size)
        if self.switch:
            evaluation.form.write(self._objective, evaluation.weights)
        set_goals(self._objective, situation, candidates, evaluation.form.heading)
        return task

    def objective(self, share: float) -> Objective:
        """The evaluation of the task in force, as that share of a playout's value."""
        self._objective.share = share
        return self._objective

    def annotate(self, thoughts: Thoughts) -> Thoughts:
        """Add the task and the reason for a switch, and log that. This is off the clock."""
        if self._task is None:
            return replace(thoughts, plan=None, reason=None)
        reason = self.switch.reason if self.switch else None
        if reason:
            log.debug("task", frame=self._frame, task=self._task.name, reason=reason)
        return replace(thoughts, plan=self._task.name, reason=reason)


def set_goals(
    objective: Objective, now: Situation, candidates: GoalCandidates, heading: Heading
) -> None:
    """Fix the targets and goals for one decision, so that no playout has to look for them."""
    objective.stock_target, objective.base_target = now.stock_target, now.targets.bases
    objective.barracks_target = now.barracks_target
    objective.home_count = len(candidates.homes)
    as_numpy(objective.homes)[: len(candidates.homes)] = [
        tuple(
            cell_number(now.width, each.x, each.y)
            for each in (home, *candidates.goals(home, heading))
        )
        for home in candidates.homes
    ]
