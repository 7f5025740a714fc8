"""The `microrts-bot` command. Exit status: 0 done, 1 failed, 2 misuse."""

import signal
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import structlog
import typer

from bot import logs
from bot.cli import (
    agents,
    bench,
    evolve,
    league,
    maps,
    match,
    options,
    package,
    paper,
    play,
    replay,
    serve,
    soak,
    tournament,
)
from bot.cli.stdout import reserve_stdout
from engine.errors import InputError, UserError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(play.play)
app.command()(serve.serve)
app.command()(match.match)
app.command()(tournament.tournament)
app.command()(evolve.evolve)
app.command()(league.league)
app.command()(package.package)
app.command()(package.check_entry)
app.command(hidden=True)(package.serve_entry)
app.command()(agents.agents)
app.command()(maps.maps)
app.command()(bench.bench)
app.command()(soak.soak)
app.command()(paper.paper)
app.add_typer(replay.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(version("microrts-bot"))
        raise typer.Exit


@app.callback()
def _root(
    log_format: options.LogFormat = None,
    verbose: options.Verbose = False,
    show_version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """A microRTS competition bot, and a workbench for building one."""


def main() -> None:
    logs.configure()
    reserve_stdout()
    # Unwind as on Ctrl-C, so that replays are finished and child processes end.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="microrts-bot")
    except InputError as error:
        _fail(error, status=2)
    except (UserError, OSError) as error:
        _fail(error, status=1)


def _fail(error: Exception, *, status: int) -> NoReturn:
    if logs.wants_json():
        structlog.get_logger().error(str(error))
    else:
        print(f"error: {error}", file=sys.stderr)
    sys.exit(status)
