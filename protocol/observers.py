"""A game's observers as one, so that none of them can end the game."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import structlog

from engine.outcome import Observer, Result, Turn
from engine.state import State

log = structlog.get_logger()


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
