"""The process that the jar starts: it compiles, says where it listens, and ends with the JVM."""

import itertools
import os
import secrets
import shutil
import threading
import time
from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import chdir, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import psutil
import structlog

from bot.agents import AgentFactory, fallback_factory
from bot.arena.job import GameStats
from bot.entry.jar import LISTENING
from bot.entry.packed_agent import unpack
from bot.processes import private_pipes
from bot.strategy.study import FOLDER_VARIABLE
from engine.budget import DEFAULT_BUDGET
from engine.errors import UserError
from engine.maps import DEFAULT_MAP, own_map
from engine.outcome import Result, Turn
from engine.state import State
from engine.table import builtin_table
from protocol import sockets
from protocol.answers import describe, orders_of
from protocol.bot_server import BotServer
from protocol.client_game import BotConfig
from protocol.threads import call_in_thread

log = structlog.get_logger()


class _GameLog:
    """Logs how each game went for the bot."""

    def __init__(self, player: int) -> None:
        self._stats = GameStats()
        self._counts = self._stats.seats[player]

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self._stats.frame(state, turns)

    def finish(self, result: Result, final: State | None) -> None:
        log.info(
            "game over",
            frames=result.frames,
            late=self._counts.late,
            withheld_orders=self._counts.illegal,
            fallback_frames=self._counts.faults,
        )


def check(jar: Path) -> None:
    """Compile a jar's agent, and have it play a frame."""
    jar = jar.absolute()
    with _own_folder():
        _try_agent(_compiled(jar))


def serve(jar: Path) -> None:
    jar = jar.absolute()
    # Nobody reads standard output after the port, so an agent's prints would fill the pipe.
    from_jvm, to_jvm = private_pipes()
    with _own_folder() as folder:
        threading.Thread(target=_follow_input, args=[from_jvm, to_jvm, folder], daemon=True).start()
        factory = _compiled(jar)
        try:
            _try_agent(factory)
        except UserError as error:
            log.warning(str(error))
        seeds, fallback = itertools.count(secrets.randbits(30)), fallback_factory()
        bot = BotConfig(
            agent=lambda: factory.build(next(seeds)),
            fallback=lambda: fallback.build(0),
            observers=lambda start: [_GameLog(start.player)],
        )
        with sockets.listen(sockets.Address(sockets.LOOPBACK, 0)) as listener:
            to_jvm.write(f"{LISTENING} {sockets.Address.of(listener).port}\n".encode())
            to_jvm.flush()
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


def _try_agent(factory: AgentFactory) -> None:
    """A user's own agent may compile or load things on its first call, or throw, or exit."""
    if error := call_in_thread("trial frame", _play_a_frame, factory).exception():
        raise UserError(f"the agent failed on a trial frame: {describe(error)}") from error


def _play_a_frame(factory: AgentFactory) -> None:
    state = own_map(DEFAULT_MAP, builtin_table())
    with closing(factory.build(0)) as agent:
        agent.prepare(state, DEFAULT_BUDGET.deadline(time.perf_counter()))
        orders_of(agent, state, 0, DEFAULT_BUDGET.deadline(time.perf_counter()))


def _follow_input(from_jvm: IO[bytes], to_jvm: IO[bytes], folder: Path) -> None:
    """Only the JVM holds the other end, so only it can name a folder for studies, a line for each.

    The process ends with its input. Unwinding could wait on a compile or a stuck agent.
    """
    for line in from_jvm:
        os.environ[FOLDER_VARIABLE] = b64decode(line).decode()
        with suppress(OSError):
            to_jvm.write(b"\n")
            to_jvm.flush()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os.chdir(folder.parent)  # Windows does not remove a working folder.
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
