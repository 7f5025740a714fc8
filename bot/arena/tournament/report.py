"""The files that sum a tournament up, among them one HTML page that needs nothing else."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path, PurePosixPath

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.arena.tournament import exports, wording
from bot.arena.tournament.folder import GAMES, REPORT, SCORES, STANDINGS, SUMMARY
from bot.arena.tournament.game import Game
from bot.arena.tournament.schedule import Fixture
from bot.arena.tournament.summary import Summary
from bot.files import write_whole
from bot.replay.output import counted

Links = Mapping[Fixture, PurePosixPath]


def write_reports(summary: Summary, folder: Path, links: Links) -> None:
    write_whole(folder / SUMMARY, _indented(exports.as_json(summary)))
    write_whole(folder / REPORT, report_html(summary, links).encode())
    for name, export in (
        (STANDINGS, exports.standings_csv),
        (SCORES, exports.scores_csv),
        (GAMES, exports.games_csv),
    ):
        write_whole(folder / name, export(summary).encode())


def report_html(summary: Summary, links: Links) -> str:
    """`links` says where each game can be seen, relative to the report."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        summary=summary,
        links=links,
        pairings=_games_by_pairing_and_map(summary) if links else {},
        settings=_indented(summary.settings.model_dump()).decode(),
        say=wording,
        counted=counted,
        astuple=astuple,
    )


def _games_by_pairing_and_map(summary: Summary) -> dict[tuple[str, str], dict[str, list[Game]]]:
    pairings: dict[tuple[str, str], dict[str, list[Game]]] = {
        pairing: defaultdict(list) for pairing in summary.settings.schedule.pairings
    }
    for game in summary.games:
        one, other = game.players
        pairings[(one, other) if (one, other) in pairings else (other, one)][game.map].append(game)
    return {pairing: maps for pairing, maps in pairings.items() if maps}


def _indented(data: object) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
