"""The lines of a replay as they are read back. Keys that are not named here are skipped."""

from dataclasses import dataclass, field
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field, TypeAdapter

from bot.replay.format import Header
from engine.agent import Thoughts
from engine.orders import Order, Rejection
from engine.outcome import Result, Turn
from engine.state import Underway, Unit
from engine.table import Table

Row = TypeVar("Row")


@dataclass(frozen=True, kw_only=True)
class Board:
    table: Table
    width: int
    height: int
    terrain: str


@dataclass(frozen=True, kw_only=True)
class Changes(Generic[Row]):
    """To a list whose rows are keyed by unit ID."""

    drop: tuple[int, ...] = ()
    put: tuple[Row, ...] = ()
    sequence: tuple[int, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class TurnRecord:
    player: Literal[0, 1]
    orders: tuple[Order, ...] = ()
    ms: Annotated[float, Field(allow_inf_nan=False)] = 0.0
    late: bool = False
    illegal: tuple[Rejection, ...] = ()
    fault: str | None = None
    thoughts: Thoughts | None = None

    def turn(self) -> Turn:
        return Turn(
            orders=self.orders,
            milliseconds=self.ms,
            late=self.late,
            illegal=self.illegal,
            fault=self.fault,
            thoughts=self.thoughts,
        )


@dataclass(frozen=True, kw_only=True)
class Line:
    """Any line after the first: a frame if it has `time`, the end if it has `result`."""

    time: int | None = None
    board: Board | None = None
    stocks: tuple[int, int] | None = None
    units: Changes[Unit] = field(default_factory=Changes)
    underway: Changes[Underway] = field(default_factory=Changes)
    turns: tuple[TurnRecord, ...] = ()
    result: Result | None = None


HEADER = TypeAdapter(Header)
LINE = TypeAdapter(Line)
