"""The options of the commands that can play on either engine."""

from enum import StrEnum
from typing import Annotated

from typer import Option


class EngineName(StrEnum):
    """Repeats `bot.arena.job.Engine`, whose module is too slow to import for `--help`."""

    PYTHON = "python"
    JAVA = "java"


class EncodingName(StrEnum):
    JSON = "json"
    XML = "xml"


Engine = Annotated[
    EngineName | None,
    Option(
        "--engine",
        help="Whose rules to play by; by default Java's if a Java bot plays.",
        rich_help_panel="Game",
    ),
]
Encoding = Annotated[
    EncodingName,
    Option("--format", help="The encoding for players behind a socket.", rich_help_panel="Game"),
]
