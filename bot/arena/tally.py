"""Counts and a digest, kept while a game is played."""

import hashlib
from collections.abc import Mapping

from bot.arena.job import SeatCounts
from engine.orders import Action
from engine.outcome import DRAW, Reason, Result, Turn
from engine.state import State


class Tally:
    """An `engine.outcome.Observer`, which can also do without the states."""

    def __init__(self) -> None:
        self.seats = (SeatCounts(), SeatCounts())
        self._course = hashlib.blake2b(digest_size=12)

    @property
    def digest(self) -> str:
        return self._course.hexdigest()

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.add(state.time, turns)

    def add(self, time: int, turns: Mapping[int, Turn]) -> None:
        for seat, turn in turns.items():
            counts = self.seats[seat]
            counts.late += turn.late
            counts.illegal += len(turn.illegal)
            counts.faults += turn.fault is not None
            counts.slowest_ms = max(counts.slowest_ms, turn.milliseconds)
            counts.iterations += turn.thoughts.iterations if turn.thoughts else 0
            counts.decisions += bool(turn.orders)
            # Without the units' IDs, which in Java depend on how much the bots have simulated.
            if deeds := [order[1:] for order in turn.orders if order.action != Action.WAIT]:
                self._course.update(repr((time, seat, sorted(map(repr, deeds)))).encode())

    def finish(self, result: Result, final: State | None) -> None:
        self._course.update(f"{result.winner} {result.frames}".encode())
        if result.reason == Reason.LATE and result.winner != DRAW:
            # The frame that forfeits may never be reported.
            self.seats[1 - result.winner].late = 1
