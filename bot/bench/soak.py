"""The soak: one bot process plays game after game over loopback, timed from the game's side."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

import structlog

from bot.arena.job import Terms
from bot.arena.maps import Map, resolve_maps
from bot.arena.players import resolve_player
from bot.arena.seating import play_seated, seated
from bot.bench.subject import Subject
from engine.budget import DEFAULT_BUDGET
from engine.errors import UserError
from engine.maps import OWN_MAPS
from engine.outcome import Reason, Result, Turn
from engine.state import State
from engine.table import builtin_table
from protocol.codec import CODECS
from protocol.referee import Seat
from protocol.remote import RemoteAgent

MAPS = (*OWN_MAPS, *(f"random:{side}x{side}:{seed}" for side in (8, 16, 32, 64) for seed in (0, 1)))

_FULL_BUDGET_MAP = "plains16x16"
_OPPONENTS = ("worker-rush", "light-rush", "heavy-rush", "ranged-rush", "random")
_GAMES_PER_PREGAME = 5
_FOG_SHARE = 0.2

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Part:
    """Goes on until it has had both its games and its frames."""

    name: str
    maps: Sequence[Map]
    terms: Terms
    games: int
    frames: int


def full_budget_part(terms: Terms, frames: int) -> Part:
    """A competition's budget on 16x16, for one game in each encoding."""
    return Part(
        name="full budget",
        maps=resolve_maps([_FULL_BUDGET_MAP], builtin_table(terms.table)),
        terms=replace(terms, budget=DEFAULT_BUDGET, frames=max(frames // len(CODECS), 1)),
        games=0,
        frames=frames,
    )


@dataclass(kw_only=True)
class Outside:
    """An observer of the bot's seat in one game."""

    seat: int
    milliseconds: list[float] = field(default_factory=list)
    late: int = 0
    illegal: int = 0
    megabytes: float | None = None
    """The bot's resident memory once the game is over."""

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        turn = turns[self.seat]
        self.milliseconds.append(turn.milliseconds)
        self.late += turn.late
        self.illegal += len(turn.illegal)

    def finish(self, result: Result, final: State | None) -> None:
        if result.reason == Reason.LATE and result.winner != self.seat:
            self.late += 1  # The frame that forfeits is never played.


def play_part(subject: Subject, part: Part, seed: int) -> Iterator[Outside]:
    rng, frames = random.Random(seed), 0
    for number in count():
        if number >= part.games and frames >= part.frames:
            return
        terms = replace(
            part.terms,
            encoding=list(CODECS)[number % len(CODECS)],
            pregame_ms=0 if number % _GAMES_PER_PREGAME else part.terms.pregame_ms,
            fog=rng.random() < _FOG_SHARE,
        )
        board = part.maps[number // len(CODECS) % len(part.maps)]
        game = _play(subject, board, terms, rng)
        # A game that is forfeited at once must still bring the end nearer.
        frames += len(game.milliseconds) or 1
        log.info(part.name, game=number + 1, frames=frames, map=board.name, late=game.late)
        yield game


def _play(subject: Subject, board: Map, terms: Terms, rng: random.Random) -> Outside:
    seed, game = rng.getrandbits(30), Outside(seat=rng.randrange(2))
    opponent = resolve_player(rng.choice(_OPPONENTS))
    with seated(opponent, terms, seed) as theirs, subject.dial() as sock:
        ours = Seat(agent=RemoteAgent(sock, terms.encoding), budget=terms.budget)
        seats = (theirs, ours) if game.seat else (ours, theirs)
        result = play_seated(seats, board, terms, seed, [game])
    if result.reason in (Reason.CRASH, Reason.HANG):
        raise UserError(f"a game on {board.name} ended in a {result.reason}: {result.detail}")
    game.megabytes = subject.megabytes()
    return game
