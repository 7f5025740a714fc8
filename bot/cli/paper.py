"""`microrts-bot paper`."""

from dataclasses import asdict
from typing import Annotated

import orjson
from typer import Option

from bot import logs
from bot.cli import options
from bot.cli.tournament import Out, Scheduler, Workers
from bot.files import user_path
from bot.replay.output import show, text_table
from engine.budget import Budget


def paper(
    out: Out,
    iterations: Annotated[int, Option(min=1, help="Search iterations for each decision.")] = 500,
    rounds: Annotated[int, Option(min=0, help="236 games each; 0 only reports.")] = 1,
    table: options.Table = 1,
    frames: options.Frames = None,
    pregame: options.Pregame = 1000,
    strict_time: options.StrictTime = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    microrts: options.Microrts = None,
    as_json: options.Json = False,
) -> None:
    """Rerun the experiments of Moraes et al. The same command again resumes them."""
    from bot.arena.job import Terms
    from bot.arena.paper import reproduce
    from bot.arena.tournament import RunOptions
    from bot.arena.tournament.progress import ProgressBar

    terms = Terms(
        budget=Budget(iterations=iterations),
        table=table,
        frames=frames,
        pregame_ms=pregame,
        strict_time=strict_time,
        microrts=microrts,
    )
    how = RunOptions(
        workers=workers, scheduler=scheduler, replays=False, watcher=ProgressBar(logs.console)
    )
    findings = reproduce(terms, rounds, user_path(out), how)
    if as_json:
        print(orjson.dumps({"findings": [asdict(each) for each in findings]}).decode())
        return
    rows = []
    for each in findings:
        ours = each.ours
        figures = f"{100 * ours.score:.0f}", f"{100 * ours.low:.0f} to {100 * ours.high:.0f}"
        rows.append(
            (each.experiment, each.player, each.maps, ours.games, *figures, f"{each.paper:.0f}")
        )
    headings = "Experiment", "Player", "Maps", "Games", "Ours", "95% interval", "Paper"
    show([text_table(headings, rows)])
