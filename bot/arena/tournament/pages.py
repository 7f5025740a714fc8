"""Replay pages for the report. Each costs a pass over its game, so their number is bounded."""

from pathlib import Path, PurePosixPath

import structlog

from bot.arena.runner import Failure, Runner
from bot.arena.tournament.folder import page_of, replay_of
from bot.arena.tournament.game import Game
from bot.arena.tournament.schedule import Fixture
from bot.arena.tournament.summary import Summary
from bot.replay.viewer import write_page

DEFAULT_PAGES = 200

log = structlog.get_logger()


def write_pages(
    summary: Summary, folder: Path, limit: int, workers: int | None
) -> dict[Fixture, PurePosixPath]:
    """Where each game can be seen: its page, that of a game it repeats, or else its replay."""
    recorded = [game for game in summary.games if (folder / replay_of(game.fixture)).is_file()]
    originals = {game.course: game for game in reversed(recorded)}
    favourite = next(iter(summary.settings.players))
    wanted = sorted(originals.values(), key=lambda game: _dullness(game, favourite))
    paths = [(folder / replay_of(g.fixture), folder / page_of(g.fixture)) for g in wanted[:limit]]
    if missing := [(replay, page) for replay, page in paths if not page.exists()]:
        _write_all(missing, workers)
    pages = {course: page_of(game.fixture) for course, game in originals.items()}
    pages = {course: page for course, page in pages.items() if (folder / page).is_file()}
    return {game.fixture: pages.get(game.course) or replay_of(game.fixture) for game in recorded}


def _dullness(game: Game, favourite: str) -> tuple[bool, float, int]:
    """Crashes are the most worth seeing, then what the first player lost or drew."""
    points = game.points(favourite) if favourite in game.players else 1
    return game.crashed is None, points, game.round


def _write_all(paths: list[tuple[Path, Path]], workers: int | None) -> None:
    log.info("writing replay pages", pages=len(paths))
    with Runner(workers=workers, timed=False) as runner:
        for (replay, _), answer in runner.as_finished(_write_one, paths):
            if isinstance(answer, Failure):
                log.warning("a replay gets no page", replay=str(replay), cause=answer.message)


def _write_one(paths: tuple[Path, Path]) -> None:
    write_page(*paths)
