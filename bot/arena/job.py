"""One game to be played, and what came of it. Both can travel between machines."""

from dataclasses import asdict, dataclass
from pathlib import Path

from bot.arena.maps import Map
from bot.arena.players import Player
from bot.java.bots import JavaBot
from bot.replay.format import Engine
from engine.budget import DEFAULT_BUDGET, Budget
from engine.outcome import Result
from protocol.referee import seat_seed


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What the games of a match or a tournament have in common."""

    engine: Engine | None = None
    """By default Java's if a Java bot plays, so that the result is not ours to bend."""
    budget: Budget = DEFAULT_BUDGET
    table: int = 2
    """The version of the unit table that the map was resolved with."""
    frames: int | None = None
    """A frame limit in place of the map's."""
    fog: bool = False
    pregame_ms: int = 1000
    strict_time: bool = False
    encoding: str = "json"
    """What is spoken to players behind a socket: "json" or "xml"."""
    patience_s: float = 60.0
    """How long a player may take to start, or stay silent past its budget, before it has hung."""
    microrts: Path | None = None

    @property
    def settings(self) -> dict[str, object]:
        """The terms as JSON data."""
        return asdict(self) | {"microrts": self.microrts and str(self.microrts)}


@dataclass(frozen=True, kw_only=True)
class GameJob:
    players: tuple[Player, Player]
    map: Map
    terms: Terms = Terms()
    seed: int = 0
    replay: Path | None = None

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
        return seat_seed(self.seed, seat)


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


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    """A crash or a hang is the reason in the result, and is the loser's."""

    result: Result
    engine: Engine
    seats: tuple[SeatCounts, SeatCounts]
    digest: str
    """Equal for games that took the same course, whatever their seeds and timings."""
    seconds: float
