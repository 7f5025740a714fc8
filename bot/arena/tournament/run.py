"""Plays the games that a tournament's folder still lacks, and reports on them all."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import structlog

from bot import logs
from bot.arena.job import GameJob, GameRecord
from bot.arena.match import play, prepare
from bot.arena.resume import code_fingerprint
from bot.arena.runner import Failure, Runner, retire_worker
from bot.arena.tournament.progress import Watcher
from bot.arena.tournament.report import DEFAULT_PAGES, write_pages, write_reports
from bot.arena.tournament.results import (
    PlayedGame,
    ResultsFile,
    open_results,
    page_of,
    replay_of,
)
from bot.arena.tournament.schedule import ScheduledGame
from bot.arena.tournament.sprt import SprtRun
from bot.arena.tournament.summary import Summary, summarise
from bot.arena.tournament.tournament import Tournament
from bot.files import write_whole
from bot.replay.recorder import MemoryWriter, Recording
from engine.errors import InputError, UserError
from engine.outcome import Reason

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Choices that change no result, and so may differ when a tournament is resumed."""

    workers: int | None = None
    scheduler: str | None = None
    replays: bool = True
    pages: int = DEFAULT_PAGES
    """How many replays are also made into pages for the report."""
    watcher: Watcher = field(default_factory=Watcher)


@dataclass(frozen=True, kw_only=True)
class _TournamentJob:
    """All that a worker needs: it reads no file of the machine that asks."""

    scheduled: ScheduledGame
    game: GameJob
    keep_replay: bool
    code: str


def run_tournament(
    tournament: Tournament, folder: Path, options: RunOptions | None = None
) -> Summary:
    """Safe to kill and to call again. Games that could not be played are in `Summary.unplayed`."""
    options = options or RunOptions()
    with open_results(folder, tournament.settings) as results:
        run = _Run(tournament, folder, options, results)
        run.play()
        summary = run.summary()
        write_reports(summary, folder, write_pages(summary, folder, options.pages, options.workers))
    return summary


class _Run:
    def __init__(
        self, tournament: Tournament, folder: Path, options: RunOptions, results: ResultsFile
    ) -> None:
        self._tournament = tournament
        self._folder = folder
        self._options = options
        self._results = results
        self._unplayed: dict[ScheduledGame, str] = {}
        self._sprt = SprtRun(tournament.sprt, tournament.schedule) if tournament.sprt else None

    def play(self) -> None:
        tournament, options, games = self._tournament, self._options, self._results.games
        to_play = tournament.games - sum(each.round <= tournament.rounds for each in games)
        if self._is_decided() or not to_play:
            return
        if self._results.settings.code != code_fingerprint():
            raise InputError(
                f"the code of the rules or agents has changed since the games in {self._folder} "
                "were played. Choose another --out, or report on them with --rounds 0."
            )
        workers = options.workers
        if tournament.has_listener and not (workers or options.scheduler):
            workers = 1  # Most such bots serve one game at a time.
        with Runner(
            workers=workers, scheduler=options.scheduler, timed=tournament.is_timed
        ) as runner:
            if options.scheduler is None:
                self._prepare()
            options.watcher.begin(games.values(), to_play)
            try:
                self._play_on(runner)
            finally:
                options.watcher.finish()

    def _play_on(self, runner: Runner) -> None:
        for job, answer in runner.as_finished(_play_job, self._jobs()):
            game = self._keep(job, answer)
            is_decided = self._is_decided()
            self._options.watcher.advance(game, self._sprt.llr if self._sprt else None)
            if is_decided:
                return

    def summary(self) -> Summary:
        summary = summarise(self._results)
        sprt = self._sprt.report() if self._sprt else None
        return replace(summary, sprt=sprt, unplayed=self._unplayed)

    def _prepare(self) -> None:
        """Download and compile once, here, so that what is missing is said once."""
        schedule = self._tournament.schedule
        for pairing in schedule.pairings:
            prepare(self._tournament.job(ScheduledGame(1, schedule.maps[0], pairing)))

    def _jobs(self) -> Iterator[_TournamentJob]:
        for scheduled in self._tournament.schedule.games(self._tournament.rounds):
            if scheduled not in self._results.games:
                yield _TournamentJob(
                    scheduled=scheduled,
                    game=self._tournament.job(scheduled),
                    keep_replay=self._options.replays,
                    code=code_fingerprint(),
                )

    def _keep(
        self, job: _TournamentJob, answer: tuple[GameRecord, bytes | None] | Failure
    ) -> PlayedGame | None:
        scheduled = job.scheduled
        if isinstance(answer, Failure):
            if answer.message not in self._unplayed.values():
                cause = answer.traceback or answer.message
                log.error("a game could not be played", **scheduled._asdict(), cause=cause)
            self._unplayed[scheduled] = answer.message
            return None
        record, replay = answer
        self._keep_replay(scheduled, replay)  # First, so that a game that counts has its replay.
        game = PlayedGame.of(scheduled, job.game.seed, record)
        self._results.append(game)
        return game

    def _keep_replay(self, scheduled: ScheduledGame, replay: bytes | None) -> None:
        """A game that is played again must not be shown as it went before."""
        (self._folder / page_of(scheduled)).unlink(missing_ok=True)
        if replay is None:
            (self._folder / replay_of(scheduled)).unlink(missing_ok=True)
        else:
            write_whole(self._folder / replay_of(scheduled), replay)

    def _is_decided(self) -> bool:
        if self._sprt is None:
            return False
        self._sprt.catch_up(self._results.games, self._unplayed)
        return self._sprt.is_over


def _play_job(job: _TournamentJob) -> tuple[GameRecord, bytes | None]:
    """The record of the game, and its replay file if one is wanted."""
    logs.configure()
    if job.code != code_fingerprint():
        raise UserError("a worker has other code for the rules or agents than the tournament")
    writer = MemoryWriter()
    record = play(job.game, [Recording(writer, job.game.header())] if job.keep_replay else [])
    if record.result.reason in (Reason.HANG, Reason.LATE):
        retire_worker()  # A thread may still be thinking, and would slow every later game.
    return record, writer.content
