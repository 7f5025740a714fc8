"""Each seat's counts, kept while a game is played, and the game's digest."""

import hashlib
from collections.abc import Mapping

from bot.arena.job import SeatCounts
from engine.orders import Action
from engine.outcome import Reason, Result, Turn
from engine.state import State


class Tally:
    """An `engine.outcome.Observer`, which can also do without the states."""

    def __init__(self) -> None:
        self.seats = (SeatCounts(), SeatCounts())
        self.digest = ""

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.add(turns)

    def add(self, turns: Mapping[int, Turn]) -> None:
        for seat, turn in turns.items():
            counts = self.seats[seat]
            iterations = turn.thoughts.iterations if turn.thoughts else 0
            acted = any(order.action != Action.WAIT for order in turn.orders)
            counts.decisions += acted or iterations > 0
            counts.iterations += iterations
            counts.late += turn.late
            counts.illegal += len(turn.illegal)
            counts.faults += turn.fault is not None
            counts.slowest_ms = max(counts.slowest_ms, turn.milliseconds)

    def finish(self, result: Result, final: State | None) -> None:
        if result.reason == Reason.LATE:
            self.seats[1 - result.winner].late += 1  # The frame that forfeits is never played.
        # Without the units' IDs, which in Java depend on how much the bots have simulated.
        board = final and (final.stocks, [tuple(unit[1:]) for unit in final.units])
        ending = repr((result.winner, result.frames, board))
        self.digest = hashlib.blake2b(ending.encode(), digest_size=12).hexdigest()
