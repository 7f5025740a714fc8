"""A recorded game, whichever kind of file it came from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from bot.replay.format import REMOTE, Header
from engine.errors import InputError
from engine.outcome import DRAW, Reason, Result, Turn
from engine.state import State


class Frame(NamedTuple):
    state: State
    """Before the frame's orders."""
    turns: Mapping[int, Turn]
    """By player, as far as they are known. An alternative lists only the orders not played."""


@dataclass(frozen=True, kw_only=True)
class Replay:
    """Frames are rebuilt on each walk, so that a long game takes little memory."""

    path: Path
    header: Header
    start: State
    last_frame: int
    result: Result | None
    """None if the file was cut off."""
    notes: tuple[str, ...] = ()
    """What is odd about the file, though it opens."""
    frames: Callable[[], Iterator[Frame]] = field(repr=False)
    """Walks the game. Frames on which nothing happened may be left out."""

    @property
    def names(self) -> tuple[str, str]:
        return self.header.players[0].name, self.header.players[1].name

    @property
    def is_one_sided(self) -> bool:
        """Whether this is a client's view, which may lack units and has one player's turns."""
        return self.header.engine == REMOTE

    @property
    def is_fogged(self) -> bool:
        """Whether the states lack units. In JSON, only a missing side gives fog away."""
        is_side_missing = not (self.start.units_of(0) and self.start.units_of(1))
        return self.is_one_sided and (self.header.fog or is_side_missing)

    def caveats(self) -> list[str]:
        fog = "recorded through fog: the opponent's figures count only what was seen"
        return [*self.notes, *([fog] if self.is_fogged else [])]

    def states(self, every: int = 1) -> Iterator[State]:
        """The state of each `every`-th frame, and the last."""
        if every < 1:
            raise InputError(f"every is {every}, but must be at least 1")
        latest, wanted = self.start, self.start.time
        for state, _ in self.frames():
            while wanted < state.time:
                yield _at(latest, wanted)
                wanted += every
            latest = state
        yield latest

    def frame_at(self, time: int) -> Frame:
        if not self.start.time <= time <= self.last_frame:
            raise InputError(
                f"{self.path} has frames {self.start.time} to {self.last_frame}, not frame {time}"
            )
        latest = self.start
        for frame in self.frames():
            if frame.state.time == time:
                return frame
            if frame.state.time > time:
                break
            latest = frame.state
        return Frame(_at(latest, time), {})

    def state_at(self, time: int) -> State:
        return self.frame_at(time).state

    def outcome(self) -> str:
        """The result in words."""
        if self.result is None:
            return f"Cut off at frame {self.last_frame}"
        winner, frames, reason = self.result.winner, self.result.frames, self.result.reason
        if reason == Reason.BROKEN_OFF:
            return f"Broken off at frame {frames}"
        why = "" if reason == Reason.UNTOLD else f" ({reason})"
        if winner == DRAW:
            return f"Draw at frame {frames}{why}"
        name = self.names[winner] if len(set(self.names)) == 2 else f"Player {winner}"
        return f"{name} wins at frame {frames}{why}"


def _at(state: State, time: int) -> State:
    return state if state.time == time else replace(state, time=time)
