"""The options that commands share, as annotations: `table: options.Table = 2`."""

import os
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from bot import logs
from bot.tables import resolve_table
from engine import budget
from engine.errors import InputError
from engine.limits import MAX_NUMBER
from protocol.clock import DEBUG_VARIABLE
from protocol.tablefile import TableChoice


class LogStyle(StrEnum):
    TEXT = "text"
    JSON = "json"


def _set_log_format(style: LogStyle | None) -> None:
    if style:
        os.environ[logs.FORMAT_VARIABLE] = style
        logs.configure()


def _set_verbose(verbose: bool) -> None:
    if verbose:
        os.environ[logs.VERBOSE_VARIABLE] = "1"
        logs.configure()


def _set_debug(debug: bool) -> None:
    if debug:
        os.environ[DEBUG_VARIABLE] = "1"


def parse_table(spec: str) -> TableChoice:
    try:
        return resolve_table(spec)
    except InputError as error:
        raise BadParameter(str(error)) from None


_game_option = partial(Option, rich_help_panel="Game")
_log_option = partial(Option, rich_help_panel="Logs")


def _number(flag: str, metavar: str, text: str, *, low: int, high: int = MAX_NUMBER) -> object:
    return _game_option(flag, metavar=metavar, help=text, min=low, max=high)


def _text(flag: str, metavar: str, text: str) -> object:
    return _game_option(flag, metavar=metavar, help=text)


Map = Annotated[
    str, _text("--map", "MAP", "A file, a name from `microrts-bot maps`, or random:24x24:SEED.")
]
Opponent = Annotated[
    str | None,
    _text("--opponent", "PLAYER", "For the other seat; see `microrts-bot agents`."),
]
Seat = Annotated[int, _number("--seat", "N", "The seat facing --opponent.", low=0, high=1)]
Replays = Annotated[
    Path, Option("--replays", metavar="DIR", file_okay=False, help="Where replays are written.")
]
# A `TableChoice`, but typer takes no union.
Table = Annotated[
    Any,
    _game_option(
        "--table",
        metavar="N|FILE",
        parser=parse_table,
        help="The unit table: version 1, 2 or 3, or a file in microRTS's JSON or XML.",
    ),
]
Clash = Annotated[
    int | None,
    _number("--clash", "N", "Who loses a clash: 1 both, 2 either, 3 each in turn.", low=1, high=3),
]
Frames = Annotated[
    int | None, _number("--frames", "N", "The frame limit; by default the map's usual one.", low=1)
]
Pregame = Annotated[int, _number("--pregame", "MS", "Time to study the map; 0 for none.", low=0)]
Budget = Annotated[
    int | None, _number("--budget", "MS", "Time for each frame; 100 by default.", low=1)
]
Iterations = Annotated[
    int | None, _number("--iterations", "N", "Search iterations for each frame.", low=1)
]
Patience = Annotated[
    int,
    _number(
        "--patience",
        "SECONDS",
        "How long a player may take to start, or stay silent past its budget.",
        low=1,
        high=86_400,
    ),
]
Seed = Annotated[int | None, _number("--seed", "N", "The seed of all random choices.", low=0)]
StrictTime = Annotated[
    bool,
    _game_option(
        "--strict-time", help="A frame more than 20 ms over the budget forfeits the game."
    ),
]
Debug = Annotated[
    bool,
    _game_option(
        "--debug",
        help="Stop the clocks: wait for every answer, so that breakpoint() works in an agent.",
        callback=_set_debug,
    ),
]
Fog = Annotated[bool, _game_option("--fog", help="Players see only what their units see.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change one setting of the agent; repeatable."),
]
Microrts = Annotated[
    Path | None,
    Option(
        "--microrts",
        metavar="DIR",
        envvar="MICRORTS_HOME",
        help="A microRTS that you have built, in place of the downloaded one.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
LogFormat = Annotated[
    LogStyle | None,
    _log_option("--log-format", help="Readable logs, or JSON lines.", callback=_set_log_format),
]
Verbose = Annotated[
    bool,
    _log_option("--verbose", "-v", help="Log every frame.", callback=_set_verbose),
]


def budget_from(milliseconds: int | None, iterations: int | None) -> budget.Budget:
    """What `--budget` and `--iterations` ask for together."""
    if milliseconds is None and iterations is None:
        return budget.DEFAULT_BUDGET
    return budget.Budget(milliseconds=milliseconds, iterations=iterations)
