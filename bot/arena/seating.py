"""Turns any kind of player into a seat for our own referee."""

import atexit
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.agents import AgentFactory
from bot.arena.java_agent import JavaAgent, java_agent
from bot.arena.job import GameJob, GameStats, Terms
from bot.arena.players import Command, Connection, Listener
from bot.bot_logs import bot_log
from bot.java.host import SeatFaultError
from bot.processes import Child
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import SetupError, UserError
from engine.game import Game
from engine.orders import Order
from engine.outcome import Observer, Result
from engine.state import State
from protocol.observers import Observers
from protocol.referee import NoAnswerError, Seat, play_game
from protocol.remote import RemoteAgent
from protocol.sockets import LOOPBACK, Address, dial_bot, listen
from protocol.threads import call_in_thread, finishes_by

_POLL_S = 0.05


@contextmanager
def seated(job: GameJob, connections: Iterable[socket.socket] = ()) -> Iterator[list[Seat]]:
    """Both seats of a game. What was started for them ends with the block.

    Each `Connection` takes the next of the sockets, before any other player is started.
    """
    with ExitStack() as resources:
        waiting = [n for n, each in enumerate(job.players) if isinstance(each.source, Connection)]
        sockets = dict(zip(waiting, map(resources.enter_context, connections), strict=False))
        yield [_seat(job, number, sockets, resources) for number in (0, 1)]


def play_seated(
    job: GameJob,
    seats: Sequence[Seat],
    observers: Iterable[Observer] = (),
    stats: GameStats | None = None,
) -> Result:
    """Referee one game on our own engine."""
    game = Game(job.map.state, job.seed)
    result = play_game(game, job.frame_limit, seats, job.terms, Observers(observers, stats))
    for seat in seats:
        if isinstance(seat.agent, JavaAgent):
            seat.agent.announce(result.winner)
    return result


def _seat(
    job: GameJob, number: int, sockets: dict[int, socket.socket], resources: ExitStack
) -> Seat:
    player, terms = job.players[number], job.terms
    source, budget = player.source, player.budget_under(terms.budget)
    if isinstance(source, AgentFactory):
        agent = build_agent(source, job.seat_seed(number), terms.patience_s)
    elif isinstance(source, Connection):
        agent = RemoteAgent(sockets[number], terms.encoding, bot_folder(resources))
    elif isinstance(source, Listener):
        sock = resources.enter_context(dial_bot(source.address, terms.patience_s))
        agent = RemoteAgent(sock, terms.encoding, bot_folder(resources))
    elif isinstance(source, Command):
        agent = _start_command(source, terms, resources)
    else:
        folder = bot_folder(resources)
        try:
            agent = resources.enter_context(java_agent(source, budget, terms, folder))
        except SeatFaultError as fault:
            agent = _FailedAgent(fault)
    return Seat(agent=agent, budget=budget)


def bot_folder(resources: ExitStack) -> Path:
    """An empty folder to offer a bot for one game. It is removed even if this process is killed."""
    folder = TemporaryDirectory(dir=_watched_folder(), ignore_cleanup_errors=True)
    return Path(resources.enter_context(folder))


@cache
def _watched_folder() -> str:
    """One for the process, since a watchdog is slow to start. Its child has nothing to do."""
    folder = TemporaryDirectory(prefix="microrts-bot-", ignore_cleanup_errors=True)
    atexit.register(Child([sys.executable, "-S", "-c", ""], scratch=folder.name).stop)
    atexit.register(folder.cleanup)
    return folder.name


class _FailedAgent(Agent):
    """Stands in for a player that failed before the game, so that it loses on the record."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        raise self._error


def build_agent(factory: AgentFactory, seed: int, patience_s: float) -> Agent:
    """A user's constructor may throw, exit or never return. Its seat then loses the first frame."""
    factory.warm_up()
    agent = call_in_thread(factory.name, factory.build, seed)
    if not finishes_by(agent, time.perf_counter() + patience_s):
        return _FailedAgent(NoAnswerError(f"did not start in {patience_s:g} s; see --patience"))
    error = agent.exception()
    if isinstance(error, SetupError):
        raise error
    return _FailedAgent(error) if error else agent.result()


def _start_command(command: Command, terms: Terms, resources: ExitStack) -> Agent:
    with listen(Address(LOOPBACK, 0)) as listener:
        process = resources.enter_context(command.started(Address.of(listener).port))
        connection = _accept(listener, process, terms.patience_s)
    if connection:
        return RemoteAgent(
            resources.enter_context(connection), terms.encoding, bot_folder(resources)
        )
    if process.poll() is None:
        cause = f"did not connect in {terms.patience_s:g} s; see --patience"
        return _FailedAgent(NoAnswerError(cause))
    return _FailedAgent(UserError(f"ended without connecting to the game; see {bot_log('cmd')}"))


def _accept(
    listener: socket.socket, process: subprocess.Popen[bytes], seconds: float
) -> socket.socket | None:
    listener.settimeout(_POLL_S)
    give_up = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < give_up:
        with suppress(TimeoutError):
            return listener.accept()[0]
    return None
