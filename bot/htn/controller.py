"""Carrying out a plan: watch the task in force, move on when it is done, replan when it fails."""

from dataclasses import dataclass
from itertools import dropwhile

from bot.htn.domain import ATTACK, PLAY, GameDomain, Task
from bot.htn.planner import find_plan
from bot.htn.situation import Situation


@dataclass(frozen=True, kw_only=True)
class Switch:
    """A change of task or of plan."""

    task: Task
    reason: str
    follows_success: bool = False
    """Whether the task before it was done, and not dropped."""


class Controller:
    """With `frozen`, that task is in force for the whole game and nothing is planned."""

    def __init__(self, domain: GameDomain, frozen: Task | None = None) -> None:
        self._domain, self._frozen = domain, frozen
        self._steps: list[Task] = []
        self.task: Task | None = None

    def follow(self, now: Situation) -> Switch | None:
        """Call before each decision. `None` means that all stays as it was."""
        task, steps = self.task, self._steps
        switch = self._first(now) if task is None else self._review(task, now)
        if switch is None or (switch.task is task and self._steps == steps):
            return None
        self.task = switch.task
        return switch

    def _first(self, now: Situation) -> Switch:
        if self._frozen:
            return Switch(task=self._frozen, reason="the task is frozen")
        return self._replan(now, "the game begins")

    def _review(self, task: Task, now: Situation) -> Switch | None:
        if self._frozen:
            return None
        if not self._steps:
            return self._replan(now, "there was no plan")
        # Done comes first, since a finished defence also lacks the threat that it needs.
        if task.is_done(now):
            return self._move_on(now, f"{task.name} is done")
        if need := task.unmet_need(now):
            return self._replan(now, f"{task.name} needs {need}")
        return None

    def _move_on(self, now: Situation, cause: str) -> Switch:
        steps = _still_to_do(self._steps[1:], now)
        need = steps[0].unmet_need(now) if steps else None
        if need:
            cause = f"{cause}, but {steps[0].name} needs {need}"
        if need or not steps:
            return self._replan(now, cause, follows_success=True)
        self._steps = steps
        return Switch(task=steps[0], reason=cause, follows_success=True)

    def _replan(self, now: Situation, cause: str, *, follows_success: bool = False) -> Switch:
        plan = find_plan(self._domain, now, PLAY)
        self._steps = _still_to_do(list(plan.steps), now) if plan else []
        if plan and self._steps:
            task, names = self._steps[0], ", ".join(step.name for step in self._steps)
            outcome = f"new plan ({', '.join(plan.methods)}): {names}"
        else:
            task, outcome = self._domain.primitives[ATTACK.name], "no plan is possible"
        return Switch(task=task, reason=f"{cause}; {outcome}", follows_success=follows_success)


def _still_to_do(steps: list[Task], now: Situation) -> list[Task]:
    return list(dropwhile(lambda step: step.is_done(now), steps))
