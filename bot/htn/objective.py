"""What both hybrid agents share: reading the state, and telling a search what to maximise."""

from dataclasses import replace

import structlog

from bot.htn.controller import Switch
from bot.htn.domain import Task
from bot.htn.forms import Heading
from bot.htn.reading import GoalCandidates, SituationReader
from bot.htn.settings import PlanningSettings, SizeSettings
from bot.htn.situation import Situation
from bot.search.objective import Objective
from engine.agent import Thoughts
from engine.compiler.records import as_numpy
from engine.kernels.world import cell_number
from engine.state import State

log = structlog.get_logger()


class TaskObjective:
    """Serves one player in one game."""

    def __init__(self, settings: PlanningSettings) -> None:
        self._settings = settings
        self._reader: SituationReader | None = None
        self._reading: tuple[SizeSettings, Situation, GoalCandidates]
        self._task: Task | None = None
        self._objective = Objective.new()

    def read(self, state: State, player: int) -> Situation:
        size = self._settings.for_map(state)
        if self._reader is None:
            self._reader = SituationReader(state, player, self._settings.thresholds, size.targets)
            self._objective.walks = size.walking_distances
        self._reading = size, *self._reader.read(state)
        return self._reading[1]

    def of(self, task: Task, share: float) -> Objective:
        """The task's evaluation in the state last read, as that share of a playout's value."""
        size, situation, candidates = self._reading
        evaluation, self._objective.share = task.evaluation(size), share
        if share > 0:
            if task is not self._task:
                self._task = task
                evaluation.form.write(self._objective, evaluation.weights)
            set_goals(self._objective, situation, candidates, evaluation.form.heading)
        return self._objective


def annotated(thoughts: Thoughts, task: Task, switch: Switch | None, frame: int) -> Thoughts:
    """Add the task and the reason for a switch, and log that. This is off the clock."""
    if switch:
        log.debug("task", frame=frame, task=task.name, reason=switch.reason)
    return replace(thoughts, plan=task.name, reason=switch.reason if switch else None)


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
