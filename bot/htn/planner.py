"""A hierarchical task network planner. It knows no game: states are whatever a domain uses."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

MAX_DEPTH = 200
"""A branch is given up after this many steps and methods, so that recursive methods end."""

PlanState = TypeVar("PlanState")


@dataclass(frozen=True, kw_only=True)
class Primitive(Generic[PlanState]):
    """A task that is carried out as it stands."""

    name: str
    needs: Mapping[str, Callable[[PlanState], bool]]
    """Its preconditions, each under words that say what it asks for."""
    effect: Callable[[PlanState], PlanState]
    """The state after the task. The one before it must stay as it is."""

    def unmet_need(self, state: PlanState) -> str | None:
        return next((words for words, holds in self.needs.items() if not holds(state)), None)


Step = TypeVar("Step", bound=Primitive[Any])


@dataclass(frozen=True, kw_only=True)
class Method(Generic[PlanState]):
    """One way to break a compound task into others."""

    name: str
    applies: Callable[[PlanState], bool]
    subtasks: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Plan(Generic[Step]):
    steps: tuple[Step, ...] = ()
    methods: tuple[str, ...] = ()
    """The names of the methods that led to the steps."""


@dataclass(frozen=True, kw_only=True)
class Domain(Generic[PlanState, Step]):
    primitives: Mapping[str, Step]
    compounds: Mapping[str, tuple[Method[PlanState], ...]]
    """The methods of each compound task, in the order in which they are tried."""

    def __post_init__(self) -> None:
        if both := self.primitives.keys() & self.compounds.keys():
            raise ValueError(f"the task {min(both)!r} is both primitive and compound")
        known = self.primitives.keys() | self.compounds.keys()
        for methods in self.compounds.values():
            for method in methods:
                if unknown := set(method.subtasks) - known:
                    raise ValueError(f"method {method.name!r} has no task {min(unknown)!r}")

    def with_task(self, task: Step) -> Self:
        """A domain with this task added, or in place of the one of its name."""
        return replace(self, primitives={**self.primitives, task.name: task})

    def with_method(
        self, compound: str, method: Method[PlanState], before: str | None = None
    ) -> Self:
        """A domain that tries this method last, or just before the one that is named."""
        methods = list(self.compounds.get(compound, ()))
        names = [each.name for each in methods]
        if before is not None and before not in names:
            raise ValueError(f"the task {compound!r} has no method {before!r}")
        methods.insert(len(names) if before is None else names.index(before), method)
        return replace(self, compounds={**self.compounds, compound: tuple(methods)})


def find_plan(domain: Domain[PlanState, Step], state: PlanState, task: str) -> Plan[Step] | None:
    """The first plan for the task in a depth-first search, or `None` if every method fails."""
    return next(_plans(domain, state, (task,), Plan()), None)


def _plans(
    domain: Domain[PlanState, Step], state: PlanState, agenda: tuple[str, ...], so_far: Plan[Step]
) -> Iterator[Plan[Step]]:
    if not agenda:
        yield so_far
        return
    if len(so_far.steps) + len(so_far.methods) >= MAX_DEPTH:
        return
    name, rest = agenda[0], agenda[1:]
    if name in domain.compounds:
        for method in domain.compounds[name]:
            if method.applies(state):
                chosen = replace(so_far, methods=(*so_far.methods, method.name))
                yield from _plans(domain, state, method.subtasks + rest, chosen)
    elif (step := domain.primitives[name]).unmet_need(state) is None:
        longer = replace(so_far, steps=(*so_far.steps, step))
        yield from _plans(domain, step.effect(state), rest, longer)
