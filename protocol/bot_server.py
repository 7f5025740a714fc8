"""A listening bot: any number of games, on connections that each have their own session."""

import itertools
import select
import socket
import threading
import time

import structlog

from engine.errors import UserError
from engine.outcome import Result
from protocol.client_game import BotConfig
from protocol.session import Session

MAX_CONNECTIONS = 128
_POLL_SECONDS = 0.1

log = structlog.get_logger()


class BotServer:
    """Tournaments open a connection for each game and close none.

    So at the limit, the oldest connection that plays no game makes room: one that has finished a
    game if there is any, and otherwise one that has never begun.
    """

    def __init__(self, listener: socket.socket, bot: BotConfig) -> None:
        self._listener = listener
        self._bot = bot
        self._threads: dict[Session, threading.Thread] = {}
        self._past_results: list[Result] = []
        self._numbers = itertools.count(1)

    def run(self, games: int | None = None) -> list[Result]:
        """Serve until this many games have ended, or for ever."""
        try:
            while games is None or len(self._results()) < games:
                if select.select([self._listener], [], [], _POLL_SECONDS)[0]:
                    self._accept()
                self._release(
                    [each for each, thread in self._threads.items() if not thread.is_alive()]
                )
        finally:
            self._release(list(self._threads))
        return self._past_results

    def _results(self) -> list[Result]:
        return [*self._past_results, *(result for each in self._threads for result in each.results)]

    def _accept(self) -> None:
        has_room = self._make_room()
        try:
            sock, peer = self._listener.accept()
        except OSError as error:
            log.warning("cannot accept a connection", error=error.strerror)
            time.sleep(_POLL_SECONDS)
            return
        if not has_room:
            log.warning("refused a connection: too many are open", limit=MAX_CONNECTIONS)
            sock.close()
            return
        session = Session(sock, self._bot)
        arguments = (session, next(self._numbers), peer[0])
        thread = threading.Thread(target=_run_session, args=arguments, daemon=True)
        self._threads[session] = thread
        thread.start()

    def _make_room(self) -> bool:
        """A stopped session is not waited for, since its observers may be slow to finish."""
        connected = [each for each in self._threads if not each.is_stopped]
        if len(connected) < MAX_CONNECTIONS:
            return True
        idle = [each for each in connected if not each.is_playing]
        if idle:
            min(idle, key=lambda each: not each.results).stop()
        return bool(idle)

    def _release(self, sessions: list[Session]) -> None:
        for session in sessions:
            session.stop()
        for session in sessions:
            self._threads.pop(session).join()
            self._past_results += session.results


def _run_session(session: Session, number: int, peer: str) -> None:
    structlog.contextvars.bind_contextvars(connection=number)
    log.info("connected", peer=peer)
    try:
        session.run()
    except UserError as error:
        log.error(str(error))
    except Exception:
        log.exception("the connection failed")
