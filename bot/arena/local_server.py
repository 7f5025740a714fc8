"""The match server in a process of its own, so that it shares no interpreter with the bot.

The child reads its game from standard input. It writes its address, then what it sees of
each game, to standard output. That gives the bot's replay both players' orders.
"""

import math
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from bot import logs
from bot.processes import Child, Parent, send, until_stopped
from engine.errors import SetupError, UserError
from engine.outcome import Observer, Reason, Result, Turn
from engine.state import State
from protocol.observers import merge_turns
from protocol.sockets import LOOPBACK, Address, accept_bots, listen
from protocol.threads import call_in_thread, finishes_by

if TYPE_CHECKING:
    from bot.arena.job import GameJob

_EXIT_SECONDS = 10
_LAST_REPORT_SECONDS = 5.0


class _Frame(NamedTuple):
    turns: Mapping[int, Turn]
    hidden_state: State | None
    """Sent only under fog, when the bot's own copy is not the whole of it."""


class _End(NamedTuple):
    result: Result
    final: State | None


class LocalServer:
    """The parent's handle on the child."""

    def __init__(self, requests: IO[bytes], reports: IO[bytes]) -> None:
        self._requests = requests
        self._reports = reports

    def schedule(self, first: "GameJob", games: int) -> None:
        send(self._requests, pickle.dumps((first, games)))

    def address(self) -> Address:
        """Waits until the server is ready."""
        ready = call_in_thread("local server", self.receive)
        finishes_by(ready, math.inf)  # A wait that Ctrl-C can end on Windows too.
        address: Address = ready.result()
        return address

    def why_no_game(self) -> str:
        """A player can forfeit before the first frame."""
        end: _End = self.receive()
        return end.result.detail

    def raise_setup_error(self) -> None:
        """A server that stops a game for one sends it last, after the game's reports."""
        reading = call_in_thread("local server", lambda: list(iter(self.receive, None)))
        is_done = finishes_by(reading, time.perf_counter() + _LAST_REPORT_SECONDS)
        if is_done and isinstance(error := reading.exception(), SetupError):
            raise error

    def receive(self) -> Any:
        try:
            report = pickle.load(self._reports)
        except (EOFError, pickle.UnpicklingError):
            raise UserError("the local server has stopped") from None
        if isinstance(report, UserError):
            raise report
        return report


@contextmanager
def local_server() -> Iterator[LocalServer]:
    """Start the child, which loads its modules while the caller does other things."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as server; server.main()"]
    pipe = subprocess.PIPE
    with Child(command, stdin=pipe, stdout=pipe, grace=_EXIT_SECONDS) as child:
        assert child.stdin and child.stdout
        try:
            yield LocalServer(child.stdin, child.stdout)
            with suppress(subprocess.TimeoutExpired):
                child.wait(_EXIT_SECONDS)
        finally:
            call_in_thread("local server", child.stdout.read)  # Its last reports must not block it.


class WholeGameObserver:
    """Observes the bot's session, and passes on the whole game with the bot's thoughts added."""

    def __init__(self, server: LocalServer, observer: Observer) -> None:
        self._server = server
        self._observer = observer
        self._end: _End | None = None

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        if report := self._next_frame():
            merged = dict(report.turns)
            for seat, own in turns.items():
                merged[seat] = merge_turns(merged[seat], own)
            self._observer.frame(report.hidden_state or state, merged)

    def finish(self, result: Result, final: State | None) -> None:
        if result.reason != Reason.BROKEN_OFF:
            while self._next_frame():
                pass
            result, final = self._end or (result, final)
        self._observer.finish(result, final)

    def _next_frame(self) -> _Frame | None:
        if self._end is None:
            with suppress(UserError):
                report: _Frame | _End = self._server.receive()
                if isinstance(report, _Frame):
                    return report
                self._end = report
        return None


class _PipeObserver:
    def __init__(self, parent: Parent, *, fog: bool) -> None:
        self._parent = parent
        self._fog = fog

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self._parent.send(_Frame(turns, state if self._fog else None))

    def finish(self, result: Result, final: State | None) -> None:
        self._parent.send(_End(result, final))


@until_stopped()
def main() -> None:
    parent = Parent()
    logs.configure()
    from bot.arena import match
    from bot.arena.seating import play_seated, seated
    from engine.game import warm_up

    warm_up()
    try:
        first, games = pickle.loads(parent.receive())
        match.warm_up(first)
        with listen(Address(LOOPBACK, 0)) as listener:
            parent.send(Address.of(listener))
            for job in first.series(games):
                with seated(job, accept_bots(listener, job.terms.patience_s)) as seats:
                    play_seated(job, seats, [_PipeObserver(parent, fog=job.terms.fog)])
    except UserError as error:
        parent.send(error)
