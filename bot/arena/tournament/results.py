"""A tournament's folder, and its results file: a line of settings, then a line for each game."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Self

import orjson
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from bot.arena.job import GameRecord, SeatCounts
from bot.arena.resume import differences, warn_of_other_code
from bot.arena.tournament.schedule import Schedule, ScheduledGame
from bot.files import JsonLog, open_log
from bot.replay.format import SUFFIX
from engine.errors import InputError
from engine.outcome import DRAW, Reason

FORMAT = "microrts-bot tournament"
VERSION = 1
RESULTS = "games.jsonl"
REPORT = "report.html"
SUMMARY = "summary.json"
STANDINGS = "standings.csv"
SCORES = "scores.csv"
GAMES = "games.csv"
REPLAYS = "replays"
PAGES = "pages"


@dataclass(frozen=True, kw_only=True, slots=True)
class PlayedGame:
    """A finished game, as the results file keeps it."""

    round: int
    map: str
    players: tuple[str, str]
    seed: int
    winner: Annotated[int, Field(ge=DRAW, le=1)]
    frames: int
    reason: Reason
    detail: str
    engine: str
    seats: tuple[SeatCounts, SeatCounts]
    digest: str
    seconds: float

    @classmethod
    def of(cls, scheduled: ScheduledGame, seed: int, record: GameRecord) -> Self:
        return cls(
            **scheduled._asdict(),
            seed=seed,
            winner=record.result.winner,
            frames=record.result.frames,
            reason=record.result.reason,
            # An exception's message may hold half a surrogate pair, which JSON cannot.
            detail=record.result.detail.encode(errors="replace").decode(),
            engine=record.engine,
            seats=record.seats,
            digest=record.digest,
            seconds=record.seconds,
        )

    @property
    def scheduled(self) -> ScheduledGame:
        return ScheduledGame(self.round, self.map, self.players)

    @property
    def trajectory(self) -> tuple[object, ...]:
        """Equal for two games only if one repeats the other."""
        return self.map, self.players, self.digest, self.winner

    @property
    def loser(self) -> str | None:
        return None if self.winner == DRAW else self.players[1 - self.winner]

    @property
    def crashed(self) -> str | None:
        """The player that lost by crashing or hanging."""
        return self.loser if self.reason in (Reason.CRASH, Reason.HANG) else None

    def points(self, player: str) -> float:
        return 0.5 if self.winner == DRAW else float(self.players[self.winner] == player)

    def opponent(self, player: str) -> str:
        return self.players[1 - self.players.index(player)]


_GAME = TypeAdapter(PlayedGame)


class TournamentSettings(BaseModel, frozen=True):
    """All that decides how the games go. Players and maps are listed by name."""

    players: dict[str, Any]
    against: dict[str, Any]
    maps: dict[str, Any]
    terms: dict[str, Any]
    microrts: dict[str, str] = {}
    """The files of the user's own build, if it takes part."""
    seed: int
    code: str
    """A fingerprint of this program's rules and agents."""

    @property
    def schedule(self) -> Schedule:
        return Schedule(
            players=tuple(self.players),
            against=tuple(self.against),
            maps=tuple(self.maps),
            seed=self.seed,
        )


@dataclass(frozen=True)
class Results:
    settings: TournamentSettings
    games: dict[ScheduledGame, PlayedGame]


@dataclass(frozen=True)
class ResultsFile(Results):
    log: JsonLog

    def append(self, game: PlayedGame) -> None:
        self.log.append(game)
        self.games[game.scheduled] = game


def read_results(folder: Path) -> Results:
    """The games so far. Safe while a tournament is running in the folder."""
    path = folder / RESULTS
    if not path.is_file():
        raise InputError(f"{folder} holds no tournament: there is no {RESULTS}")
    return _parse(JsonLog(path))


@contextmanager
def open_results(folder: Path, settings: TournamentSettings) -> Iterator[ResultsFile]:
    """Begin a tournament in a folder, or go on with the one there if its settings are the same."""
    with open_log(folder / RESULTS) as log:
        _refuse_to_overwrite(folder)
        stored = _parse(log) if log.header else None
        if stored is None or not stored.games:  # No game binds the folder to its settings yet.
            log.restart({"format": FORMAT, "version": VERSION, "settings": settings.model_dump()})
            stored = Results(settings, {})
        _refuse_other_settings(folder, stored.settings, settings)
        yield ResultsFile(stored.settings, stored.games, log)


def _parse(log: JsonLog) -> Results:
    path, settings = log.path, _parse_header(log.path, log.header)
    schedule = settings.schedule
    games: dict[ScheduledGame, PlayedGame] = {}
    for number, line in log.entries.items():
        remedy = "delete the line to have its game played again"
        try:
            game = _GAME.validate_json(line)
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {_problem(error)}; {remedy}") from error
        if not schedule.includes(game.scheduled) or game.seed != schedule.seed_of(game.scheduled):
            raise InputError(f"{path}, line {number}: not a game of this tournament; delete it")
        if games.setdefault(game.scheduled, game) != game:
            raise InputError(f"{path}, line {number}: a second result for one game; delete one")
    return Results(settings, games)


def _parse_header(path: Path, line: bytes) -> TournamentSettings:
    try:
        header = orjson.loads(line)
    except orjson.JSONDecodeError:
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"{path}, line 1: not the head of a tournament's results in UTF-8")
    if header.get("version") != VERSION:
        raise InputError(
            f"{path} has format version {header.get('version')!r}, and this program reads "
            f"version {VERSION}; upgrade microrts-bot"
        )
    try:
        return TournamentSettings.model_validate(header.get("settings"))
    except ValidationError as error:
        raise InputError(f"{path}, line 1: {_problem(error)}") from error


def _problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))


def _refuse_other_settings(
    folder: Path, stored: TournamentSettings, wanted: TournamentSettings
) -> None:
    before, now = stored.model_dump(), wanted.model_dump()
    is_same_code = stored.code == wanted.code
    # Other code may still report on the games; it is turned away only when it would add some.
    for each in () if is_same_code else (before, now):
        del each["code"], each["microrts"]
        each |= {side: dict.fromkeys(each[side]) for side in ("players", "against")}
        each["terms"] = {key: each["terms"].get(key) for key in stored.terms}
    if found := differences(before, now):
        raise InputError(
            f"{folder} holds a tournament with other settings: {found}. "
            "Repeat its settings, or choose another --out."
        )
    if not is_same_code:
        warn_of_other_code(folder)


def replay_of(scheduled: ScheduledGame) -> PurePosixPath:
    return PurePosixPath(REPLAYS, scheduled.file_stem + SUFFIX)


def page_of(scheduled: ScheduledGame) -> PurePosixPath:
    return PurePosixPath(PAGES, f"{scheduled.file_stem}.html")


def _refuse_to_overwrite(folder: Path) -> None:
    """Files with our names are ours to replace only where the results beside them are."""
    if (folder / RESULTS).exists():
        return
    for name in (REPORT, SUMMARY, STANDINGS, SCORES, GAMES, REPLAYS, PAGES):
        if (folder / name).exists():
            raise InputError(f"{folder} has a {name} but no {RESULTS}; choose another --out")
