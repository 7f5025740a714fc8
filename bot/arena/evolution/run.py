"""A whole run: its stages in order, then the final check."""

from dataclasses import dataclass, replace
from pathlib import Path

import structlog
from rich import progress

from bot import logs
from bot.agents import PresetFactory
from bot.arena import match
from bot.arena.evolution.algorithm import Generation
from bot.arena.evolution.check import Fitness, check
from bot.arena.evolution.checkpoint import Checkpoint, open_checkpoint
from bot.arena.evolution.evaluator import Evaluator, Fixture, job_of
from bot.arena.evolution.generations import train, values_of
from bot.arena.evolution.genes import with_values
from bot.arena.evolution.outputs import History, write_plot, write_preset
from bot.arena.evolution.stages import Setup, Stage
from bot.arena.runner import Runner

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Outcome:
    agent: PresetFactory
    history: History
    """A stage whose task never started has no generations."""
    check: dict[str, Fitness]
    games: int
    """Resumed ones included."""
    played: int


def run_evolution(
    setup: Setup, folder: Path, workers: int | None = None, scheduler: str | None = None
) -> Outcome:
    """Start the run in the folder, or resume it."""
    for opponent in setup.opponents:
        match.prepare(job_of(setup.agent, Fixture(setup.maps[0], opponent, 0, 0), setup.terms))
    budgets = [setup.terms.budget, *(o.budget_under(setup.terms.budget) for o in setup.opponents)]
    is_timed = any(budget.milliseconds is not None for budget in budgets)
    with (
        Runner(workers=workers, scheduler=scheduler, timed=is_timed) as runner,
        open_checkpoint(folder, setup.settings) as checkpoint,
        _progress_bar() as bar,
    ):
        log.info("evolution", folder=str(folder), already_played=len(checkpoint.verdicts))
        setup = replace(setup, agent=_as_it_began(setup.agent, checkpoint))
        ring = Evaluator(runner, checkpoint, setup.terms, bar)
        agent, history = _train_all(setup, ring, folder)
        showings = check(agent, setup, ring)
    games = len(checkpoint.verdicts)
    return Outcome(agent=agent, history=history, check=showings, games=games, played=ring.played)


def _as_it_began(agent: PresetFactory, checkpoint: Checkpoint) -> PresetFactory:
    """A shipped preset may have changed along with the code."""
    values = {key: value for key, value in checkpoint.agent.items() if key != "kind"}
    return replace(agent, values=agent.values.model_validate(values))


def _train_all(setup: Setup, ring: Evaluator, folder: Path) -> tuple[PresetFactory, History]:
    agent = replace(setup.agent, description=f"Evolved from {setup.agent.name}")
    history: dict[str, list[Generation]] = {}
    for phase in setup.phases:
        at_start = agent
        for stage in phase:
            generations = history[stage.name] = []
            for generation in train(stage, at_start, setup, ring):
                generations.append(generation)
                agent = with_values(agent, values_of(stage, generation.archive[0].vector))
                if ring.played:  # A resumed run must not put older winners over newer ones.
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
