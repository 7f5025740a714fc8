"""The three ways in which `play` joins a game: listening, connecting, or a local server."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import structlog

from bot.agents import AgentFactory, fallback_factory
from bot.arena.job import GameJob
from bot.arena.local_server import LocalServer, WholeGameObserver
from bot.cli.game_display import GameDisplay
from bot.replay.format import REMOTE, Header, Participant
from engine.budget import Budget
from engine.errors import UserError
from engine.outcome import Observer, Reason, Result
from protocol import sockets
from protocol.bot_server import BotServer
from protocol.client_game import BotConfig, GameStart
from protocol.clock import is_debugging
from protocol.session import Session
from protocol.sockets import Address

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Client:
    """Our agent, and how its games are shown."""

    factory: AgentFactory
    seed: int
    budget: Budget | None
    """Replaces the server's."""
    display: GameDisplay

    def listen(self, address: Address, games: int | None) -> None:
        # Bound first: a game that connects early then waits for the greeting, and is not refused.
        with sockets.listen(address) as listener:
            self._warm_up()
            log.info("listening", address=str(Address.of(listener)), agent=self.factory.name)
            BotServer(listener, self._bot(self._observe_remote, self.seed)).run(games)

    def connect(self, address: Address, games: int | None, retry_seconds: float) -> None:
        """Servers hang up after a game, so it connects again until `games` have been played."""
        self._warm_up()
        bot = self._bot(self._observe_remote, self.seed)
        results: list[Result] = []
        while len(results) < (games or 1):
            session = Session(sockets.connect(address, retry_seconds), bot)
            if not session.run(games and games - len(results)):
                raise UserError(f"{address} hung up without a game; is it a microRTS server?")
            results += session.results
        _check_finished(results)

    def play_local(self, server: LocalServer, first: GameJob, seat: int, games: int) -> None:
        # The scripts are compiled here, once; the server then finds them in the cache.
        fallback_factory().warm_up()
        server.schedule(first, games)
        self._warm_up()
        address = server.address()
        for job in first.series(games):
            bot = self._bot(partial(self._observe_local, server, job), job.seat_seed(seat))
            results = Session(sockets.connect(address, 0), replace(bot, is_own_server=True)).run(1)
            if not results:
                raise UserError(f"the game ended before it began: {server.why_no_game()}")
            if results[0].reason == Reason.BROKEN_OFF:
                server.raise_setup_error()
            _check_finished(results)

    def _warm_up(self) -> None:
        fallback_factory().warm_up()
        self.factory.warm_up()

    def _bot(self, observers: Callable[[GameStart], Iterable[Observer]], seed: int) -> BotConfig:
        seeds, fallback = itertools.count(seed), fallback_factory()
        return BotConfig(
            agent=lambda: self.factory.build(next(seeds)),
            fallback=None if is_debugging() else lambda: fallback.build(seed),
            observers=observers,
            budget=self.budget,
        )

    def _observe_remote(self, start: GameStart) -> list[Observer]:
        them = Participant(name="opponent")
        header = Header(players=(them, them), engine=REMOTE, fog=start.fog)
        return [self._observer(header, start)]

    def _observe_local(self, server: LocalServer, job: GameJob, start: GameStart) -> list[Observer]:
        return [WholeGameObserver(server, self._observer(job.header(), start))]

    def _observer(self, header: Header, start: GameStart) -> Observer:
        """With our agent's name in its seat."""
        factory, them = self.factory, header.players[1 - start.player]
        us = Participant(name=factory.name, settings=factory.settings, budget=start.budget)
        players = (them, us) if start.player else (us, them)
        return self.display.observer(replace(header, players=players))


def _check_finished(results: list[Result]) -> None:
    for result in results:
        if result.reason == Reason.BROKEN_OFF:
            raise UserError(f"a game was broken off: {result.detail}")
