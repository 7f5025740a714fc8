"""A summary as JSON and as CSV."""

from collections.abc import Iterator
from dataclasses import asdict, astuple, fields
from typing import Any

from bot.arena.job import SeatCounts
from bot.arena.tournament.scores import Score
from bot.arena.tournament.summary import Breakdown, Faults, Summary
from bot.replay.output import csv_text

VERSION = 1


def as_json(summary: Summary) -> dict[str, Any]:
    return {
        "version": VERSION,
        "games": len(summary.games),
        "repeats": summary.repeats,
        "players": [
            {
                "name": standing.name,
                **_breakdown(standing.scores),
                "without_crashes": _breakdown(standing.without_crashes),
                "rating": asdict(standing.rating),
                "faults": asdict(standing.faults),
            }
            for standing in summary.standings
        ],
        "sprt": summary.sprt and asdict(summary.sprt),
        "unplayed": [
            {**fixture._asdict(), "cause": cause} for fixture, cause in summary.unplayed.items()
        ],
        "settings": summary.settings.model_dump(),
    }


def _breakdown(scores: Breakdown) -> dict[str, Any]:
    parts = asdict(scores)
    return {**parts.pop("total"), **parts}


def standings_csv(summary: Summary) -> str:
    head = ["player", *_names(Score), "elo", "elo_low", "elo_high", *_names(Faults)]
    rows = (
        [each.name, *astuple(each.scores.total), *astuple(each.rating), *astuple(each.faults)]
        for each in summary.standings
    )
    return csv_text(head, rows)


def scores_csv(summary: Summary) -> str:
    """Every score in long form. An empty opponent or map stands for all of them."""

    def rows() -> Iterator[list[object]]:
        for each in summary.standings:
            for crashes, scores in (("counted", each.scores), ("left out", each.without_crashes)):
                yield [each.name, "", "", crashes, *astuple(scores.total)]
                for opponent, score in scores.by_opponent.items():
                    yield [each.name, opponent, "", crashes, *astuple(score)]
                for name, score in scores.by_map.items():
                    yield [each.name, "", name, crashes, *astuple(score)]

    return csv_text(["player", "opponent", "map", "opponent_crashes", *_names(Score)], rows())


def games_csv(summary: Summary) -> str:
    plain = ["round", "map", "seed", "winner", "frames", "reason", "detail", "engine"]
    plain += ["digest", "seconds"]
    counts = _names(SeatCounts)
    head = ["player0", "player1", *plain, *(f"{name}{seat}" for seat in (0, 1) for name in counts)]
    rows = (
        [
            *game.players,
            *(getattr(game, name) for name in plain),
            *(getattr(seat, name) for seat in game.seats for name in counts),
        ]
        for game in summary.games
    )
    return csv_text(head, rows)


def _names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind)]
