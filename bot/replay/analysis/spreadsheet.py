"""Analyses as CSV, with one row for each player of each game."""

from collections.abc import Iterable
from dataclasses import asdict

from bot.replay.analysis.game import PERCENTILES, GameAnalysis
from bot.replay.analysis.wording import listed
from bot.replay.output import csv_text


def games_csv(games: Iterable[GameAnalysis]) -> str:
    rows = [_row(game, seat) for game in games for seat in (0, 1)]
    return csv_text(rows[0], (map(_cell, row.values()) for row in rows))


def _row(game: GameAnalysis, seat: int) -> dict[str, object]:
    player = asdict(game.players[seat])
    times = player.pop("milliseconds") or {}
    builds = (f"{build['type']} {build['frame']}" for build in player.pop("build_order"))
    plans = (f"{plan['frame']} {plan['text']}" for plan in player.pop("plans"))
    return {
        "file": game.file,
        "map": game.map,
        "frames": game.frames,
        "reason": game.reason,
        "seat": seat,
        "opponent": game.players[1 - seat].name,
        **player,
        **{f"ms_{name}": times.get(name) for name in PERCENTILES},
        "build_order": ", ".join(builds),
        "plans": "; ".join(plans),
    }


def _cell(value: object) -> object:
    return listed(value, nothing="") if isinstance(value, dict) else value
