"""`microrts-bot evolve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
from rich.console import Console
from rich.table import Table
from typer import Option

from bot.cli import options
from bot.cli.tournament import Scheduler, Workers
from bot.files import user_path

if TYPE_CHECKING:
    from bot.arena.evolution.run import EvolutionResult


def _change(flag: str, metavar: str, text: str) -> Any:
    return Option(flag, metavar=metavar, help=text, rich_help_panel="Changes to the regime")


Out = Annotated[Path, Option("--out", metavar="DIR", help="The run's folder, new or to resume.")]
Regime = Annotated[
    str,
    Option(
        "--regime",
        metavar="REGIME",
        help="A TOML file, quick, long, paper-t20, paper-t30 or paper-f1.",
    ),
]
Agent = Annotated[str | None, _change("--agent", "AGENT", "The agent to start from.")]
Vary = Annotated[
    list[str] | None,
    _change("--vary", "KEY=LOW:HIGH", "Evolve this setting, not the tasks' weights; repeatable."),
]
Sizes = Annotated[list[str] | None, _change("--size", "SIZE", "small, mid or big; repeatable.")]
Tasks = Annotated[
    list[str] | None, _change("--task", "TASK", "collect, build, prevent or attack; repeatable.")
]
Against = Annotated[list[str] | None, _change("--against", "PLAYER", "An opponent; repeatable.")]
Maps = Annotated[list[str] | None, _change("--maps", "SET_OR_MAP", "To train on; repeatable.")]
Generations = Annotated[int | None, _change("--generations", "N", "After the random first one.")]
Parents = Annotated[int | None, _change("--parents", "N", "The size of the archive.")]
Children = Annotated[int | None, _change("--children", "N", "Newcomers in each generation.")]
Mutation = Annotated[float | None, _change("--mutation", "P", "The chance to redraw a gene.")]
Elite = Annotated[int | None, _change("--elite", "N", "Parents that play in each generation.")]
Games = Annotated[int | None, _change("--games", "N", "For each individual, map and opponent.")]
CheckMaps = Annotated[
    list[str] | None, _change("--check-maps", "SET_OR_MAP", "For the final check; repeatable.")
]
CheckRounds = Annotated[int | None, _change("--check-rounds", "N", "Its length; 0 for no check.")]
UnitTable = Annotated[str | None, _change("--table", "N|FILE", "The unit table; version 2.")]
Pregame = Annotated[int | None, _change("--pregame", "MS", "Time to study the map; 1000.")]


def evolve(
    *,
    out: Out,
    regime: Regime = "quick",
    agent: Agent = None,
    overrides: options.Overrides = None,
    vary: Vary = None,
    sizes: Sizes = None,
    tasks: Tasks = None,
    opponents: Against = None,
    maps: Maps = None,
    generations: Generations = None,
    parents: Parents = None,
    children: Children = None,
    mutation: Mutation = None,
    elite: Elite = None,
    games: Games = None,
    check_maps: CheckMaps = None,
    check_rounds: CheckRounds = None,
    budget: options.Budget = None,
    iterations: options.Iterations = None,
    seed: options.Seed = None,
    table: UnitTable = None,
    frames: options.Frames = None,
    pregame: Pregame = None,
    strict_time: options.StrictTime = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    microrts: options.Microrts = None,
    as_json: options.Json = False,
    log_format: options.LogFormat = None,
    verbose: options.Verbose = False,
) -> None:
    """Evolve an agent's settings by playing games. The same command again resumes the run."""
    given = {
        key: value for key, value in locals().items() if value is not None and value is not False
    }
    from bot.arena.evolution import regime as regimes
    from bot.arena.evolution.run import run_evolution
    from bot.arena.evolution.stages import resolve_regime

    # An option that changes the regime has the name of its setting.
    changes = {key: given[key] for key in given.keys() & regimes.Regime.model_fields.keys()}
    experiment = resolve_regime(regimes.load_regime(regime, changes), microrts)
    out = user_path(out)
    summary = _summary(run_evolution(experiment, out, workers, scheduler), out)
    if as_json:
        print(orjson.dumps(summary).decode())
    else:
        _print(summary)


def _summary(result: "EvolutionResult", out: Path) -> dict[str, Any]:
    from bot.arena.evolution.outputs import PLOT, PRESET, costs_by_generation

    return {
        "preset": str(out / PRESET),
        "plot": str(out / PLOT),
        "games": result.games,
        "played": result.played,
        "stages": {name: costs_by_generation(each) for name, each in result.history.items()},
        "check": {
            name: {"games": each.games, "score": each.score, "low": each.low, "high": each.high}
            for name, each in result.check.items()
        },
    }


def _print(summary: dict[str, Any]) -> None:
    stages = Table("stage", "first generation's mean cost", "winner's cost", box=None)
    for name, costs in summary["stages"].items():
        if costs["best"]:
            stages.add_row(name, f"{costs['archive'][0]:.5g}", f"{costs['best'][-1]:.5g}")
        else:
            stages.add_row(name, "the task never starts")
    Console().print(stages)
    for name, check in summary["check"].items():
        score, low, high = (100 * check[key] for key in ("score", "low", "high"))
        print(
            f"Score {name}, on unused maps and seeds: {score:.1f} "
            f"(95% interval {low:.1f} to {high:.1f}, {check['games']} games)"
        )
    print(f"Preset: {summary['preset']}\nPlot: {summary['plot']}")
