"""The players that connect to the Java engine: our own agents, and commands."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from bot.arena.players import Command
from bot.java.host import Host
from engine.agent import Agent
from engine.outcome import Result, Turn
from engine.state import State
from protocol.client_game import BotConfig
from protocol.results import merge_turns
from protocol.session import Session
from protocol.sockets import LOOPBACK, Address, connect
from protocol.threads import AgentThread, call_in_thread, finishes_by
from protocol.timed_agent import AgentError

_WAIT_S = 5.0


class AgentClient:
    """One of our agents, in a session on a thread of this process. No script plays for it.

    It observes that session, for what the engine cannot see from its side of the socket.
    """

    def __init__(self, agent: Agent, port: int) -> None:
        self._unused = [agent]
        self._turns: SimpleQueue[Turn | None] = SimpleQueue()
        bot = BotConfig(agent=self._unused.pop, fallback=None, observers=lambda _: [self])
        self._session = Session(connect(Address(LOOPBACK, port), _WAIT_S), bot)
        self._error = call_in_thread("session", self._run)

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        (own,) = turns.values()
        self._turns.put(own)

    def finish(self, result: Result, final: State | None) -> None:
        """The engine has the result."""

    def complete(self, refereed: Turn) -> Turn:
        """The engine's next turn, with the thoughts and the withheld orders."""
        own = self._turns.get()
        if own is None:
            raise self._error.exception() or RuntimeError("the session has lost a turn")
        return merge_turns(refereed, own)

    def error(self) -> BaseException | None:
        """What the agent threw, once it has hung up. A failure of the session's own is raised."""
        self._session.stop()
        return self._error.result()

    def close(self) -> None:
        self._session.stop()
        if finishes_by(self._error, time.perf_counter() + _WAIT_S) and self._unused:
            AgentThread("agent").close(self._unused.pop().close)  # The game never began.

    def _run(self) -> BaseException | None:
        try:
            self._session.run(games=1)
        except AgentError as failure:
            return failure.error
        finally:
            self._turns.put(None)
        return None


@contextmanager
def command_client(command: Command, port: int, host: Host) -> Iterator[None]:
    """Run the command, and spare the engine the wait if it ends without connecting."""
    is_wanted = threading.Event()
    is_wanted.set()

    def report_exit() -> None:
        process.wait()
        if is_wanted.is_set():
            with suppress(ValueError):  # The host has been closed meanwhile.
                host.tell("stop waiting", port=port)

    with command.started(port) as process:
        threading.Thread(target=report_exit, daemon=True).start()
        try:
            yield
        finally:
            is_wanted.clear()
