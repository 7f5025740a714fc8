"""One game to be played, and what came of it. Both can travel between machines."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from bot.arena.maps import Map
from bot.arena.players import Player
from bot.java.bots import JavaBot
from bot.replay.format import Engine, Header
from engine.budget import DEFAULT_BUDGET, Budget
from engine.orders import Action
from engine.outcome import Reason, Result, Turn
from engine.state import State
from protocol.referee import RefereeSettings
from protocol.tablefile import TableChoice

DIGEST_LENGTH = 24


@dataclass(frozen=True, kw_only=True)
class Terms(RefereeSettings):
    """What the games of a match or a tournament have in common."""

    engine: Engine | None = None
    """By default Java's if a Java bot plays, so that our rules cannot affect the result."""
    budget: Budget = DEFAULT_BUDGET
    table: TableChoice = 2
    """The unit table that the map was resolved with."""
    frames: int | None = None
    """A frame limit in place of the map's."""
    encoding: str = "json"
    """What is spoken to players behind a socket: "json" or "xml"."""
    microrts: Path | None = None

    @property
    def settings(self) -> dict[str, object]:
        """The terms as JSON data."""
        return asdict(self) | {"microrts": self.microrts and str(self.microrts)}


@dataclass(frozen=True, kw_only=True)
class GameJob:
    """The one description of a game, whichever command plays it."""

    players: tuple[Player, Player]
    map: Map
    terms: Terms = Terms()
    seed: int = 0

    @property
    def has_java_bot(self) -> bool:
        return any(isinstance(player.source, JavaBot) for player in self.players)

    @property
    def engine(self) -> Engine:
        return self.terms.engine or (Engine.JAVA if self.has_java_bot else Engine.PYTHON)

    @property
    def frame_limit(self) -> int:
        return self.terms.frames or self.map.frame_limit

    def seat_seed(self, seat: int) -> int:
        """The seed of a seat's agent."""
        return 2 * self.seed + seat

    def series(self, games: int) -> "Iterator[GameJob]":
        return (replace(self, seed=self.seed + number) for number in range(games))

    def header(self) -> Header:
        first, second = (player.participant(self.terms.budget) for player in self.players)
        return Header(
            players=(first, second),
            engine=self.engine,
            map_name=self.map.name,
            seed=self.seed,
            frame_limit=self.frame_limit,
            fog=self.terms.fog,
        )


@dataclass(kw_only=True)
class SeatCounts:
    decisions: int = 0
    """Frames on which it searched, or gave an order other than a wait."""
    iterations: int = 0
    """Of its search, where it tells them."""
    late: int = 0
    illegal: int = 0
    faults: int = 0
    """Frames on which a fallback answer went out in place of its own."""
    slowest_ms: float = 0.0


class GameStats:
    """An observer that counts each seat's decisions and faults, and hashes the game's orders."""

    def __init__(self) -> None:
        self.seats = (SeatCounts(), SeatCounts())
        self.answer_ms: tuple[list[float], list[float]] = ([], [])
        """For each seat, of each of its turns."""
        self.search_ms: tuple[list[float], list[float]] = ([], [])
        """Of those on which it searched."""
        self._hash = hashlib.sha256()

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()[:DIGEST_LENGTH]

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.add(state.time, turns)

    def add(self, time: int, turns: Mapping[int, Turn]) -> None:
        for seat, turn in turns.items():
            counts = self.seats[seat]
            iterations = turn.thoughts.iterations if turn.thoughts else 0
            # Without the units' IDs, which in Java depend on how much the bots have simulated.
            actions = sorted(repr(each[1:]) for each in turn.orders if each.action != Action.WAIT)
            if actions:
                self._hash.update(f"{time} {seat} {actions}".encode())
            counts.decisions += bool(actions) or iterations > 0
            counts.iterations += iterations
            counts.late += turn.late
            counts.illegal += len(turn.illegal)
            counts.faults += turn.fault is not None
            counts.slowest_ms = max(counts.slowest_ms, turn.milliseconds)
            self.answer_ms[seat].append(turn.milliseconds)
            if iterations:
                self.search_ms[seat].append(turn.milliseconds)

    def finish(self, result: Result, final: State | None) -> None:
        if result.reason == Reason.LATE:
            self.seats[1 - result.winner].late += 1  # The frame that forfeits is never played.
        self._hash.update(f"{result.winner} {result.frames}".encode())


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    """A crash or a hang is the reason in the result, and is the loser's."""

    result: Result
    engine: Engine
    seats: tuple[SeatCounts, SeatCounts]
    digest: str
    """Equal for games that took the same course, whatever their seeds and timings."""
    seconds: float
