"""Analyses as CSV, with one row for each player of each game."""

import csv
import io
from collections.abc import Iterable
from dataclasses import asdict

from bot.replay.analysis.game import PERCENTILES, GameAnalysis
from bot.replay.analysis.wording import counted

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def games_csv(games: Iterable[GameAnalysis]) -> str:
    rows = [_row(game, seat) for game in games for seat in (0, 1)]
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(game: GameAnalysis, seat: int) -> dict[str, object]:
    player = asdict(game.players[seat])
    times = player.pop("milliseconds") or {}
    builds = (f"{build['type']} {build['frame']}" for build in player.pop("build_order"))
    row = {
        "file": game.file,
        "map": game.map,
        "frames": game.frames,
        "reason": game.reason,
        "seat": seat,
        "opponent": game.players[1 - seat].name,
        **player,
        **{f"ms_{name}": times.get(name) for name in PERCENTILES},
        "build_order": ", ".join(builds),
    }
    return {name: _cell(value) for name, value in row.items()}


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = counted(value, nothing="")
    # A spreadsheet would run a name such as "=cmd()" as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
