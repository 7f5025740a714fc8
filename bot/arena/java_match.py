"""One game on the Java engine, which keeps the clocks and checks the orders."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from bot.agents import AgentFactory
from bot.arena.job import GameJob, GameStats
from bot.arena.players import Command, Listener
from bot.arena.seating import bot_folder, build_agent
from bot.java.bots import JavaBot
from bot.java.host import Event, Host, SeatFaultError, leased_host
from bot.java.installation import find_installation
from bot.java.messages import (
    bot_fields,
    order_from,
    seat_fields,
    state_after,
    state_fields,
    table_fields,
)
from engine.agent import Agent, Thoughts
from engine.orders import Rejection
from engine.outcome import (
    Observer,
    Reason,
    Result,
    Turn,
    broken_off_result,
    final_result,
    forfeit_result,
)
from engine.state import State
from protocol.client_game import BotConfig
from protocol.clock import TOLERANCE_MS, is_debugging
from protocol.observers import Observers, merge_turns
from protocol.referee import forfeit_for
from protocol.session import Session
from protocol.sockets import LOOPBACK, Address, connect, dial_bot, relayed
from protocol.threads import AgentThread, call_in_thread, finishes_by
from protocol.timed_agent import AgentError

_WAIT_S = 5.0


def play_on_java(job: GameJob, stats: GameStats, observers: Sequence[Observer]) -> Result:
    reader = _EventReader(job, stats, observers)
    try:
        # The clients close last, so that they get the result when the host is given back.
        with ExitStack() as clients, leased_host(find_installation(job.terms.microrts)) as host:
            folder = bot_folder(clients)
            ports = host.ask("listen", states=bool(observers), **_game(job, host, folder))["ports"]
            for seat, (player, port) in enumerate(zip(job.players, ports, strict=True)):
                if isinstance(player.source, Command):
                    clients.enter_context(_command_client(player.source, port, host))
                elif isinstance(player.source, Listener):
                    clients.enter_context(_relay_client(player.source, port, job.terms.patience_s))
                elif isinstance(player.source, AgentFactory):
                    agent = build_agent(player.source, job.seat_seed(seat), job.terms.patience_s)
                    reader.agents[seat] = clients.enter_context(closing(_AgentClient(agent, port)))
            result = reader.read_game(host)
            host.winner = result.winner
            return result
    finally:
        reader.finish()


def _game(job: GameJob, host: Host, folder: Path) -> dict[str, Any]:
    terms = job.terms
    return table_fields(job.map.state.table) | {
        "state": state_fields(job.map.state),
        "seats": [_seat(job, seat, host, folder / str(seat)) for seat in (0, 1)],
        "frame_limit": job.frame_limit,
        "pregame_ms": terms.pregame_ms,
        "tolerance_ms": TOLERANCE_MS,
        "fog": terms.fog,
        "strict_time": terms.strict_time,
        "seed": job.seed % 2**63,
    }


def _seat(job: GameJob, seat: int, host: Host, folder: Path) -> dict[str, Any]:
    player = job.players[seat]
    folder.mkdir()
    fields = seat_fields(player.budget_under(job.terms.budget), job.terms.patience_s, folder)
    if isinstance(player.source, JavaBot):
        return fields | {"bot": bot_fields(player.source, host.installation)}
    return fields | {"encoding": job.terms.encoding}


class _EventReader:
    """Passes the JVM's events on. States are sent and built only if there are observers."""

    def __init__(self, job: GameJob, stats: GameStats, observers: Sequence[Observer]) -> None:
        self.agents: dict[int, _AgentClient] = {}
        self._stats = stats
        self._observers = Observers(observers)
        self._state = job.map.state
        self._frames = 0
        self._result: Result | None = None
        self._final: State | None = None

    def read_game(self, host: Host) -> Result:
        try:
            end = host.ask("play", self._frame)
        except SeatFaultError as fault:
            self._result = forfeit_result(fault.seat, self._frames, *self._cause_of(fault))
            return self._result
        self._final = state_after(self._state, end["state"])
        self._result = final_result(end["winner"], self._frames, is_elimination=end["eliminated"])
        return self._result

    def finish(self) -> None:
        result = self._result or broken_off_result(self._frames)
        self._stats.finish(result, self._final)
        self._observers.finish(result, self._final)

    def _cause_of(self, fault: SeatFaultError) -> tuple[Reason, str]:
        """Of an agent of ours that throws, the engine sees only that it hangs up."""
        agent = self.agents.get(fault.seat)
        if agent and fault.reason == Reason.CRASH and (error := agent.error()):
            return forfeit_for(error, fault.seat)
        return fault.reason, str(fault)

    def _frame(self, event: Event) -> None:
        turns = {seat: self._turn(seat, row) for seat, row in enumerate(event["turns"])}
        self._stats.add(self._frames, turns)
        if "state" in event:
            self._state = state_after(self._state, event["state"])
            self._observers.frame(self._state, turns)
        self._frames += 1

    def _turn(self, seat: int, row: list[Any]) -> Turn:
        orders, illegal, milliseconds, late, playouts = row
        turn = Turn(
            orders=tuple(map(order_from, orders)),
            milliseconds=milliseconds,
            late=late and not is_debugging(),
            illegal=tuple(Rejection(order_from(order), reason) for order, reason in illegal),
            thoughts=Thoughts(iterations=playouts) if playouts else None,
        )
        return self.agents[seat].complete(turn) if seat in self.agents else turn


class _AgentClient:
    """One of our agents, in a session on a thread of this process. No script plays for it.

    It observes that session, for what the engine cannot see from its side of the socket.
    """

    def __init__(self, agent: Agent, port: int) -> None:
        self._unused = [agent]
        self._turns: SimpleQueue[Turn | None] = SimpleQueue()
        bot = BotConfig(
            agent=self._unused.pop, fallback=None, observers=lambda _: [self], is_own_server=True
        )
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
def _relay_client(listener: Listener, port: int, patience_s: float) -> Iterator[None]:
    """The engine listens too, so this process connects to both."""
    with (
        dial_bot(listener.address, patience_s) as bot,
        connect(Address(LOOPBACK, port), _WAIT_S) as engine,
        relayed(bot, engine),
    ):
        yield


@contextmanager
def _command_client(command: Command, port: int, host: Host) -> Iterator[None]:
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
