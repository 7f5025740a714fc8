"""A socket bot, as an agent for the referee."""

import socket
from pathlib import Path

from engine.agent import Agent
from engine.budget import Budget, Deadline
from engine.errors import InputError
from engine.orders import Order
from engine.state import State
from engine.table import Table
from protocol import requests
from protocol.codec import CODECS
from protocol.link import Link


class RemoteAgent(Agent):
    """Asks as microRTS's SocketAI does. The bot keeps its own time, by the budget that it is told.

    `folder`, if there is one, is offered to the bot before the game.
    """

    def __init__(self, sock: socket.socket, encoding: str, folder: Path | None = None) -> None:
        sock.settimeout(None)
        self._link = Link(sock)
        self._encoding = encoding
        self._codec = CODECS[encoding]
        self._folder = folder
        self._fog = False

    def begin(self, table: Table, budget: Budget, fog: bool) -> None:
        """Read the greeting, and send the budget and the table."""
        self._fog = fog
        self._link.read_line()
        self._link.discard_arrived()
        self._ask(requests.budget_line(budget))
        self._link.discard_arrived()
        self._ask(requests.TABLE, self._codec.encode_table(table))
        self._link.discard_arrived()

    def pregame(self, state: State, milliseconds: int) -> None:
        header = requests.pregame_line(milliseconds, str(self._folder or ""))
        self._ask(header, self._codec.encode_state(state))

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        header = b"%s %d" % (requests.GET_ACTION, player)
        reply = self._ask(header, self._codec.encode_state(state, self._fog))
        try:
            return self._codec.decode_orders(reply)
        except InputError as error:
            start = reply[:40].decode(errors="replace")
            raise InputError(
                f"the reply {start!r} is not orders in {self._encoding.upper()}: {error}"
            ) from None

    def announce(self, winner: int) -> None:
        self._ask(b"%s %d" % (requests.GAME_OVER, winner))

    def close(self) -> None:
        """Safe from any thread, and wakes a call that is waiting for the bot."""
        self._link.close()

    def _ask(self, *lines: bytes) -> bytes:
        self._link.send(*lines)
        return self._link.read_line()
