"""A tournament's reports: one self-contained HTML page, JSON, CSV and the replays' pages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, fields
from pathlib import Path, PurePosixPath
from typing import Any

import structlog
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.arena.job import SeatCounts
from bot.arena.runner import Failure, Runner
from bot.arena.tournament import wording
from bot.arena.tournament.results import (
    GAMES,
    REPORT,
    SCORES,
    STANDINGS,
    SUMMARY,
    PlayedGame,
    page_of,
    replay_of,
)
from bot.arena.tournament.schedule import ScheduledGame
from bot.arena.tournament.scores import Score
from bot.arena.tournament.summary import Breakdown, Faults, Summary
from bot.files import write_whole
from bot.replay.output import counted, csv_text, indented_json
from bot.replay.viewer import write_page

Links = Mapping[ScheduledGame, PurePosixPath]
SUMMARY_VERSION = 1
DEFAULT_PAGES = 200

log = structlog.get_logger()


def write_reports(summary: Summary, folder: Path, links: Links) -> None:
    write_whole(folder / SUMMARY, indented_json(as_json(summary)))
    write_whole(folder / REPORT, report_html(summary, links).encode())
    for name, export in (
        (STANDINGS, standings_csv),
        (SCORES, scores_csv),
        (GAMES, games_csv),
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
        shared=_shared_pages(summary, links),
        pairings=_games_by_pairing_and_map(summary) if links else {},
        settings=indented_json(summary.settings.model_dump()).decode(),
        say=wording,
        counted=counted,
        astuple=astuple,
    )


def _shared_pages(summary: Summary, links: Links) -> dict[ScheduledGame, PlayedGame]:
    """For each game whose link opens another game's page, that other game."""
    owners = {page_of(game.scheduled): game for game in summary.games if game.scheduled in links}
    shown = {scheduled: owners[link] for scheduled, link in links.items() if link in owners}
    return {scheduled: game for scheduled, game in shown.items() if game.scheduled != scheduled}


def _games_by_pairing_and_map(
    summary: Summary,
) -> dict[tuple[str, str], dict[str, list[PlayedGame]]]:
    pairings: dict[tuple[str, str], dict[str, list[PlayedGame]]] = {
        pairing: defaultdict(list) for pairing in summary.settings.schedule.pairings
    }
    for game in summary.games:
        one, other = game.players
        pairings[(one, other) if (one, other) in pairings else (other, one)][game.map].append(game)
    return {pairing: maps for pairing, maps in pairings.items() if maps}


def as_json(summary: Summary) -> dict[str, Any]:
    return {
        "version": SUMMARY_VERSION,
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
            {**scheduled._asdict(), "cause": cause} for scheduled, cause in summary.unplayed.items()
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


def write_pages(
    summary: Summary, folder: Path, limit: int, workers: int | None
) -> dict[ScheduledGame, PurePosixPath]:
    """Where each game can be seen: its page, that of a game it repeats, or else its replay."""
    recorded = [game for game in summary.games if (folder / replay_of(game.scheduled)).is_file()]
    originals = {game.trajectory: game for game in reversed(recorded)}
    first_player = next(iter(summary.settings.players))
    wanted = sorted(originals.values(), key=lambda game: _page_priority(game, first_player))
    paths = [
        (folder / replay_of(g.scheduled), folder / page_of(g.scheduled)) for g in wanted[:limit]
    ]
    if missing := [(replay, page) for replay, page in paths if not page.exists()]:
        log.info("writing replay pages", pages=len(missing))
        with Runner(workers=workers, timed=False) as runner:
            for (replay, _), answer in runner.as_finished(_write_page, missing):
                if isinstance(answer, Failure):
                    log.warning("a replay gets no page", replay=str(replay), cause=answer.message)
    pages = {trajectory: page_of(game.scheduled) for trajectory, game in originals.items()}
    pages = {trajectory: page for trajectory, page in pages.items() if (folder / page).is_file()}
    return {
        game.scheduled: pages.get(game.trajectory) or replay_of(game.scheduled) for game in recorded
    }


def _page_priority(game: PlayedGame, first_player: str) -> tuple[bool, float, int]:
    """Crashes are the most worth seeing, then what the first player lost or drew."""
    points = game.points(first_player) if first_player in game.players else 1
    return game.crashed is None, points, game.round


def _write_page(paths: tuple[Path, Path]) -> None:
    write_page(*paths)
