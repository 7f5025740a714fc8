"""A whole run: its stages in order, then the final check."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import structlog
from rich import progress

from bot import logs
from bot.agents import PresetFactory
from bot.arena import match
from bot.arena.evolution.algorithm import Generation
from bot.arena.evolution.checkpoint import Checkpoint, open_checkpoint
from bot.arena.evolution.evaluator import Evaluator, Scenario, job_of
from bot.arena.evolution.outputs import History, write_plot, write_preset
from bot.arena.evolution.stages import Experiment, Phase, Stage
from bot.arena.runner import Runner
from bot.arena.tournament.scores import Score
from bot.factory import ConfigurableFactory
from bot.presets.files import with_current_keys

log = structlog.get_logger()


class EvolutionResult(NamedTuple):
    agent: ConfigurableFactory
    history: History
    """A stage whose task never started has no generations."""
    check: dict[str, Score]
    games: int
    """Resumed ones included."""
    played: int


def run_evolution(
    experiment: Experiment, folder: Path, workers: int | None = None, scheduler: str | None = None
) -> EvolutionResult:
    """Start the run in the folder, or resume it."""
    terms, opponents = experiment.terms, experiment.opponents
    for opponent in opponents:
        match.prepare(job_of(experiment.agent, Scenario(experiment.maps[0], opponent, 0, 0), terms))
    budgets = [terms.budget, *(each.budget_under(terms.budget) for each in opponents)]
    is_timed = any(budget.milliseconds is not None for budget in budgets)
    with (
        Runner(workers=workers, scheduler=scheduler, timed=is_timed) as runner,
        open_checkpoint(folder, experiment.settings) as checkpoint,
        _progress_bar() as bar,
    ):
        log.info("evolution", folder=str(folder), already_played=len(checkpoint.costs))
        start = _as_it_began(experiment.agent, checkpoint)
        evaluator = Evaluator(runner, checkpoint, experiment, bar)
        agent, history = _train_all(start, experiment.phases, evaluator, folder)
        check = evaluator.final_check(start, agent)
    return EvolutionResult(agent, history, check, len(checkpoint.costs), evaluator.played)


def _as_it_began(agent: ConfigurableFactory, checkpoint: Checkpoint) -> ConfigurableFactory:
    """A shipped preset may have changed along with the code."""
    if not isinstance(agent, PresetFactory):
        return agent
    values = {key: value for key, value in checkpoint.agent.items() if key != "kind"}
    return agent.with_document(with_current_keys(values))


def _train_all(
    start: ConfigurableFactory, phases: Sequence[Phase], evaluator: Evaluator, folder: Path
) -> tuple[ConfigurableFactory, History]:
    agent = replace(start, description=f"Evolved from {start.name}")
    history: dict[str, list[Generation]] = {}
    for phase in phases:
        at_start = agent
        for stage in phase:
            generations = history[stage.name] = []
            for generation in evaluator.train(stage, at_start):
                generations.append(generation)
                agent = stage.apply(agent, generation.archive[0].vector)
                if evaluator.played:  # A resumed run must not put older winners over newer ones.
                    _report(stage, generation)
                    write_preset(folder, agent)
                    write_plot(folder, history)
            if not generations:
                log.warning("the task never starts, so it keeps its weights", stage=stage.name)
    write_preset(folder, agent)
    write_plot(folder, history)
    return agent, history


def _report(stage: Stage, generation: Generation) -> None:
    best, archive = round(generation.archive[0].cost, 3), round(generation.archive_cost, 3)
    log.info("generation", stage=stage.name, number=generation.number, best=best, archive=archive)


def _progress_bar() -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=logs.console,
        transient=True,
        disable=not logs.console.is_terminal or logs.wants_json(),
    )
