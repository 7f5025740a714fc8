"""The process that the jar starts: it compiles, says where it listens, and ends with the JVM."""

import itertools
import os
import secrets
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import structlog

from bot.agents import AgentFactory, fallback_factory
from bot.arena.tally import Tally
from bot.entry.jar import LISTENING
from bot.entry.packed_agent import unpack
from engine.budget import DEFAULT_BUDGET
from engine.errors import UserError
from engine.maps import DEFAULT_MAP, own_map
from engine.outcome import Result
from engine.state import State
from engine.table import builtin_table
from protocol import sockets
from protocol.answers import orders_of
from protocol.bot_server import BotServer
from protocol.session import Bot
from protocol.worker import Worker, describe

log = structlog.get_logger()


class _Account(Tally):
    """Logs how each game went for the bot."""

    def __init__(self, player: int) -> None:
        super().__init__()
        self._counts = self.seats[player]

    def finish(self, result: Result, final: State | None) -> None:
        counts = self._counts
        log.info(
            "game over",
            frames=result.frames,
            late=counts.late,
            withheld_orders=counts.illegal,
            fallback_frames=counts.faults,
        )


def check(jar: Path) -> None:
    """Compile a jar's agent, and have it play a frame."""
    jar = jar.absolute()
    with _own_folder():
        _rehearse(_compiled(jar))


def serve(jar: Path) -> None:
    jar = jar.absolute()
    # Nobody reads standard output after the port, so an agent's prints would fill the pipe.
    announcements = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with _own_folder() as folder:
        threading.Thread(target=_end_with_input, args=[folder], daemon=True).start()
        factory = _compiled(jar)
        try:
            _rehearse(factory)
        except UserError as error:
            log.warning(str(error))
        seeds, fallback = itertools.count(secrets.randbits(30)), fallback_factory()
        bot = Bot(
            agent=lambda: factory.build(next(seeds)),
            fallback=lambda: fallback.build(0),
            observers=lambda opening: [_Account(opening.player)],
        )
        with sockets.listen(sockets.Address(sockets.LOOPBACK, 0)) as listener:
            os.write(announcements, f"{LISTENING} {sockets.Address.of(listener).port}\n".encode())
            BotServer(listener, bot).run()


@contextmanager
def _own_folder() -> Iterator[Path]:
    """Work where the agent finds its files, and cannot litter the organiser's folder."""
    with TemporaryDirectory(prefix="microrts-bot-") as folder, chdir(folder):
        yield Path(folder)


def _compiled(jar: Path) -> AgentFactory:
    factory = unpack(jar)
    fallback_factory().warm_up()
    factory.warm_up()
    return factory


def _rehearse(factory: AgentFactory) -> None:
    """A user's own agent may compile or load things on its first call, or throw, or exit."""
    with closing(Worker("rehearsal")) as worker:
        error = worker.submit(lambda: _play_a_frame(factory)).exception()
    if error:
        raise UserError(f"the agent failed on a trial frame: {describe(error)}") from error


def _play_a_frame(factory: AgentFactory) -> None:
    state = own_map(DEFAULT_MAP, builtin_table())
    with closing(factory.build(0)) as agent:
        agent.prepare(state, DEFAULT_BUDGET.deadline(time.perf_counter()))
        orders_of(agent, state, 0, DEFAULT_BUDGET.deadline(time.perf_counter()))


def _end_with_input(folder: Path) -> None:
    """The JVM holds the other end. Unwinding could wait on a compile or a stuck agent."""
    while os.read(sys.stdin.fileno(), 1024):
        pass
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
