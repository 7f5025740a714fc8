"""What lies where in a tournament's folder."""

from pathlib import Path, PurePosixPath

from bot.arena.tournament.schedule import Fixture
from bot.replay.format import SUFFIX
from engine.errors import InputError

RESULTS = "games.jsonl"
REPORT = "report.html"
SUMMARY = "summary.json"
STANDINGS = "standings.csv"
SCORES = "scores.csv"
GAMES = "games.csv"
REPLAYS = "replays"
PAGES = "pages"


def replay_of(fixture: Fixture) -> PurePosixPath:
    return PurePosixPath(REPLAYS, fixture.file_stem + SUFFIX)


def page_of(fixture: Fixture) -> PurePosixPath:
    return PurePosixPath(PAGES, f"{fixture.file_stem}.html")


def refuse_to_overwrite(folder: Path) -> None:
    """Files with our names are ours to replace only where the results beside them are."""
    if (folder / RESULTS).exists():
        return
    for name in (REPORT, SUMMARY, STANDINGS, SCORES, GAMES, REPLAYS, PAGES):
        if (folder / name).exists():
            raise InputError(f"{folder} has a {name} but no {RESULTS}; choose another --out")
