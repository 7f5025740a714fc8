"""The three ways in which `play` meets a game."""

import itertools
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import structlog

from bot.agents import AgentFactory, fallback_factory
from bot.arena.hosting import Fixture
from bot.arena.included import IncludedServer, RefereesView
from bot.cli.commentary import Commentary
from bot.replay.format import REMOTE, Header, Participant
from engine.budget import Budget
from engine.errors import SetupError, UserError
from engine.outcome import Observer, Reason, Result
from protocol import sockets
from protocol.bot_server import BotServer
from protocol.referee import seat_seed
from protocol.session import Bot, Opening, Session
from protocol.sockets import Address
from protocol.worker import Worker, finishes_by

_LAST_WORDS_SECONDS = 5.0

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Entrant:
    """Our agent, and how its games are shown."""

    factory: AgentFactory
    seed: int
    budget: Budget | None
    """Replaces the server's."""
    commentary: Commentary

    def listen(self, address: Address, games: int | None) -> None:
        # Bound first: a game that dials early then waits for the greeting, and is not refused.
        with sockets.listen(address) as listener:
            self._warm_up()
            log.info("listening", address=str(Address.of(listener)), agent=self.factory.name)
            BotServer(listener, self._bot(self._as_client, self.seed)).run(games)

    def connect(self, address: Address, games: int | None, retry_seconds: float) -> None:
        """Servers hang up after a game, so it dials again until `games` have been played."""
        self._warm_up()
        bot = self._bot(self._as_client, self.seed)
        results: list[Result] = []
        while len(results) < (games or 1):
            session = Session(sockets.dial(address, retry_seconds), bot)
            if not session.run(games and games - len(results)):
                raise UserError(f"{address} hung up without a game; is it a microRTS server?")
            results += session.results
        _check_finished(results)

    def play_included(self, server: IncludedServer, first: Fixture, games: int) -> None:
        # The scripts are compiled here, once; the server then finds them in the cache.
        fallback_factory().warm_up()
        server.schedule(first, games)
        self._warm_up()
        address = server.address()
        for fixture in first.series(games):
            seed = seat_seed(fixture.seed, fixture.seat)
            bot = self._bot(partial(self._as_guest, server, fixture), seed)
            results = Session(sockets.dial(address, 0), bot).run(1)
            if not results:
                raise UserError(f"the game ended before it began: {server.why_no_game()}")
            if results[0].reason == Reason.BROKEN_OFF:
                _raise_fault_in_set_up(server)
            _check_finished(results)

    def _warm_up(self) -> None:
        fallback_factory().warm_up()
        self.factory.warm_up()

    def _bot(self, observers: Callable[[Opening], Iterable[Observer]], first_seed: int) -> Bot:
        seeds, fallback = itertools.count(first_seed), fallback_factory()
        return Bot(
            agent=lambda: self.factory.build(next(seeds)),
            fallback=lambda: fallback.build(first_seed),
            observers=observers,
            budget=self.budget,
        )

    def _participant(self, opening: Opening) -> Participant:
        factory = self.factory
        return Participant(name=factory.name, settings=factory.settings, budget=opening.budget)

    def _as_client(self, opening: Opening) -> list[Observer]:
        us, them = self._participant(opening), Participant(name="opponent")
        players = (them, us) if opening.player else (us, them)
        header = Header(players=players, engine=REMOTE, fog=opening.fog)
        return [self.commentary.follow(header)]

    def _as_guest(
        self, server: IncludedServer, fixture: Fixture, opening: Opening
    ) -> list[Observer]:
        header = fixture.header(self._participant(opening))
        return [RefereesView(server, self.commentary.follow(header))]


def _raise_fault_in_set_up(server: IncludedServer) -> None:
    """A server that stops a game for one says so last, after the game's reports."""
    with closing(Worker("included server")) as worker:
        reading = worker.submit(lambda: list(iter(server.receive, None)))
    finishes_by(reading, time.perf_counter() + _LAST_WORDS_SECONDS)
    if reading.done() and isinstance(error := reading.exception(), SetupError):
        raise error


def _check_finished(results: list[Result]) -> None:
    for result in results:
        if result.reason == Reason.BROKEN_OFF:
            raise UserError(f"a game was broken off: {result.detail}")
