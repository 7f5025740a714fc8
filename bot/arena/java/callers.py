"""The players that dial the Java engine: our own agents, and commands."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

import structlog

from bot.agents import Recipe, fallback_recipe
from bot.arena.commands import started
from bot.arena.java.host import Host
from bot.arena.players import Command
from engine.errors import UserError
from engine.outcome import Result, Turn
from engine.state import State
from protocol.audience import with_inside_view
from protocol.session import Bot, Session
from protocol.sockets import LOOPBACK, Address, dial

_WAIT_S = 5.0

log = structlog.get_logger()


class InsideView:
    """Observes our agent's session, for what the engine cannot see from its side of the socket."""

    def __init__(self) -> None:
        self._turns: SimpleQueue[Turn | None] = SimpleQueue()
        self._has_ended = False

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        (own,) = turns.values()
        self._turns.put(own)

    def finish(self, result: Result, final: State | None) -> None:
        self._turns.put(None)

    def complete(self, judged: Turn) -> Turn:
        """The engine's account of the next turn, with the thoughts, fault and withheld orders."""
        try:
            own = None if self._has_ended else self._turns.get(timeout=_WAIT_S)
        except Empty:
            own = None
        if own is None:
            self._has_ended = True
            return judged
        return with_inside_view(judged, own)


@contextmanager
def agent_calling(recipe: Recipe, seed: int, port: int) -> Iterator[InsideView]:
    """Play as `microrts-bot play` would, on a thread of this process."""
    view = InsideView()
    bot = Bot(
        agent=lambda: recipe.build(seed),
        fallback=lambda: fallback_recipe().build(seed),
        observers=lambda _: [view],
    )
    session = Session(dial(Address(LOOPBACK, port), _WAIT_S), bot)

    def attend() -> None:
        try:
            session.run(games=1)
        except UserError as error:
            log.warning("the agent has left the game", agent=recipe.name, why=str(error))

    thread = threading.Thread(target=attend, name=recipe.name, daemon=True)
    thread.start()
    try:
        yield view
    finally:
        session.stop()
        thread.join(_WAIT_S)


@contextmanager
def command_calling(command: Command, port: int, host: Host) -> Iterator[None]:
    """Run the command, and spare the engine the wait if it ends without dialling."""
    is_wanted = threading.Event()
    is_wanted.set()

    def report_exit() -> None:
        process.wait()
        if is_wanted.is_set():
            with suppress(ValueError):  # The host has been closed meanwhile.
                host.tell("stop waiting", port=port)

    with started(command, port) as process:
        threading.Thread(target=report_exit, daemon=True).start()
        try:
            yield
        finally:
            is_wanted.clear()
