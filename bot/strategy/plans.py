"""Plans as Python values: phases that fix or bound some fields of the strategy."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from bot.strategy.phases import Goal, PhaseRecord, PlanRecord
from bot.strategy.script.plan import VALUES
from engine.compiler.records import as_numpy

Numbers = tuple[tuple[str, int], ...]
"""Names with their numbers, sorted, so that they can be compared and hashed."""

MEASURES = tuple(Goal.__annotations__)
NEVER = 2**62

_LOWEST = {name: min(values) for name, values in VALUES.items()}
_HIGHEST = {name: max(values) for name, values in VALUES.items()}
_NO_GOAL = dict.fromkeys(MEASURES, 0) | {"stock": -NEVER}


class Phase(NamedTuple):
    """It ends when the whole goal is reached, or on the frame `until`."""

    fixed: Numbers = ()
    at_least: Numbers = ()
    at_most: Numbers = ()
    """Bounds hold for fixed fields too, and the upper one wins."""
    goal: Numbers = ()
    until: int = NEVER
    task: str = ""
    methods: tuple[str, ...] = ()
    """If a planner made it: its task, and the methods that led there, outermost first."""


Plan = tuple[Phase, ...]

FREE: Plan = (Phase(),)
"""The strategy network chooses everything."""


def numbers(mapping: Mapping[str, int]) -> Numbers:
    return tuple(sorted(mapping.items()))


def plan_with(fixed: Mapping[str, int]) -> Plan:
    """One that keeps these fields for the whole game."""
    return (Phase(numbers(fixed)),)


@lru_cache(maxsize=1024)
def packed(plan: Plan, noise: float) -> PlanRecord:
    record: PlanRecord = np.zeros(1, PlanRecord.DTYPE)[0]
    record.noise, record.phase_count = noise, len(plan)
    for number, phase in enumerate(plan):
        _pack(record.phases[number], phase)
    return record


def _pack(record: PhaseRecord, phase: Phase) -> None:
    for target, widest in ((record.lowest, _LOWEST), (record.highest, _HIGHEST)):
        values = widest | dict(phase.fixed)
        values |= {name: max(values[name], bound) for name, bound in phase.at_least}
        values |= {name: min(values[name], bound) for name, bound in phase.at_most}
        as_numpy(target.fields)[:] = list(values.values())
    record.bounds_barracks = "barracks" in dict(phase.at_most)
    goal = _NO_GOAL | dict(phase.goal)
    if unknown := goal.keys() - _NO_GOAL:
        known = ", ".join(MEASURES)
        raise ValueError(f"the task {phase.task} has the goal {min(unknown)!r}; known are {known}")
    record.has_goal, record.until = bool(phase.goal), phase.until
    record.goal = cast(Goal, tuple(goal.values()))
