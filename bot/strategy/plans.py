"""Plans as Python values: phases that fix or bound some fields of the strategy."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bot.strategy.phases import Goal, PhaseRecord, PlanRecord
from bot.strategy.script.plan import VALUES
from engine.compiler.records import as_numpy

Numbers = tuple[tuple[str, int], ...]
"""Names with their numbers, sorted, so that they can be compared and hashed."""

MEASURES = tuple(Goal.__annotations__)
NEVER = 2**62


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
    fixed, at_least, at_most, goal = map(dict, phase[:4])
    for target, widest in ((record.lowest, min), (record.highest, max)):
        wanted = {name: fixed.get(name, widest(values)) for name, values in VALUES.items()}
        as_numpy(target.fields)[:] = [
            min(max(value, at_least.get(name, value)), at_most.get(name, NEVER))
            for name, value in wanted.items()
        ]
    record.has_goal, record.until = bool(goal), phase.until
    for name in MEASURES:
        setattr(record.goal, name, goal.get(name, -NEVER if name == "stock" else 0))
