"""The bot's side of a connection: it greets, then answers each request with exactly one line."""

import socket
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import closing, suppress

import structlog

from engine.budget import DEFAULT_BUDGET, Budget
from engine.errors import InputError, UserError
from engine.orders import Action, Order
from engine.outcome import Result
from engine.state import State
from engine.table import Table
from protocol import interpreter, requests
from protocol.client_game import ActionRequest, BotConfig, ClientGame
from protocol.codec import codec_of, is_payload
from protocol.link import DisconnectedError, Link
from protocol.threads import CallThread
from protocol.xmlcodec import FOGGED_STATE

GREETING = b"microrts-bot"
MAX_STRAY_LINES = 100
"""In a row. More than this is not microRTS."""

log = structlog.get_logger()


class Session:
    """Plays game after game on one connection, in the caller's thread."""

    def __init__(self, sock: socket.socket, bot: BotConfig) -> None:
        self.results: list[Result] = []
        self._link = Link(sock, is_bot=True)
        self._bot = bot
        self._budget = DEFAULT_BUDGET
        self._table: Table | None = None
        self._latest: State | None = None
        self._game: ClientGame | None = None
        self._stray_lines = 0
        self._stopped: Future[None] = Future()
        self._production = _ProductionCheck()
        self._handlers: dict[bytes, Callable[..., None]] = {
            requests.BUDGET: self._set_budget,
            requests.TABLE: self._set_table,
            requests.PREGAME: self._prepare,
            requests.GET_ACTION: self._answer,
            requests.GAME_OVER: self._game_over,
        }

    def run(self, games: int | None = None) -> list[Result]:
        """Play until the connection ends or this many games have, then close the socket.

        A game that is cut short gets the result `BROKEN_OFF`. An unreadable request also
        raises `UserError`, and an agent that throws and has no fallback raises `AgentError`.
        """
        self._reporter = CallThread("observers")
        # From before the greeting, so that no collection can fall on a first frame.
        with interpreter.manual_gc(), closing(self._reporter):
            self._serve_requests(games)
        return self.results

    @property
    def is_playing(self) -> bool:
        return self._game is not None

    @property
    def is_stopped(self) -> bool:
        return self._stopped.done()

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        with suppress(InvalidStateError):
            self._stopped.set_result(None)
        self._link.interrupt()

    def _serve_requests(self, games: int | None) -> None:
        why = "the bot was stopped"
        try:
            self._link.send(GREETING)
            while games is None or len(self.results) < games:
                self._serve(self._link.read_line())
        except DisconnectedError as error:
            why = why if self.is_stopped else str(error)
        except InputError as error:
            why = f"the server sent something unreadable: {error}"
            raise UserError(why) from None
        finally:
            with interpreter.one_at_a_time():
                self._link.close()
                self._break_off(why)
                self._reporter.submit(lambda: None).result()

    def _serve(self, line: bytes) -> None:
        request = requests.parse_request(line) if line else None
        if request is None:
            self._skip(line)
            return
        self._stray_lines = 0
        try:
            self._handlers[request.command](*request.numbers)
        except InputError as error:
            raise InputError(f"{request.command.decode()}: {error}") from None

    def _skip(self, line: bytes) -> None:
        """The game waits for an answer to any command, but an extra line shifts all later ones."""
        self._stray_lines += 1
        if self._stray_lines > MAX_STRAY_LINES:
            raise InputError(f"{MAX_STRAY_LINES} lines in a row are not microRTS requests")
        if line and not is_payload(line):
            self._link.send(requests.ACK)
            if self._stray_lines == 1:
                log.warning("unknown request", line=line[:60])

    def _set_budget(self, milliseconds: int, iterations: int) -> None:
        self._budget = requests.budget_from(milliseconds, iterations)
        self._production.is_suspect = (milliseconds, iterations) == (100, 0)
        self._link.send(requests.ACK)

    def _set_table(self) -> None:
        payload = self._link.read_line()
        table = codec_of(payload).decode_table(payload)
        if table != self._table:
            self._table = table
        self._link.send(requests.ACK)

    def _prepare(self, milliseconds: int) -> None:
        arrived = self._link.arrived
        state = self._decode(self._link.read_line())
        game = self._start_game(state)
        game.prepare(requests.pregame_ms_from(milliseconds), self._budget_in_force, arrived)
        self._link.send(requests.ACK)

    def _answer(self, player: int) -> None:
        arrived = self._link.arrived
        payload = self._link.read_line()
        state = self._decode(payload)
        game = self._game
        if game is None or not game.continues_with(state, player):
            game = self._start_game(state)
        request = ActionRequest(
            state=state,
            player=player,
            budget=self._budget_in_force,
            arrived=arrived,
            size=len(payload),
            marked_as_fog=payload.startswith(FOGGED_STATE.encode(), 1),
        )
        reply = game.decide(request)
        if self.is_stopped:
            raise DisconnectedError  # The agent was cut short, which is no fault of its own.
        self._link.send(codec_of(payload).encode_orders(reply.orders))
        self._production.check(state, reply.orders)
        game.record(request, reply)

    def _game_over(self, winner: int) -> None:
        """The game is closed before the answer, since no clock runs until then."""
        result = self._game.end(winner) if self._game else None
        try:
            self._link.send(requests.ACK)
        finally:
            self._store(result)

    @property
    def _budget_in_force(self) -> Budget:
        return self._bot.budget or self._budget

    def _decode(self, payload: bytes) -> State:
        if self._table is None:
            raise InputError("a state came before the unit table (utt)")
        self._latest = codec_of(payload).decode_state(payload, self._table, self._latest)
        return self._latest

    def _start_game(self, state: State) -> ClientGame:
        self._break_off("the server started another game")
        self._game = ClientGame(self._bot, state, self._reporter, self._stopped)
        return self._game

    def _break_off(self, why: str) -> None:
        self._store(self._game.end(None, why) if self._game else None)

    def _store(self, result: Result | None) -> None:
        self._game = None
        if result:
            self.results.append(result)


class _ProductionCheck:
    """Warns of microRTS's SERVER and CLIENT modes, which turn all production into waits."""

    def __init__(self) -> None:
        self.is_suspect = False
        self._producers: set[int] = set()

    def check(self, state: State, orders: tuple[Order, ...]) -> None:
        if not self.is_suspect:
            return
        seen = {order.action for order, _ in state.underway if order.unit_id in self._producers}
        self._producers = {order.unit_id for order in orders if order.action == Action.PRODUCE}
        self.is_suspect = not seen
        if seen == {Action.WAIT}:
            log.warning(
                "legal production came back as a wait: microRTS's SERVER and CLIENT modes never "
                "let a socket bot produce. Use STANDALONE with ai.socket.SocketAI, or a tournament"
            )
