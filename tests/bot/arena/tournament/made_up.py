"""Results that no one played, for testing what is concluded from them."""

import itertools

from bot.arena.job import SeatCounts
from bot.arena.tournament.results import PlayedGame, Results, TournamentSettings
from bot.arena.tournament.schedule import Schedule, ScheduledGame
from engine.outcome import DRAW, Reason

_digests = map(str, itertools.count())


def settings(players=("a", "b"), against=(), maps=("m",), **changes):
    named = {"players": players, "against": against, "maps": maps}
    parts = {key: {name: {} for name in names} for key, names in named.items()}
    return TournamentSettings(**parts | {"terms": {"fog": False}, "seed": 0, "code": "c"} | changes)


def game(number, winner, players=("a", "b"), on="m", **changes):
    """`winner` is a name, or None for a draw."""
    scheduled = ScheduledGame(number, on, players)
    fields = {
        "seed": Schedule(players=players, maps=(on,)).seed_of(scheduled),
        "winner": DRAW if winner is None else players.index(winner),
        "frames": 100,
        "reason": Reason.ELIMINATION if winner else Reason.FRAME_LIMIT,
        "detail": "",
        "engine": "python",
        "seats": (SeatCounts(), SeatCounts()),
        "digest": next(_digests),
        "seconds": 0.5,
    }
    return PlayedGame(**scheduled._asdict(), **fields | changes)


def pair(number, winners, players=("a", "b"), **changes):
    first, second = winners
    return [game(number, first, players, **changes), game(number, second, players[::-1], **changes)]


def pairs(all_winners, players=("a", "b"), **changes):
    numbered = enumerate(all_winners, start=1)
    return [each for n, winners in numbered for each in pair(n, winners, players, **changes)]


def results(games, **options):
    return Results(settings(**options), {each.scheduled: each for each in games})
