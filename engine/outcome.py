"""What happened in a game, as told to whoever records or shows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from engine.agent import Thoughts
from engine.orders import Order, Rejection
from engine.state import State

DRAW = -1

_FRAME_LIMITS_BY_WIDTH = {9: 3000, 16: 4000, 24: 5000, 32: 6000, 64: 8000}
_FRAME_LIMIT_OF_WIDER_MAPS = 12000


def usual_frame_limit(width: int) -> int:
    """The frame limit that both papers use for a map of this width."""
    limits = (limit for widest, limit in _FRAME_LIMITS_BY_WIDTH.items() if width <= widest)
    return next(limits, _FRAME_LIMIT_OF_WIDER_MAPS)


class Reason(StrEnum):
    """Why a game ended."""

    ELIMINATION = "elimination"
    FRAME_LIMIT = "frame limit"
    LATE = "late"
    """The loser overran its budget, with strict time on."""
    CRASH = "crash"
    """The loser threw, sent something unreadable or went away."""
    HANG = "hang"
    """The loser stopped answering."""
    UNTOLD = "untold"
    """Seen as a client: the server names the winner and no reason."""
    BROKEN_OFF = "broken off"
    """The game did not end: the connection broke, or the program was stopped."""


@dataclass(frozen=True, kw_only=True)
class Result:
    winner: int
    """0, 1 or `DRAW`."""
    frames: int
    reason: Reason
    detail: str = ""


def final_result(winner: int, frames: int, *, is_elimination: bool) -> Result:
    """Of a game that was played to its end."""
    reason = Reason.ELIMINATION if is_elimination else Reason.FRAME_LIMIT
    return Result(winner=winner, frames=frames, reason=reason)


def forfeit_result(loser: int, frames: int, reason: Reason, cause: str) -> Result:
    return Result(winner=1 - loser, frames=frames, reason=reason, detail=f"player {loser}: {cause}")


def broken_off_result(frames: int, cause: str = "") -> Result:
    return Result(winner=DRAW, frames=frames, reason=Reason.BROKEN_OFF, detail=cause)


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One player's answer on one frame."""

    orders: tuple[Order, ...]
    """As handed to the rules: feeding them to `Game.step` repeats the frame."""
    milliseconds: float = 0.0
    late: bool = False
    illegal: tuple[Rejection, ...] = ()
    fault: str | None = None
    """Why a fallback answer went out in place of the agent's."""
    thoughts: Thoughts | None = None


class Observer(Protocol):
    """Follows one game. Calls come off the players' clocks."""

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        """The state before a frame's orders, and the turns that are known, by player."""

    def finish(self, result: Result, final: State | None) -> None:
        """Always called, once. A client is never sent the final state."""
