"""A game's result, and the observers that are told of it. Every way of playing shares them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import structlog

from engine.outcome import DRAW, Observer, Reason, Result, Turn
from engine.state import State

log = structlog.get_logger()


def final_result(winner: int, frames: int, *, is_elimination: bool) -> Result:
    """Of a game that was played to its end."""
    reason = Reason.ELIMINATION if is_elimination else Reason.FRAME_LIMIT
    return Result(winner=winner, frames=frames, reason=reason)


def forfeit_result(loser: int, frames: int, reason: Reason, cause: str) -> Result:
    return Result(winner=1 - loser, frames=frames, reason=reason, detail=f"player {loser}: {cause}")


def broken_off_result(frames: int, cause: str = "") -> Result:
    return Result(winner=DRAW, frames=frames, reason=Reason.BROKEN_OFF, detail=cause)


class Observers:
    """An observer that fails is logged, sees no more frames, and is still told the result.

    Only a failure of `stats` is raised, since the game's record depends on it.
    """

    def __init__(self, observers: Iterable[Observer], stats: Observer | None = None) -> None:
        self._observers = tuple(observers)
        self._working = list(self._observers)
        self._stats = stats

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        if self._stats:
            self._stats.frame(state, turns)
        for observer in tuple(self._working):
            try:
                observer.frame(state, turns)
            except Exception:
                log.exception("an observer failed; the game goes on", frame=state.time)
                self._working.remove(observer)

    def finish(self, result: Result, final: State | None) -> None:
        for observer in self._observers:
            try:
                observer.finish(result, final)
            except Exception:
                log.exception("an observer failed at the end of the game")
        if self._stats:
            self._stats.finish(result, final)


def merge_turns(refereed: Turn, own: Turn) -> Turn:
    """A turn as the referee saw it, with what only the bot's side of the socket knows."""
    illegal = own.illegal + refereed.illegal
    return replace(refereed, thoughts=own.thoughts, fault=own.fault, illegal=illegal)
