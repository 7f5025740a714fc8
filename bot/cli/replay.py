"""`microrts-bot replay`: verify, analyze, view and export."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import RenderableType
from rich.progress import track
from typer import Argument, Option

from bot import logs
from bot.cli import options
from bot.files import user_path, write_whole
from bot.replay.output import counted, indented_json, show
from engine.errors import InputError
from engine.table import Table
from protocol.tablefile import chosen_table

_Answer = TypeVar("_Answer")

app = typer.Typer(
    name="replay", no_args_is_help=True, help="Check, analyse, view and export recorded games."
)

Files = Annotated[
    list[Path], Argument(metavar="FILE...", help="Replays, microRTS traces, or folders of them.")
]
Force = Annotated[bool, Option("--force", help="Replace an output file that exists.")]
Report = Annotated[Path | None, Option("--out", metavar="PATH", help="Write a .json or .csv file.")]
TraceTable = Annotated[
    Table | None,
    Option(
        "--table",
        metavar="N|FILE",
        parser=lambda spec: chosen_table(options.parse_table(spec)),
        help="The unit table for traces that hold none.",
    ),
]


@app.command()
def verify(
    files: Files,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="Write the verifications as JSON.")
    ] = None,
    table: TraceTable = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Play the orders again by our rules, and name the first frame that differs."""
    from bot.replay.reader import find_replays
    from bot.replay.verify import Status, count_by_status, report_lines, verify_all

    paths, out = find_replays(files), out and user_path(out)
    if out:
        _claim(out, paths, force)
    verifications = list(verify_all(_progress(paths, "Verifying"), table))
    counts = count_by_status(verifications)
    report = {"files": len(verifications), **counts, "verdicts": verifications}
    if out:
        write_whole(out, indented_json(report))
    _show(report if as_json else None, report_lines(verifications))
    raise typer.Exit(2 if counts[Status.UNREADABLE] else 1 if counts[Status.DIFFERS] else 0)


@app.command()
def analyze(
    files: Files,
    out: Report = None,
    frame: Annotated[int | None, Option(metavar="N", help="Show this frame's decisions.")] = None,
    agent: Annotated[
        str | None,
        Option("--agent", metavar="AGENT", help="With --frame: ask what this agent would do."),
    ] = None,
    player: Annotated[
        int | None, Option(metavar="SEAT", min=0, max=1, help="With --frame: this seat only.")
    ] = None,
    overrides: options.Overrides = None,
    budget: options.Budget = None,
    iterations: options.Iterations = None,
    seed: options.Seed = None,
    table: TraceTable = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Explain one game, find how agents lose across many, or look at one frame."""
    from bot.replay.reader import find_replays, open_replay

    paths = find_replays(files)
    if frame is None and (agent or player is not None):
        raise InputError("--agent and --player need --frame")
    if not agent and (overrides or budget or iterations or seed is not None):
        raise InputError("--set, --budget, --iterations and --seed need --agent")
    if out:
        suffixes = (".json", ".csv") if frame is None else (".json",)
        out = user_path(out)
        if out.suffix.lower() not in suffixes:
            raise InputError(f"the name after --out must end in {' or '.join(suffixes)}")
        _claim(out, paths, force)
    if frame is None:
        _analyze_games(paths, table, out, as_json)
        return

    from bot.agents import load_agent
    from bot.replay.analysis.position import PositionQuery, examine, position_report

    # What a user's agent prints must not end up in the report.
    with redirect_stdout(sys.stderr):
        query = PositionQuery(
            frame=frame,
            seats=(0, 1) if player is None else (player,),
            factory=load_agent(agent, overrides or ()) if agent else None,
            budget=options.budget_from(budget, iterations),
            seed=seed or 0,
        )
        position = examine(open_replay(_only(paths, "--frame"), table), query)
    if out:
        write_whole(out, indented_json(position))
    _show(position if as_json else None, position_report(position))


@app.command()
def view(
    files: Files,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="An .html file or a folder; by default beside each replay."),
    ] = None,
    browse: Annotated[bool, Option("--open", help="Open the first page in a browser.")] = False,
    table: TraceTable = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Write each game as one HTML page that needs no server and no network."""
    from bot.replay.reader import find_replays
    from bot.replay.viewer import is_page, page_paths, write_page

    paths, out = find_replays(files), out and user_path(out)
    pages = page_paths(paths, out)
    for page in pages.values():
        # A page that is beside its replay, under its name, can only be an earlier view of it.
        _claim(page, paths, force or (out is None and is_page(page)))

    def write(path: Path) -> str:
        write_page(path, pages[path], table)
        return str(pages[path])

    written, unreadable = _for_each_readable(write, paths, "Writing pages")
    _show({"pages": written, "unreadable": unreadable} if as_json else None, written)
    if browse:
        typer.launch(Path(written[0]).resolve().as_uri())
    _name_left_out(unreadable)


@app.command()
def export(
    files: Files,
    out: Annotated[
        Path, Option(metavar="PATH", help="A .zip trace, a .json or .xml state, or a .gif.")
    ],
    frame: Annotated[int | None, Option(metavar="N", help="The frame of a state.")] = None,
    every: Annotated[
        int | None, Option(metavar="N", min=1, help="Frames between the pictures of a GIF.")
    ] = None,
    table: TraceTable = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Write a game as a microRTS trace or a GIF, or one of its frames as a state."""
    from bot.replay.export import export as write
    from bot.replay.reader import find_replays, open_replay

    path, out = _only(find_replays(files), "export"), user_path(out)
    _claim(out, [path], force)
    write(open_replay(path, table), out, frame=frame, every=every)
    _show({"file": str(out)} if as_json else None, [str(out)])


def _analyze_games(paths: list[Path], table: Table | None, out: Path | None, as_json: bool) -> None:
    from bot.replay.analysis.game import analyze as analyze_game
    from bot.replay.analysis.game import losses_by_agent
    from bot.replay.analysis.report import game_report, games_csv, losses_report
    from bot.replay.analysis.timeline import Timeline
    from bot.replay.reader import open_replay

    games, unreadable = _for_each_readable(
        lambda path: analyze_game(Timeline.of(open_replay(path, table))), paths, "Analysing"
    )
    agents = losses_by_agent(games)
    report = {"games": games, "agents": agents, "unreadable": unreadable}
    if out:
        is_csv = out.suffix.lower() == ".csv"
        write_whole(out, games_csv(games).encode("utf-8-sig") if is_csv else indented_json(report))
    text = game_report(games[0]) if len(games) == 1 else losses_report(len(games), agents)
    _show(report if as_json else None, text)
    _name_left_out(unreadable)


def _for_each_readable(
    work: Callable[[Path], _Answer], paths: list[Path], doing: str
) -> tuple[list[_Answer], list[str]]:
    """At least one answer, and why each unreadable file has none."""
    answers, unreadable = [], []
    for path in _progress(paths, doing):
        try:
            answers.append(work(path))
        except InputError as error:
            unreadable.append(str(error))
    if not answers:
        raise InputError("\n".join(unreadable))
    return answers, unreadable


def _name_left_out(unreadable: list[str]) -> None:
    if unreadable:
        raise InputError("\n".join([f"{counted(len(unreadable), 'file')} left out", *unreadable]))


def _only(paths: list[Path], user: str) -> Path:
    if len(paths) != 1:
        raise InputError(f"{user} takes one replay, not {len(paths)}")
    return paths[0]


def _claim(out: Path, inputs: list[Path], force: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; name a file")
    if out.exists() and any(out.samefile(each) for each in inputs):
        raise InputError(f"{out} is being read; choose another name")
    if out.exists() and not force:
        raise InputError(f"{out} exists; choose another name, or replace it with --force")
    out.parent.mkdir(parents=True, exist_ok=True)  # So that a bad path shows before the work.


def _progress(paths: list[Path], doing: str) -> Iterable[Path]:
    is_quiet = len(paths) == 1 or not logs.console.is_terminal
    return track(paths, doing, console=logs.console, transient=True, disable=is_quiet)


def _show(report: object | None, text: Iterable[RenderableType]) -> None:
    if report is None:
        show(text)
    else:
        typer.echo(indented_json(report), nl=False)
