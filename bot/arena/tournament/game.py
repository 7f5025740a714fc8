"""A finished game, as the results file keeps it."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field

from bot.arena.job import GameRecord, SeatCounts
from bot.arena.tournament.schedule import Fixture
from engine.outcome import DRAW, Reason


@dataclass(frozen=True, kw_only=True, slots=True)
class Game:
    round: int
    map: str
    players: tuple[str, str]
    seed: int
    winner: Annotated[int, Field(ge=DRAW, le=1)]
    frames: int
    reason: Reason
    detail: str
    engine: str
    seats: tuple[SeatCounts, SeatCounts]
    digest: str
    seconds: float

    @classmethod
    def of(cls, fixture: Fixture, seed: int, record: GameRecord) -> Self:
        return cls(
            round=fixture.round,
            map=fixture.map,
            players=fixture.players,
            seed=seed,
            winner=record.result.winner,
            frames=record.result.frames,
            reason=record.result.reason,
            # An exception's message may hold half a surrogate pair, which JSON cannot.
            detail=record.result.detail.encode(errors="replace").decode(),
            engine=record.engine,
            seats=record.seats,
            digest=record.digest,
            seconds=record.seconds,
        )

    @property
    def fixture(self) -> Fixture:
        return Fixture(self.round, self.map, self.players)

    @property
    def course(self) -> tuple[object, ...]:
        """Equal for two games only if one repeats the other."""
        return self.map, self.players, self.digest, self.winner

    @property
    def loser(self) -> str | None:
        return None if self.winner == DRAW else self.players[1 - self.winner]

    @property
    def crashed(self) -> str | None:
        """The player that lost by crashing or hanging."""
        return self.loser if self.reason in (Reason.CRASH, Reason.HANG) else None

    def points(self, player: str) -> float:
        return 0.5 if self.winner == DRAW else float(self.players[self.winner] == player)

    def opponent(self, player: str) -> str:
        return self.players[1 - self.players.index(player)]
