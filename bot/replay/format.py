"""What a replay file is: gzipped JSON lines, as set out in docs/replay-format.md.

States are stored as changes, beside the orders that led to them. So a replay opens without the
rules, whichever engine played it, and the rules can be checked against every frame.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Final, Literal

from engine.budget import Budget

SUFFIX = ".replay"
FORMAT = "microrts-bot replay"
VERSION = 1
"""Raised only when an older reader would misread a file: readers skip keys they do not know."""


class Engine(StrEnum):
    """Whose rules a game was played by."""

    PYTHON = "python"
    JAVA = "java"


REMOTE: Final = "remote"
"""For a server that we met as a client: only our turns and the states sent to us are known."""


@dataclass(frozen=True, kw_only=True)
class Participant:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    budget: Budget | None = None


@dataclass(frozen=True, kw_only=True)
class Header:
    """What the states do not tell. Table, terrain and starting units come from the first state."""

    players: tuple[Participant, Participant]
    engine: Engine | Literal["remote"]
    map_name: str | None = None
    seed: int | None = None
    frame_limit: int | None = None
    fog: bool = False
    started: datetime | None = field(default_factory=lambda: datetime.now(UTC))
