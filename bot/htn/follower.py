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
from engine.compiled_state import cell_number
from engine.compiler.records import as_numpy
from engine.state import State

log = structlog.get_logger()


class PlanFollower:
    """Serves one player in one game."""

    def __init__(self, settings: PlanningSettings, domain: GameDomain) -> None:
        self._settings = settings
        self._controller = Controller(domain, TASKS[settings.freeze] if settings.freeze else None)
        self._reader: SituationReader | None = None
        self._task: Task | None = None
        self._frame = 0
        self.switch: Switch | None = None
        """The change of task or plan on this frame, if any."""

    def pass_frame(self) -> None:
        """Call in place of `summarise_turn` when there is nothing to decide."""
        self.switch = None

    def review(self, state: State, player: int, objective: Objective) -> Task:
        """Review the plan, and write the evaluation of the task in force into the objective."""
        size, self._frame = self._settings.for_map(state), state.time
        if self._reader is None:
            self._reader = SituationReader(state, player, self._settings.thresholds, size.targets)
            roles = list(self._reader.roles.values())
            as_numpy(objective.role_of_type)[: len(roles)] = roles
            objective.walks = size.walking_distances
        situation, goals_from = self._reader.read(state)
        self.switch = self._controller.follow(situation)
        self._task = task = self.switch.task if self.switch else self._task
        assert task is not None
        evaluation = task.evaluation(size)
        if self.switch:
            evaluation.form.write(objective, evaluation.weights)
        aim(objective, state, situation, goals_from, evaluation.form.heading)
        return task

    def annotate(self, thoughts: Thoughts) -> Thoughts:
        """Add the task and the reason for a switch, and log that. This is off the clock."""
        if self._task is None:
            return replace(thoughts, plan=None, reason=None)
        reason = self.switch.reason if self.switch else None
        if reason:
            log.debug("task", frame=self._frame, task=self._task.name, reason=reason)
        return replace(thoughts, plan=self._task.name, reason=reason)


def aim(
    objective: Objective, state: State, now: Situation, goals_from: GoalCandidates, heading: Heading
) -> None:
    """Fix the targets and goals for one decision, so that no playout has to look for them."""
    objective.stock_target, objective.base_target = now.stock_target, now.targets.bases
    objective.barracks_target = now.barracks_target
    objective.home_count = len(goals_from.homes)
    as_numpy(objective.homes)[: len(goals_from.homes)] = [
        tuple(
            cell_number(state, each.x, each.y) for each in (home, *goals_from.goals(home, heading))
        )
        for home in goals_from.homes
    ]
