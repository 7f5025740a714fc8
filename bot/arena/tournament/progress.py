"""A running tournament: a bar in a terminal, otherwise a log line now and then."""

import time
from collections.abc import Collection
from datetime import timedelta

import structlog
from rich import progress_bar
from rich.console import Console, Group
from rich.live import Live
from rich.table import Table

from bot.arena.tournament.results import PlayedGame
from bot.replay.output import literal

_LOG_SECONDS = 30
_PLAYERS_SHOWN = 8

log = structlog.get_logger()


class Watcher:
    """Follows a tournament while it is played. This one shows nothing."""

    def begin(self, resumed: Collection[PlayedGame], to_play: int) -> None:
        """The first game is about to start."""

    def advance(self, game: PlayedGame | None, llr: float | None) -> None:
        """A game has ended, or with None could not be played. `llr` is the SPRT's, if any."""

    def finish(self) -> None:
        """Play is over, or was broken off."""


class ProgressBar(Watcher):
    def __init__(self, console: Console) -> None:
        self._totals: dict[str, tuple[float, int]] = {}
        self._llr: float | None = None
        self._resumed = self._to_play = self._played = 0
        self._began = self._logged = time.monotonic()
        self._live = Live(
            console=console, transient=True, refresh_per_second=2, get_renderable=self._render
        )

    def begin(self, resumed: Collection[PlayedGame], to_play: int) -> None:
        for game in resumed:
            self._count(game)
        self._resumed, self._to_play = len(resumed), to_play
        self._began = self._logged = time.monotonic()
        log.info("tournament", games_to_play=to_play, already_played=len(resumed))
        if self._live.console.is_terminal:
            self._live.start(refresh=True)

    def advance(self, game: PlayedGame | None, llr: float | None) -> None:
        self._played += 1
        self._llr = llr
        if game:
            self._count(game)
        if not self._live.is_started and time.monotonic() > self._logged + _LOG_SECONDS:
            self._logged = time.monotonic()
            log.info(self._status(), scores=", ".join(self._scores()))

    def finish(self) -> None:
        self._live.stop()
        seconds = time.monotonic() - self._began
        pace = float(f"{self._played / seconds:.3g}")
        log.info("played", games=self._played, seconds=round(seconds, 1), games_per_second=pace)

    def _count(self, game: PlayedGame) -> None:
        for player in game.players:
            points, games = self._totals.get(player, (0.0, 0))
            self._totals[player] = points + game.points(player), games + 1

    def _status(self) -> str:
        status = f"{self._resumed + self._played}/{self._resumed + self._to_play} games"
        if self._played:
            pace = (time.monotonic() - self._began) / self._played
            left = timedelta(seconds=round(pace * (self._to_play - self._played)))
            status += f", {left} left"
        return status if self._llr is None else f"{status} at most, LLR {self._llr:+.2f}"

    def _scores(self) -> list[str]:
        totals = self._totals.copy()  # The bar is drawn on another thread.
        scores = {name: 100 * points / games for name, (points, games) in totals.items()}
        best = sorted(scores, key=lambda name: -scores[name])[:_PLAYERS_SHOWN]
        return [f"{scores[name]:.1f} {name}" for name in best]

    def _render(self) -> Group:
        done, total = self._resumed + self._played, self._resumed + self._to_play
        line = Table.grid(padding=(0, 1))
        line.add_row(progress_bar.ProgressBar(total, done, width=30), self._status())
        return Group(line, *map(literal, self._scores()))
