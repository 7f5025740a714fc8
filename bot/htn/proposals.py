"""Turning the planner's decompositions into plans that simulation can play, and varying those."""

import math
import random
from collections.abc import Container, Sequence
from functools import cached_property
from itertools import islice

from bot.htn import planner
from bot.htn.domain import ATTACK, PLAY, GameDomain, Task
from bot.htn.settings import Conducts
from bot.htn.situation import Situation
from bot.strategy.phases import MAX_PHASES
from bot.strategy.plans import MEASURES, NEVER, Numbers, Phase, Plan, numbers
from bot.strategy.strategies import Fields, variation

_Decomposition = planner.Plan[Task]

_MAX_DECOMPOSITIONS = 64
_NEW_PLAN = 0.35
_WITH_NEW_PARAMETERS = 0.5
"""Of the new plans: those whose first task is varied at once."""
_ALL_PHASES = 0.5
"""Of the changes to a plan; the others are to one phase."""
_NEW_END = 0.4
"""Of the changes to one phase; the others are to its parameters."""


class Proposals:
    """For one situation. With `frozen`, every plan has that task alone.

    The fields of a plan's last phase hold in the others too, but for their own parameters. So
    what the race has found outlives a change of task or of plan.
    """

    def __init__(
        self,
        domain: GameDomain,
        conducts: Conducts,
        portfolio: Sequence[Plan],
        now: Situation,
        frozen: Task | None = None,
    ) -> None:
        self._domain, self._conducts, self._portfolio = domain, conducts, portfolio
        self.now, self._frozen = now, frozen

    def successor(self, failed: Plan) -> Plan:
        """The planner's first choice, with the parameters found for the failed plan's end."""
        return self._plan(self._decompositions[0], dict(failed[-1].fixed), None)

    def entrants(self) -> list[Plan]:
        """That choice with the parameters of each strategy of the portfolio."""
        first = self._decompositions[0]
        return [self._plan(first, dict(each[0].fixed), None) for each in self._portfolio]

    def propose(self, leader: Plan, rng: random.Random) -> Plan:
        if len(self._decompositions) > 1 and rng.random() < _NEW_PLAN:
            return self._new_plan(leader, rng)
        last = len(leader) - 1
        if last == 0 or rng.random() < _ALL_PHASES:
            return self._with_new_parameters(leader, last, rng)
        number = min(rng.randrange(last), rng.randrange(last))
        if rng.random() < _NEW_END:
            return self._with_new_end(leader, number, rng)
        return self._with_new_parameters(leader, number, rng)

    @cached_property
    def _decompositions(self) -> list[_Decomposition]:
        found = []
        if self._frozen is None:
            plans = islice(planner.all_plans(self._domain, self.now, PLAY), _MAX_DECOMPOSITIONS)
            found = [
                each for each in plans if not all(step.is_done(self.now) for step in each.steps)
            ]
        only = self._frozen or self._domain.primitives[ATTACK.name]
        return found or [planner.Plan(steps=(only,), paths=((),))]

    def _with_new_end(self, plan: Plan, number: int, rng: random.Random) -> Plan:
        """Later phases keep their lengths. Only the first can get a goal from the present."""
        phase, task = plan[number], self._domain.primitives[plan[number].task]
        until = _until(task, plan[number - 1].until if number else self.now.frame, rng)
        goal = phase.goal if number else _goal(task, self.now, rng)
        later = (
            each._replace(until=each.until + until - phase.until) if each.until < NEVER else each
            for each in plan[number + 1 :]
        )
        return (*plan[:number], phase._replace(goal=goal, until=until), *later)

    def _with_new_parameters(self, plan: Plan, number: int, rng: random.Random) -> Plan:
        """Those of the last phase change in all."""
        names = self._domain.primitives[plan[number].task].parameters
        if not names:
            return plan
        old = dict(plan[number].fixed)
        new = dict(variation(self._portfolio, (plan[number],), rng, names)[0].fixed)
        changed = {name for name in names if old.get(name) != new.get(name)}
        changes_all = number == len(plan) - 1
        return tuple(
            _with_fields(phase, changed, new) if changes_all or index == number else phase
            for index, phase in enumerate(plan)
        )

    def _new_plan(self, leader: Plan, rng: random.Random) -> Plan:
        plan = self._plan(rng.choice(self._decompositions), dict(leader[-1].fixed), rng)
        is_varied = rng.random() < _WITH_NEW_PARAMETERS
        return self._with_new_parameters(plan, 0, rng) if is_varied else plan

    def _plan(
        self, decomposition: _Decomposition, fields: Fields, rng: random.Random | None
    ) -> Plan:
        now, start = self.now, self.now.frame
        fixed = numbers(_only(fields, decomposition.steps[-1].parameters))
        phases: list[Phase] = []
        for task, path in zip(decomposition.steps, decomposition.paths, strict=True):
            if phases or task is decomposition.steps[-1] or not task.is_done(now):
                conduct, start = task.conduct(self._conducts), _until(task, start, rng)
                phase = Phase(
                    fixed=fixed,
                    at_least=numbers(conduct.at_least),
                    at_most=numbers(conduct.at_most),
                    goal=_goal(task, now, rng),
                    until=start,
                    task=task.name,
                    methods=path,
                )
                phases.append(phase)
            now = task.effect(now)
        *earlier, last = phases[:MAX_PHASES]
        return (*earlier, last._replace(goal=(), until=NEVER))


def _only(fields: Fields, names: Container[str]) -> Fields:
    return {name: value for name, value in fields.items() if name in names}


def _with_fields(phase: Phase, names: Container[str], fields: Fields) -> Phase:
    """A named field that `fields` lacks is left to the strategy network."""
    kept = {name: value for name, value in phase.fixed if name not in names}
    return phase._replace(fixed=numbers(kept | _only(fields, names)))


def _goal(task: Task, now: Situation, rng: random.Random | None) -> Numbers:
    """One that the task offers, or else what its effect promises."""
    if goals := task.goals(now):
        return numbers(rng.choice(goals) if rng else goals[0])
    after, radius = task.effect(now), now.threat_radius(now.thresholds.prevent_divisor)
    promised = {
        name: getattr(after, name) for name in MEASURES if getattr(after, name) > getattr(now, name)
    }
    return numbers(
        {name: radius if amount == math.inf else int(amount) for name, amount in promised.items()}
    )


def _until(task: Task, start: int, rng: random.Random | None) -> int:
    if not task.durations or start == NEVER:
        return NEVER
    return start + (rng.choice(task.durations) if rng else task.durations[-1])
