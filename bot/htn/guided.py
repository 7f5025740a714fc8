"""The hybrid agent on the layers of `a3n`, whose simulations choose among the planner's plans."""

import random
from collections.abc import Sequence
from itertools import dropwhile
from typing import Literal

from pydantic import Field

from bot.htn.controller import Switch
from bot.htn.domain import DOMAIN, TASKS, GameDomain, Task
from bot.htn.objective import TaskObjective, annotated
from bot.htn.options import OPTIONS
from bot.htn.proposals import Proposals
from bot.htn.settings import Conducts, PlanningSettings
from bot.strategy.agent import StrategyAgent, StrategyAgentSettings, race_reason
from bot.strategy.fight.searcher import Guidance
from bot.strategy.layers import Layers
from bot.strategy.plans import Plan
from bot.strategy.race import Propose
from bot.strategy.searcher import StrategySearcher
from engine.agent import Thoughts
from engine.state import State

_UNITS_PER_FRAME = 20
"""Reading a state takes time for each unit, so a crowd is read only every few frames."""


class GuidedHtnSettings(StrategyAgentSettings, PlanningSettings):
    methods: Literal["options", "paper"] = "options"
    """Whether simulation chooses among the methods, or those of the paper rule."""
    conduct: Conducts = Conducts()
    value_fall: float = Field(default=0.25, gt=0, le=1)
    """A plan is given up when its value in simulated games, from 0 to 1, falls this far."""

    def build(self, seed: int) -> "GuidedHtnAgent":
        return GuidedHtnAgent(self, seed)


class GuidedHtnAgent(StrategyAgent):
    def __init__(
        self, settings: GuidedHtnSettings, seed: int, domain: GameDomain | None = None
    ) -> None:
        """Without a domain, it is the one that the setting `methods` names."""
        super().__init__(settings, seed)
        domain = domain or (DOMAIN if settings.methods == "paper" else OPTIONS)
        self._planning, self._domain, self._portfolio = settings, domain, settings.plans()
        self._frozen = domain.primitives[TASKS[settings.freeze].name] if settings.freeze else None
        self._objective = TaskObjective(settings)
        self._proposals: Proposals
        self._best_value = 0.0
        self._frame = self._next_reading = 0
        self._guidance = Guidance()
        self.switch: Switch | None = None
        """The change of task or plan on this frame, if any."""

    def first_plans(self, state: State, player: int) -> tuple[Sequence[Plan], Propose]:
        """Before the game the seat is a guess, so the reader for it is not kept."""
        self._read(TaskObjective(self._planning), state, player)
        return self._proposals.entrants(), self._propose

    def review(self, layers: Layers, state: State, player: int) -> Guidance:
        plans, self.switch, self._frame = layers.plans, None, state.time
        is_fresh = state.time < self._next_reading and plans.plan == self._plan
        if self._plan and (is_fresh or not state.idle_units(player)):
            return self._guidance
        self._next_reading = state.time + len(state.units) // _UNITS_PER_FRAME
        self._read(self._objective, state, player)
        if (raced := plans.plan) != self._plan:
            cause = "the game begins" if plans.gain is None else race_reason(plans.gain)
            self._note(raced, f"{cause}; {_summary(raced)}")
        # Success can end a need, as a new base leaves no far pile. So the goal is looked at first.
        has_failed = len(raced) > 1 and self._task_in(raced).unmet_need(self._proposals.now)
        layers.follow_plan(player, state.time, at_once=bool(has_failed))
        if len(plans.plan) < len(raced):
            self._note(plans.plan, f"{raced[0].task} is done", follows_success=True)
        if self._frozen is None:
            self._check_plan(layers.plans)
            layers.follow_plan(player, state.time)
        self._plan = plans.plan
        task = self._task_in(self._plan)
        conduct = task.conduct(self._planning.conduct)
        self._guidance = Guidance(
            max_unrestricted=conduct.unrestricted,
            objective=self._objective.of(task, share=1 - conduct.material),
        )
        return self._guidance

    def explain(self, thoughts: Thoughts) -> Thoughts:
        return annotated(thoughts, self._task_in(self._plan), self.switch, self._frame)

    def _read(self, reader: TaskObjective, state: State, player: int) -> None:
        conducts, now = self._planning.conduct, reader.read(state, player)
        self._proposals = Proposals(self._domain, conducts, self._portfolio, now, self._frozen)

    def _propose(self, leader: Plan, rng: random.Random) -> Plan:
        return self._proposals.propose(leader, rng)

    def _check_plan(self, plans: StrategySearcher) -> None:
        """Move on from tasks that are done, and plan anew if a need fails or the value falls."""
        plan, now = plans.plan, self._proposals.now
        self._best_value = max(self._best_value, plans.steady_value)
        left = tuple(dropwhile(lambda phase: self._task_in((phase,)).is_done(now), plan))
        if left != plan:
            cause = f"{plan[0].task} is done"
            if left:
                plans.impose(left)
                self._note(left, cause, follows_success=True)
            else:
                self._replan(plans, cause, follows_success=True)
        elif need := self._task_in(plan).unmet_need(now):
            self._replan(plans, f"{plan[0].task} needs {need}")
        elif plans.steady_value < self._best_value - self._planning.value_fall:
            self._best_value = 0.0
            self._replan(plans, "the plan's value has fallen")
            plans.enter(plan)  # The enemy may be the cause, and this plan still the best answer.

    def _replan(
        self, plans: StrategySearcher, cause: str, *, follows_success: bool = False
    ) -> None:
        first = self._proposals.successor(plans.plan)
        if [phase.task for phase in first] != [phase.task for phase in plans.plan]:
            plans.impose(first)
            self._note(first, f"{cause}; {_summary(first)}", follows_success=follows_success)

    def _note(self, plan: Plan, reason: str, *, follows_success: bool = False) -> None:
        self._best_value, task = 0.0, self._task_in(plan)
        self.switch = Switch(task=task, reason=reason, follows_success=follows_success)

    def _task_in(self, plan: Plan) -> Task:
        return self._domain.primitives[plan[0].task]


def _summary(plan: Plan) -> str:
    methods = ", ".join(dict.fromkeys(name for phase in plan for name in phase.methods))
    tasks = ", ".join(phase.task for phase in plan)
    return f"new plan ({methods}): {tasks}" if methods else f"{tasks} alone"
