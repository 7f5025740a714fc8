"""Each seat's counts, kept while a game is played, and the game's digest."""

import hashlib
from collections.abc import Mapping

from bot.arena.job import SeatCounts
from engine.orders import Action
from engine.outcome import Reason, Result, Turn
from engine.state import State

DIGEST_LENGTH = 24


class Tally:
    """An `engine.outcome.Observer`, which can also do without the states."""

    def __init__(self) -> None:
        self.seats = (SeatCounts(), SeatCounts())
        self._course = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._course.hexdigest()[:DIGEST_LENGTH]

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.add(state.time, turns)

    def add(self, time: int, turns: Mapping[int, Turn]) -> None:
        for seat, turn in turns.items():
            counts = self.seats[seat]
            iterations = turn.thoughts.iterations if turn.thoughts else 0
            # Without the units' IDs, which in Java depend on how much the bots have simulated.
            deeds = sorted(repr(order[1:]) for order in turn.orders if order.action != Action.WAIT)
            if deeds:
                self._course.update(f"{time} {seat} {deeds}".encode())
            counts.decisions += bool(deeds) or iterations > 0
            counts.iterations += iterations
            counts.late += turn.late
            counts.illegal += len(turn.illegal)
            counts.faults += turn.fault is not None
            counts.slowest_ms = max(counts.slowest_ms, turn.milliseconds)

    def finish(self, result: Result, final: State | None) -> None:
        if result.reason == Reason.LATE:
            self.seats[1 - result.winner].late += 1  # The frame that forfeits is never played.
        self._course.update(f"{result.winner} {result.frames}".encode())
