"""The match server in a process of its own, so that it shares no interpreter with the bot.

The child reads its fixture from standard input. It writes its address, then what it sees of
each game, to standard output. That gives the bot's replay both players' orders.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from bot import logs
from bot.processes import Child, until_stopped
from engine.errors import UserError
from engine.outcome import Observer, Reason, Result, Turn
from engine.state import State
from protocol.observers import with_inside_view
from protocol.sockets import LOOPBACK, Address, listen

if TYPE_CHECKING:
    from bot.arena.hosting import Fixture

_EXIT_SECONDS = 10


class _Frame(NamedTuple):
    turns: Mapping[int, Turn]
    hidden_state: State | None
    """Sent only under fog, when the bot's own copy is not the whole of it."""


class _End(NamedTuple):
    result: Result
    final: State | None


class IncludedServer:
    """The parent's handle on the child."""

    def __init__(self, orders: IO[bytes], reports: IO[bytes]) -> None:
        self._orders = orders
        self._reports = reports

    def schedule(self, fixture: "Fixture", games: int) -> None:
        _send(self._orders, (fixture, games))

    def address(self) -> Address:
        """Waits until the server is ready."""
        address: Address = self.receive()
        return address

    def why_no_game(self) -> str:
        """A player can forfeit before the first frame."""
        end: _End = self.receive()
        return end.result.detail

    def receive(self) -> Any:
        try:
            report = pickle.load(self._reports)
        except (EOFError, pickle.UnpicklingError):
            raise UserError("the included server has stopped") from None
        if isinstance(report, UserError):
            raise report
        return report


@contextmanager
def included_server() -> Iterator[IncludedServer]:
    """Start the child, which loads its modules while the caller does other things."""
    command = [sys.executable, "-P", "-c", f"import {__name__} as server; server.main()"]
    pipe = subprocess.PIPE
    with Child(command, stdin=pipe, stdout=pipe) as child:
        assert child.stdin and child.stdout
        try:
            yield IncludedServer(child.stdin, child.stdout)
            with suppress(subprocess.TimeoutExpired):
                child.wait(_EXIT_SECONDS)
        finally:
            child.terminate()
            with suppress(subprocess.TimeoutExpired):
                child.communicate(timeout=_EXIT_SECONDS)  # Its last reports must not block it.


class RefereesView:
    """Observes the bot's session, and passes on the whole game with the bot's thoughts added."""

    def __init__(self, server: IncludedServer, observer: Observer) -> None:
        self._server = server
        self._observer = observer
        self._end: _End | None = None

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        if report := self._next_frame():
            merged = dict(report.turns)
            for seat, own in turns.items():
                merged[seat] = with_inside_view(merged[seat], own)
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


class _Reporter:
    def __init__(self, reports: IO[bytes], *, fog: bool) -> None:
        self._reports = reports
        self._fog = fog

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        _send(self._reports, _Frame(turns, state if self._fog else None))

    def finish(self, result: Result, final: State | None) -> None:
        _send(self._reports, _End(result, final))


def _send(pipe: IO[bytes], message: object) -> None:
    """If the other process has gone, the reading side finds that out."""
    with suppress(BrokenPipeError):
        pipe.write(pickle.dumps(message))
        pipe.flush()


@until_stopped()
def main() -> None:
    # Whatever an opponent prints must stay out of the reports.
    reports = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    logs.configure()
    from bot.arena.hosting import host
    from engine.game import warm_up

    warm_up()
    try:
        first, games = pickle.load(sys.stdin.buffer)
        first.warm_up()
        with listen(Address(LOOPBACK, 0)) as listener:
            _send(reports, Address.of(listener))
            for fixture in first.series(games):
                host(listener, fixture, lambda _: _Reporter(reports, fog=first.terms.fog))
    except UserError as error:
        _send(reports, error)
    except EOFError:
        return
