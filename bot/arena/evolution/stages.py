"""A regime with its names resolved and checked, and the stages that it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import structlog

from bot.agents import PresetFactory, load_agent
from bot.arena.evolution.genes import Gene, Vector, parse_genes, with_values
from bot.arena.evolution.regime import Regime
from bot.arena.job import Terms
from bot.arena.maps import Map, resolve_maps
from bot.arena.players import Player, resolve_player
from bot.arena.resume import identity, own_build
from bot.factory import ConfigurableFactory
from bot.htn.domain import TASKS
from bot.htn.settings import PlanningSettings, TaskKey
from bot.tables import resolve_table
from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import InputError
from engine.generator import MIN_SIDE
from engine.table import Table
from protocol.tablefile import chosen_table

_TASKS_BY_PHASE: tuple[tuple[TaskKey, ...], ...] = (("collect",), ("build", "prevent"), ("attack",))
_CHECK_MAP_SEED = 1_000_003

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One run of the algorithm."""

    name: str
    genes: tuple[Gene, ...]
    maps: tuple[Map, ...]
    task: str | None = None
    """The task that is timed. Without one, games count by their result."""

    def apply(self, agent: ConfigurableFactory, vector: Vector) -> ConfigurableFactory:
        return with_values(agent, dict(zip((gene.key for gene in self.genes), vector, strict=True)))


Phase = tuple[Stage, ...]
"""Stages that go side by side: each starts from the winners of earlier phases only."""


@dataclass(frozen=True, kw_only=True)
class Experiment:
    regime: Regime
    agent: ConfigurableFactory
    opponents: tuple[Player, ...]
    terms: Terms
    phases: tuple[Phase, ...]
    maps: tuple[Map, ...]
    check_maps: tuple[Map, ...]

    @property
    def settings(self) -> dict[str, Any]:
        """What a resumed run must share. The final check may change."""
        named = {"description", "overrides", "check_maps", "check_rounds"}
        return self.regime.model_dump(mode="json", exclude=named) | {
            "agent": self.agent.settings,
            "opponents": {opponent.name: identity(opponent) for opponent in self.opponents},
            "microrts": own_build(self.opponents, self.terms),
            "maps": [each.settings for each in self.maps],
            "table": self.terms.settings["table"],
        }


def resolve_regime(regime: Regime, microrts: Path | None = None) -> Experiment:
    agent = load_agent(regime.agent, regime.overrides)
    # A game's key holds only the settings that the run began with, so the defaults are spelt out.
    agent = agent.with_document(agent.document)
    choice = resolve_table(regime.table)
    table = chosen_table(choice)
    maps = tuple(resolve_maps(regime.maps, table, microrts))
    phases: list[Phase]
    if regime.vary and regime.model_fields_set & {"sizes", "tasks"}:
        raise InputError("--size and --task choose weights to evolve; --vary names its own")
    if regime.vary:
        phases = [(Stage(name="score", genes=parse_genes(regime.vary, agent), maps=maps),)]
    else:
        phases = _task_phases(regime, agent, maps)
    in_use = {each.name: each for phase in phases for stage in phase for each in stage.maps}
    budget = Budget(milliseconds=regime.budget, iterations=regime.iterations)
    # Before the opponents are looked for, since the cost decides whether they are worth getting.
    log.info("training will take", games_at_most=training_games(regime, phases))
    return Experiment(
        regime=regime,
        agent=agent,
        opponents=_opponents(regime, microrts),
        terms=Terms(
            budget=budget if regime.budget or regime.iterations else DEFAULT_BUDGET,
            table=choice,
            frames=regime.frames,
            pregame_ms=regime.pregame,
            strict_time=regime.strict_time,
            microrts=microrts,
        ),
        phases=tuple(phases),
        maps=maps,
        check_maps=_check_maps(regime, list(in_use.values()), table, microrts),
    )


def training_games(regime: Regime, phases: Sequence[Phase]) -> int:
    """The most that a run plays, not counting retries of games in which a task never starts."""
    elite = min(regime.elite, regime.parents)
    final_rounds = int(regime.elite > 0)
    candidates = (1 + final_rounds) * regime.parents + regime.generations * (
        regime.children + elite
    )
    seed_searches = 1 + regime.generations + final_rounds
    games_on_a_map = len(set(regime.opponents)) * regime.games
    return sum(
        (candidates + (seed_searches if stage.task else 0)) * len(stage.maps) * games_on_a_map
        for phase in phases
        for stage in phase
    )


def _opponents(regime: Regime, microrts: Path | None) -> tuple[Player, ...]:
    try:
        return tuple(resolve_player(spec, microrts) for spec in dict.fromkeys(regime.opponents))
    except InputError as error:
        raise InputError(f"an opponent cannot play: {error}. --against chooses others") from error


def _task_phases(regime: Regime, agent: ConfigurableFactory, maps: tuple[Map, ...]) -> list[Phase]:
    if not (isinstance(agent, PresetFactory) and isinstance(agent.values, PlanningSettings)):
        raise InputError(f"agent {agent.name} has no tasks: say what to evolve with --vary")
    size_of = agent.values.thresholds.size_of
    phases = []
    for size in dict.fromkeys(regime.sizes):
        own_maps = tuple(m for m in maps if size_of(m.state.width + m.state.height) == size)
        for tasks in _TASKS_BY_PHASE if own_maps else ():
            stages = tuple(
                Stage(
                    name=f"{size}.{task}",
                    genes=parse_genes([f"{size}.{task}.weights=0:1"], agent),
                    maps=own_maps,
                    task=TASKS[task].name,
                )
                for task in tasks
                if task in regime.tasks
            )
            phases.append(stages)
    if not phases:
        raise InputError(f"none of the maps is of the size {' or '.join(regime.sizes)}")
    return phases


def _check_maps(
    regime: Regime, trained_on: list[Map], table: Table, microrts: Path | None
) -> tuple[Map, ...]:
    """By default, a generated map for each width and height in training."""
    if regime.check_rounds == 0:
        return ()
    sizes = ((max(m.state.width, MIN_SIDE), max(m.state.height, MIN_SIDE)) for m in trained_on)
    generated = [f"random:{width}x{height}:{_CHECK_MAP_SEED}:open" for width, height in sizes]
    maps = resolve_maps(regime.check_maps or generated, table, microrts)
    for each in maps:
        if any(each.state == used.state for used in trained_on):
            raise InputError(f"the map {each.name} is used in training, so it cannot check it")
    return tuple(maps)
