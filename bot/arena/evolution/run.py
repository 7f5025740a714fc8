"""A whole run: its stages in order, then the final check."""

from dataclasses import dataclass, replace
from pathlib import Path

import structlog
from rich import progress

from bot import logs
from bot.agents import PresetFactory
from bot.arena import match
from bot.arena.evolution.algorithm import Generation
from bot.arena.evolution.checkpoint import Checkpoint, open_checkpoint
from bot.arena.evolution.evaluator import Evaluator, Scenario, game_seed, job_of
from bot.arena.evolution.fitness_game import GameCost
from bot.arena.evolution.generations import train, values_of
from bot.arena.evolution.genes import with_values
from bot.arena.evolution.outputs import History, write_plot, write_preset
from bot.arena.evolution.stages import Experiment, Stage
from bot.arena.runner import Runner
from bot.arena.tournament.scores import Observation, score_from

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Fitness:
    """A score from 0 to 1, with the interval that a tournament would give it."""

    games: int
    score: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class EvolutionResult:
    agent: PresetFactory
    history: History
    """A stage whose task never started has no generations."""
    check: dict[str, Fitness]
    games: int
    """Resumed ones included."""
    played: int


def run_evolution(
    experiment: Experiment, folder: Path, workers: int | None = None, scheduler: str | None = None
) -> EvolutionResult:
    """Start the run in the folder, or resume it."""
    for opponent in experiment.opponents:
        match.prepare(
            job_of(experiment.agent, Scenario(experiment.maps[0], opponent, 0, 0), experiment.terms)
        )
    budgets = [
        experiment.terms.budget,
        *(o.budget_under(experiment.terms.budget) for o in experiment.opponents),
    ]
    is_timed = any(budget.milliseconds is not None for budget in budgets)
    with (
        Runner(workers=workers, scheduler=scheduler, timed=is_timed) as runner,
        open_checkpoint(folder, experiment.settings) as checkpoint,
        _progress_bar() as bar,
    ):
        log.info("evolution", folder=str(folder), already_played=len(checkpoint.costs))
        experiment = replace(experiment, agent=_as_it_began(experiment.agent, checkpoint))
        evaluator = Evaluator(runner, checkpoint, experiment.terms, bar)
        agent, history = _train_all(experiment, evaluator, folder)
        check = _final_check(agent, experiment, evaluator)
    games = len(checkpoint.costs)
    return EvolutionResult(
        agent=agent, history=history, check=check, games=games, played=evaluator.played
    )


def _as_it_began(agent: PresetFactory, checkpoint: Checkpoint) -> PresetFactory:
    """A shipped preset may have changed along with the code."""
    values = {key: value for key, value in checkpoint.agent.items() if key != "kind"}
    return replace(agent, values=agent.values.model_validate(values))


def _train_all(
    experiment: Experiment, evaluator: Evaluator, folder: Path
) -> tuple[PresetFactory, History]:
    agent = replace(experiment.agent, description=f"Evolved from {experiment.agent.name}")
    history: dict[str, list[Generation]] = {}
    for phase in experiment.phases:
        at_start = agent
        for stage in phase:
            generations = history[stage.name] = []
            for generation in train(stage, at_start, experiment, evaluator):
                generations.append(generation)
                agent = with_values(agent, values_of(stage, generation.archive[0].vector))
                if evaluator.played:  # A resumed run must not put older winners over newer ones.
                    _report(stage, generation)
                    write_preset(folder, agent)
                    write_plot(folder, history)
            if not generations:
                log.warning("the task never starts, so it keeps its weights", stage=stage.name)
    write_preset(folder, agent)
    write_plot(folder, history)
    return agent, history


def _final_check(
    evolved: PresetFactory, experiment: Experiment, evaluator: Evaluator
) -> dict[str, Fitness]:
    """The agent "before" and "after", on maps and seeds that training did not use."""
    regime = experiment.regime
    scenarios = [
        Scenario(board, opponent, seat, game_seed(regime.seed, board.name, number, for_check=True))
        for number in range(regime.check_rounds)
        for board in experiment.check_maps
        for opponent in experiment.opponents
        for seat in (0, 1)
    ]
    if not scenarios:
        return {}
    before, after = evaluator.play("final check", [experiment.agent, evolved], scenarios)
    return {"before": _fitness(scenarios, before), "after": _fitness(scenarios, after)}


def _fitness(scenarios: list[Scenario], costs: list[GameCost]) -> Fitness:
    score = score_from(
        [
            Observation(game.opponent.name, game.map.name, game.seed, game.seat, 1 - end.cost, end)
            for game, end in zip(scenarios, costs, strict=True)
        ]
    )
    return Fitness(games=score.games, score=score.score, low=score.low, high=score.high)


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
