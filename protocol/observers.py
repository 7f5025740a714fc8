"""A game's observers as one, so that none of them can end the game."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import structlog

from engine.outcome import Observer, Result, Turn
from engine.state import State

log = structlog.get_logger()


class Observers:
    """An observer that fails is logged, sees no more frames, and is still told the result.

    The `tally` is no mere onlooker: a game's record rests on it, so its failure is raised.
    """

    def __init__(self, observers: Iterable[Observer], tally: Observer | None = None) -> None:
        self._observers = tuple(observers)
        self._watching = list(self._observers)
        self._tally = tally

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        if self._tally:
            self._tally.frame(state, turns)
        for observer in tuple(self._watching):
            try:
                observer.frame(state, turns)
            except Exception:
                log.exception("an observer failed; the game goes on", frame=state.time)
                self._watching.remove(observer)

    def finish(self, result: Result, final: State | None) -> None:
        for observer in self._observers:
            try:
                observer.finish(result, final)
            except Exception:
                log.exception("an observer failed at the end of the game")
        if self._tally:
            self._tally.finish(result, final)


def with_inside_view(judged: Turn, own: Turn) -> Turn:
    """A referee's account of a turn, with what only the bot's side of the socket knows."""
    illegal = own.illegal + judged.illegal
    return replace(judged, thoughts=own.thoughts, fault=own.fault, illegal=illegal)
