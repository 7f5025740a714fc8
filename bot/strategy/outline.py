"""A plan in words, for logs and replays."""

from collections.abc import Iterator, Mapping

from bot.strategy.plans import NEVER, Phase, Plan
from bot.strategy.script.plan import FIELD_COUNT
from bot.strategy.strategies import describe
from engine.agent import PlanNode

_MOST_NAMED = 6
_GOALS = {
    "workers": "{} workers",
    "army": "{} soldiers",
    "barracks": "{} barracks",
    "bases": "{} bases",
    "stock": "a stock of {}",
    "reaches_enemy": "a way to the enemy",
    "threat_distance": "no enemy within {} steps",
}


def outline(plan: Plan, strategy: Mapping[str, int]) -> tuple[PlanNode, ...]:
    """The methods with their tasks under them, and under the first task the strategy in force."""
    return tuple(_nodes(plan, strategy))


def gist(phase: Phase) -> str:
    """What it fixes."""
    if len(phase.fixed) == FIELD_COUNT:
        return describe(dict(phase.fixed))
    named = [f"{name} {value}" for name, value in phase.fixed[:_MOST_NAMED]]
    if len(phase.fixed) > _MOST_NAMED:
        named.append(f"{len(phase.fixed) - _MOST_NAMED} more")
    return "the learnt strategy" + (f", with {', '.join(named)}" if named else "")


def _nodes(plan: Plan, strategy: Mapping[str, int]) -> Iterator[PlanNode]:
    above: tuple[str, ...] = ()
    for number, phase in enumerate(plan):
        for depth, method in enumerate(phase.methods):
            if phase.methods[: depth + 1] != above[: depth + 1]:
                yield PlanNode(depth, method)
        above, heading = phase.methods, phase.task + _ending(phase)
        text = f"{heading}: {gist(phase)}" if heading else gist(phase)
        yield PlanNode(len(above), text, is_in_force=number == 0)
        if number == 0:
            yield PlanNode(len(above) + 1, f"now {describe(strategy)}")


def _ending(phase: Phase) -> str:
    ends = [" and ".join(_GOALS[name].format(amount) for name, amount in phase.goal)]
    ends.append("" if phase.until == NEVER else f"frame {phase.until}")
    return f" until {' or '.join(filter(None, ends))}" if any(ends) else ""
