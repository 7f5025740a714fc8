"""`microrts-bot bench`."""

from pathlib import Path
from typing import Annotated

import orjson
import structlog
from rich.console import Console
from typer import Option

from bot.cli import options

_log = structlog.get_logger()


def bench(
    agent: Annotated[str, Option(metavar="AGENT", help="The agent to measure.")] = "a3n-paper",
    overrides: options.Overrides = None,
    states: Annotated[
        list[Path] | None,
        Option("--state", metavar="FILE", help="A getAction payload to run on; repeatable."),
    ] = None,
    java: Annotated[
        bool, Option("--java", help="Also run Java's playouts, NaiveMCTS and A3N, and compare.")
    ] = False,
    with_scaling: Annotated[
        bool, Option("--scaling", help="Also show a playout's cost by map size and by units.")
    ] = False,
    seconds: Annotated[float, Option(min=0.01, max=600, help="Time for each rate.")] = 1.0,
    table: options.Table = 2,
    microrts: options.Microrts = None,
    as_json: options.Json = False,
    log_format: options.LogFormat = None,
) -> None:
    """Measure the speed of the search and the forward model."""
    from bot.agents import load_agent
    from bot.bench import measure, positions, report
    from engine.table import builtin_table

    factory, unit_table = load_agent(agent, overrides or ()), builtin_table(table)
    given = {str(path): positions.read_position(path, unit_table) for path in states or ()}
    factory.warm_up()
    figures, comparisons = [], {}
    for name, state in (given or positions.own_positions(unit_table)).items():
        _log.info("measuring", position=name)
        figures.append(report.figures_for(name, state, factory, seconds))
        if java:
            comparisons[name] = report.against_java(state, seconds, microrts)
    result = report.Report(
        agent=agent,
        figures=figures,
        java=comparisons,
        scaling=report.scaling(unit_table, seconds) if with_scaling else [],
        peak_megabytes=measure.peak_megabytes(),
    )
    if as_json:
        print(orjson.dumps(result.as_json()).decode())
    else:
        Console().print(*result.tables(), sep="\n")
