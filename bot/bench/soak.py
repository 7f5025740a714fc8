"""The soak test: one bot process plays many games over loopback, timed by the referee."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import structlog

from bot.arena.job import GameJob, GameStats, SeatCounts, Terms
from bot.arena.maps import Map, resolve_maps
from bot.arena.players import Connection, Player, resolve_player
from bot.arena.seating import play_seated, seated
from bot.bench.bot_process import BotProcess
from engine.budget import DEFAULT_BUDGET
from engine.errors import UserError
from engine.maps import OWN_MAPS
from engine.outcome import Reason
from protocol.codec import CODECS
from protocol.sockets import connect
from protocol.tablefile import chosen_table

MAPS = (*OWN_MAPS, *(f"random:{side}x{side}:{seed}" for side in (8, 16, 32, 64) for seed in (0, 1)))

_FULL_BUDGET_MAP = "plains16x16"
_OPPONENTS = ("worker-rush", "light-rush", "heavy-rush", "ranged-rush", "random")
_GAMES_PER_PREGAME = 5
_FOG_SHARE = 0.2

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class SoakPart:
    """Goes on until it has had both its games and its frames."""

    name: str
    maps: Sequence[Map]
    terms: Terms
    games: int
    frames: int


def full_budget_part(terms: Terms, frames: int) -> SoakPart:
    """A competition's budget on 16x16, for one game in each encoding."""
    return SoakPart(
        name="full budget",
        maps=resolve_maps([_FULL_BUDGET_MAP], chosen_table(terms.table)),
        terms=replace(terms, budget=DEFAULT_BUDGET, frames=max(frames // len(CODECS), 1)),
        games=0,
        frames=frames,
    )


class SoakGame(NamedTuple):
    """The bot's seat in one game, as the referee saw it."""

    counts: SeatCounts
    answer_ms: list[float]
    megabytes: float
    """The bot's resident memory once the game is over."""


def play_part(bot: BotProcess, part: SoakPart, seed: int) -> Iterator[SoakGame]:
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
        game = _play(bot, board, terms, rng)
        # A game that is forfeited at once must still bring the end nearer.
        frames += len(game.answer_ms) or 1
        log.info(part.name, game=number + 1, frames=frames, map=board.name, late=game.counts.late)
        yield game


def _play(bot: BotProcess, board: Map, terms: Terms, rng: random.Random) -> SoakGame:
    seed, seat = rng.getrandbits(30), rng.randrange(2)
    ours, theirs = Player(name="bot", source=Connection()), resolve_player(rng.choice(_OPPONENTS))
    players = (theirs, ours) if seat else (ours, theirs)
    job, stats = GameJob(players=players, map=board, terms=terms, seed=seed), GameStats()
    with seated(job, [connect(bot.address, 0)]) as seats:
        result = play_seated(job, seats, stats=stats)
    if result.reason in (Reason.CRASH, Reason.HANG):
        raise UserError(f"a game on {board.name} ended in a {result.reason}: {result.detail}")
    return SoakGame(stats.seats[seat], stats.answer_ms[seat], bot.megabytes())
