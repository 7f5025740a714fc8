"""The options of the commands that can play on either engine."""

from enum import StrEnum
from typing import Annotated

from typer import Option

from bot.replay.format import Engine


class EncodingName(StrEnum):
    JSON = "json"
    XML = "xml"


EngineChoice = Annotated[
    Engine | None,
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
