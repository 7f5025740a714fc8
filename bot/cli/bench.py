"""`microrts-bot bench`."""

from pathlib import Path
from typing import Annotated

import orjson
import structlog
from rich.console import Console
from typer import Context, Option

from bot.cli import options
from bot.cli.tournament import Workers
from engine.budget import Budget
from engine.errors import InputError

DUEL_BUDGET = Budget(iterations=200)

_SPEED = "the benchmark of the search"
_OPTIONS_OF_KIND = {
    _SPEED: {"agent", "overrides", "states", "java", "with_scaling", "seconds", "table"},
    "--fights": {"fights", "positions", "maps", "seed", "workers", "table"},
    "--env": {"env", "microrts_py", "seconds"},
}

_log = structlog.get_logger()


def bench(
    context: Context,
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
    fights: Annotated[
        tuple[str, str] | None,
        Option(metavar="A B", help="Play short duels between two agents instead."),
    ] = None,
    positions: Annotated[int, Option(min=2, max=10**5, help="For --fights.")] = 60,
    maps: Annotated[
        list[str] | None, Option("--maps", metavar="SET_OR_MAP", help="For --fights; repeatable.")
    ] = None,
    seed: options.Seed = None,
    workers: Workers = None,
    env: Annotated[bool, Option("--env", help="Measure the learning environment instead.")] = False,
    microrts_py: Annotated[
        str | None,
        Option(metavar="PYTHON", help="For --env: a Python that has MicroRTS-Py, to compare with."),
    ] = None,
    table: options.Table = 2,
    microrts: options.Microrts = None,
    as_json: options.Json = False,
    log_format: options.LogFormat = None,
) -> None:
    """Measure the speed of the search or of the learning environment, or who fights better."""
    _refuse_other_options(context, "--fights" if fights else "--env" if env else _SPEED)
    if env:
        _measure_env(seconds, microrts_py, microrts, as_json=as_json)
        return
    if fights:
        _duel(fights, positions, maps, seed or 0, workers, table, microrts, as_json=as_json)
        return
    from bot.agents import load_agent
    from bot.bench import measure, report
    from bot.bench.positions import own_positions, read_position
    from protocol.tablefile import chosen_table

    factory, unit_table = load_agent(agent, overrides or ()), chosen_table(table)
    given = {str(path): read_position(path, unit_table) for path in states or ()}
    factory.warm_up()
    figures, comparisons = [], {}
    for name, state in (given or own_positions(unit_table)).items():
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


def _refuse_other_options(context: Context, kind: str) -> None:
    for option in context.command.params:
        takers = [each for each, names in _OPTIONS_OF_KIND.items() if option.name in names]
        source = context.get_parameter_source(option.name or "")
        if takers and kind not in takers and source and source.name == "COMMANDLINE":
            if option.opts[0] in _OPTIONS_OF_KIND:
                raise InputError(f"{option.opts[0]} and {kind} are two benchmarks; choose one")
            raise InputError(f"{option.opts[0]} is for {' and '.join(takers)}, not for {kind}")


def _measure_env(
    seconds: float, python: str | None, microrts: Path | None, *, as_json: bool
) -> None:
    from bot.bench import env_report

    _log.info("measuring the environment")
    report = env_report.measure(seconds, python, microrts)
    if as_json:
        print(orjson.dumps(report).decode())
    else:
        Console().print(report.table())


def _duel(
    specs: tuple[str, str],
    count: int,
    maps: list[str] | None,
    seed: int,
    workers: int | None,
    table: options.Table,
    microrts: Path | None,
    *,
    as_json: bool,
) -> None:
    from bot.arena.maps import resolve_maps
    from bot.arena.players import resolve_player
    from bot.arena.runner import Runner
    from bot.bench import duels
    from bot.factory import AgentFactory
    from protocol.tablefile import chosen_table

    first, second = map(resolve_player, specs)
    if not (isinstance(first.source, AgentFactory) and isinstance(second.source, AgentFactory)):
        raise InputError("--fights takes presets, py: and git: players, which can start mid-game")
    agents = first.source, second.source
    budgets = first.budget_under(DUEL_BUDGET), second.budget_under(DUEL_BUDGET)
    starts = [
        each.state for each in resolve_maps(maps or duels.MAPS, chosen_table(table), microrts)
    ]
    for factory in agents:
        factory.warm_up()
    jobs = [
        duels.Duel(start=start, agents=agents, budgets=budgets, seed=seed + number)
        for number, start in enumerate(duels.sample_positions(starts, count, seed))
    ]
    _log.info("playing duels", positions=count, frames=duels.DUEL_FRAMES)
    with Runner(workers=workers, timed=any(each.milliseconds for each in budgets)) as runner:
        report = duels.DuelReport.of(runner.map(duels.play_duel, jobs))
    if as_json:
        print(orjson.dumps(report).decode())
    else:
        print(
            f"{specs[0]} leads {specs[1]} by {report.lead:+.2f} resources, "
            f"with a standard error of {report.error:.2f}, over {count} positions"
        )
