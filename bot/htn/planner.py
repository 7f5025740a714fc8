"""A hierarchical task network planner. It knows no game: states are whatever a domain uses."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, Self, TypeVar

MAX_DEPTH = 200
"""A branch is given up after this many steps and methods, so that recursive methods end."""

PlanState = TypeVar("PlanState")
_Agenda = tuple[tuple[str, tuple[str, ...]], ...]
"""The tasks that are left, each with the methods above it."""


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
    is_option: bool = False
    """Whether the methods after it give plans too. Otherwise they do only if it has none."""


@dataclass(frozen=True, kw_only=True)
class Plan(Generic[Step]):
    steps: tuple[Step, ...] = ()
    methods: tuple[str, ...] = ()
    """The names of the methods that led to the steps."""
    paths: tuple[tuple[str, ...], ...] = ()
    """For each step, the methods above it, outermost first."""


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
    return next(all_plans(domain, state, task), None)


def all_plans(domain: Domain[PlanState, Step], state: PlanState, task: str) -> Iterator[Plan[Step]]:
    """That one, and those that options leave open."""
    return _plans(domain, state, ((task, ()),), Plan())


def _plans(
    domain: Domain[PlanState, Step], state: PlanState, agenda: _Agenda, so_far: Plan[Step]
) -> Iterator[Plan[Step]]:
    if not agenda:
        yield so_far
        return
    if len(so_far.steps) + len(so_far.methods) >= MAX_DEPTH:
        return
    (name, path), rest = agenda[0], agenda[1:]
    if name not in domain.compounds:
        if (step := domain.primitives[name]).unmet_need(state) is None:
            longer = replace(so_far, steps=(*so_far.steps, step), paths=(*so_far.paths, path))
            yield from _plans(domain, step.effect(state), rest, longer)
        return
    for method in domain.compounds[name]:
        if method.applies(state):
            chosen, is_settled = replace(so_far, methods=(*so_far.methods, method.name)), False
            subtasks = tuple((each, (*path, method.name)) for each in method.subtasks)
            for plan in _plans(domain, state, subtasks + rest, chosen):
                is_settled = not method.is_option
                yield plan
            if is_settled:
                return
