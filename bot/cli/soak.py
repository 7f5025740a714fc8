"""`microrts-bot soak`."""

from typing import Annotated

import orjson
from rich.console import Console
from typer import Option

from bot.cli import options
from engine.budget import Budget
from engine.limits import MAX_NUMBER
from protocol.tablefile import chosen_table


def soak(
    agent: Annotated[str, Option(metavar="AGENT", help="The agent to soak.")] = "a3n",
    overrides: options.Overrides = None,
    games: Annotated[int, Option(metavar="N", min=1, help="At least this many games.")] = 200,
    total_frames: Annotated[
        int, Option(metavar="N", min=0, help="At least this many frames in them.")
    ] = 200_000,
    budget: Annotated[
        int, Option(metavar="MS", min=1, max=MAX_NUMBER, help="Time for each of their frames.")
    ] = 2,
    maps: Annotated[
        list[str] | None,
        Option(metavar="SET_OR_MAP", help="Repeatable; by default our own and generated ones."),
    ] = None,
    full_budget_frames: Annotated[
        int, Option(metavar="N", min=0, help="Further frames at 100 ms on 16x16.")
    ] = 1000,
    table: options.Table = 2,
    frames: options.Frames = 1500,
    pregame: options.Pregame = 1000,
    strict_time: options.StrictTime = False,
    seed: options.Seed = 0,
    microrts: options.Microrts = None,
    as_json: options.Json = False,
    log_format: options.LogFormat = None,
) -> None:
    """Measure lateness, legality and memory over many games in one bot process."""
    from bot.agents import load_agent
    from bot.arena.job import Terms
    from bot.arena.maps import resolve_maps
    from bot.bench.soak import MAPS, SoakPart, full_budget_part
    from bot.bench.soak_report import run_soak

    load_agent(agent, overrides or ()).warm_up()
    terms = Terms(
        budget=Budget(milliseconds=budget),
        table=table,
        frames=frames,
        pregame_ms=pregame,
        strict_time=strict_time,
    )
    boards = resolve_maps(maps or MAPS, chosen_table(table), microrts)
    parts = [
        SoakPart(name="many games", maps=boards, terms=terms, games=games, frames=total_frames)
    ]
    if full_budget_frames:
        parts.append(full_budget_part(terms, full_budget_frames))
    report = run_soak(agent, overrides or (), parts, seed or 0)
    if as_json:
        print(orjson.dumps(report).decode())
    else:
        Console(highlight=False).print(report.table(), *report.memory_lines(), sep="\n")
