"""`microrts-bot tournament`."""

import hashlib
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import orjson
import structlog
from rich.console import Console
from typer import Argument, Option

from bot import logs
from bot.cli import options
from bot.cli.game_options import EngineChoice, TermsOptions, with_game_options
from bot.files import user_path
from engine.errors import InputError, UserError
from protocol.tablefile import chosen_table

if TYPE_CHECKING:
    from bot.arena.tournament import Sprt, Tournament

SPRT_ROUNDS = 1000
_NUMBER = r"\s*([+-]?\d+(?:\.\d+)?)\s*"

log = structlog.get_logger()
_run_option = partial(Option, rich_help_panel="Running")

Players = Annotated[
    list[str], Argument(metavar="PLAYER...", help="Players; see `microrts-bot agents`.")
]
Against = Annotated[
    list[str] | None,
    Option("--against", metavar="PLAYER", help="Play a gauntlet against this; repeatable."),
]
Maps = Annotated[
    list[str], Option("--maps", metavar="SET_OR_MAP", help="See `microrts-bot maps`; repeatable.")
]
Out = Annotated[
    Path, Option("--out", metavar="DIR", help="The folder of results, new or to resume.")
]
MapsOrOpen = Annotated[
    list[str] | None,
    Option("--maps", metavar="SET_OR_MAP", help="Repeatable; the set `open` by default."),
]
OutOrRuns = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="The folder of results; by default one in runs/."),
]
Rounds = Annotated[
    int | None,
    Option(
        "--rounds",
        metavar="N",
        min=0,
        help=f"Times to play each pairing, map and seat: 1, or up to {SPRT_ROUNDS} with --sprt.",
    ),
]
SprtBounds = Annotated[
    str | None,
    Option(
        "--sprt",
        metavar="ELO0:ELO1",
        help="Stop once the first of two players is seen to lead by ELO1, or by only ELO0.",
    ),
]
Workers = Annotated[
    int | None,
    _run_option(
        "--workers",
        metavar="N",
        min=1,
        max=1024,
        help="Games at once; one for each core by default.",
    ),
]
Scheduler = Annotated[
    str | None,
    _run_option("--scheduler", metavar="ADDRESS", help="Play on a Dask cluster."),
]
Replays = Annotated[bool, _run_option("--replays/--no-replays", help="Keep each game's replay.")]
Pages = Annotated[
    int,
    _run_option("--pages", metavar="N", min=0, help="Replays to make into pages."),
]


@with_game_options
def tournament(
    players: Players,
    *,
    setup: TermsOptions,
    against: Against = None,
    maps: MapsOrOpen = None,
    out: OutOrRuns = None,
    rounds: Rounds = None,
    sprt: SprtBounds = None,
    engine: EngineChoice = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    replays: Replays = True,
    pages: Pages = 200,
    as_json: options.Json = False,
) -> None:
    """Play a round robin or a gauntlet. The same command again resumes it."""
    from bot.arena.maps import resolve_maps
    from bot.arena.players import resolve_player
    from bot.arena.tournament import RunOptions, Tournament, report, run_tournament, terminal
    from bot.arena.tournament.progress import ProgressBar
    from bot.arena.tournament.results import REPORT

    test = None if sprt is None else _parse_sprt(sprt)
    event = Tournament(
        players=[resolve_player(spec, setup.microrts) for spec in players],
        against=[resolve_player(spec, setup.microrts) for spec in against or ()],
        maps=resolve_maps(maps or ["open"], chosen_table(setup.table), setup.microrts),
        terms=replace(setup.terms(), engine=engine),
        rounds=(SPRT_ROUNDS if test else 1) if rounds is None else rounds,
        seed=setup.seed or 0,
        sprt=test,
    )
    out = user_path(out) if out else _folder_for(event)
    bar = ProgressBar(logs.console)
    how = RunOptions(
        workers=workers, scheduler=scheduler, replays=replays, pages=pages, watcher=bar
    )
    summary = run_tournament(event, out, how)
    if as_json:
        print(orjson.dumps(report.as_json(summary)).decode())
    else:
        Console().print(terminal.render(summary))
    log.info("report written", path=str(out / REPORT))
    if summary.unplayed:
        raise UserError(
            f"{len(summary.unplayed)} of the games could not be played; "
            "the same command tries them again"
        )


def _folder_for(event: "Tournament") -> Path:
    """The same players, maps and terms get the same folder, so that the same command resumes."""
    from bot.arena.resume import code_fingerprint

    entrants = [*event.players, *event.against]
    names = "-".join(re.findall(r"\w+", " ".join(player.name for player in entrants)))
    parts = [(each.name, each.settings) for each in entrants], [m.settings for m in event.maps]
    identity = repr((parts, len(event.against), event.terms, event.seed, code_fingerprint()))
    return Path("runs", f"{names[:60]}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}")


def _parse_sprt(text: str) -> "Sprt":
    from bot.arena.tournament import Sprt

    match = re.fullmatch(f"{_NUMBER}:{_NUMBER}", text)
    if match is None:
        raise InputError(f"--sprt takes two Elo differences, such as 0:50, not {text!r}")
    return Sprt(elo0=float(match[1]), elo1=float(match[2]))
