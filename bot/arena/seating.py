"""Any kind of player, as a seat for our own referee."""

import socket
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress

from bot.agents import AgentFactory
from bot.arena.commands import started
from bot.arena.java_agent import JavaGuest, invited
from bot.arena.job import Terms
from bot.arena.maps import Map
from bot.arena.players import Command, Player
from bot.bot_logs import bot_log
from bot.java.bots import JavaBot
from bot.java.host import SeatFaultError
from engine.agent import Agent
from engine.budget import Deadline
from engine.errors import SetupError, UserError
from engine.orders import Order
from engine.outcome import Observer, Result
from engine.state import State
from protocol.referee import Conditions, Seat, SilenceError, play_game
from protocol.remote import RemoteAgent
from protocol.sockets import LOOPBACK, Address, listen
from protocol.worker import Worker, finishes_by

_POLL_S = 0.05


@contextmanager
def seated(player: Player, terms: Terms, seed: int) -> Iterator[Seat]:
    """A seat for one game. What was started for it ends with the block."""
    budget, source = player.budget_under(terms.budget), player.source
    with ExitStack() as resources:
        if isinstance(source, JavaBot):
            try:
                agent: Agent = resources.enter_context(invited(source, budget, terms))
            except SeatFaultError as fault:
                agent = _Absentee(fault)
        elif isinstance(source, Command):
            agent = _dialled_in(source, terms, resources)
        else:
            agent = built(source, seed, terms.patience_s)
        yield Seat(agent=agent, budget=budget)


def play_seated(
    seats: Sequence[Seat],
    board: Map,
    terms: Terms,
    seed: int,
    observers: Iterable[Observer],
    tally: Observer | None = None,
) -> Result:
    """Referee one game on our own engine."""
    conditions = Conditions(
        frame_limit=terms.frames or board.frame_limit,
        fog=terms.fog,
        pregame_ms=terms.pregame_ms,
        strict_time=terms.strict_time,
        seed=seed,
        hang_seconds=terms.patience_s,
    )
    result = play_game(board.state, seats, conditions, observers, tally)
    for seat in seats:
        if isinstance(seat.agent, JavaGuest):
            seat.agent.announce(result.winner)
    return result


class _Absentee(Agent):
    """Stands in for a player that failed before the game, so that it loses on the record."""

    def __init__(self, error: BaseException) -> None:
        self._error = error

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        raise self._error


def built(factory: AgentFactory, seed: int, patience_s: float) -> Agent:
    """A user's constructor may throw, exit or never return. Its seat then loses the first frame."""
    factory.warm_up()
    with closing(Worker(factory.name)) as worker:
        agent = worker.submit(lambda: factory.build(seed))
    if not finishes_by(agent, time.perf_counter() + patience_s):
        return _Absentee(SilenceError(f"did not start in {patience_s:g} s; see --patience"))
    error = agent.exception()
    if isinstance(error, SetupError):
        raise error
    return _Absentee(error) if error else agent.result()


def _dialled_in(command: Command, terms: Terms, resources: ExitStack) -> Agent:
    with listen(Address(LOOPBACK, 0)) as door:
        process = resources.enter_context(started(command, Address.of(door).port))
        connection = _accept(door, process, terms.patience_s)
    if connection:
        return RemoteAgent(resources.enter_context(connection), terms.encoding)
    if process.poll() is None:
        return _Absentee(SilenceError(f"did not dial in {terms.patience_s:g} s; see --patience"))
    return _Absentee(UserError(f"ended without dialling the game; see {bot_log('cmd')}"))


def _accept(
    door: socket.socket, process: subprocess.Popen[bytes], seconds: float
) -> socket.socket | None:
    door.settimeout(_POLL_S)
    give_up = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < give_up:
        with suppress(TimeoutError):
            return door.accept()[0]
    return None
