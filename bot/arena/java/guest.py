"""A Java bot as an agent, for games on our own engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bot.arena.java.bots import JavaBot
from bot.arena.java.host import Host, leased_host
from bot.arena.java.installation import find_installation
from bot.arena.java.messages import bot_fields, order_from, seat_fields, state_fields, table_fields
from bot.arena.job import Terms
from engine.agent import Agent, Thoughts
from engine.budget import Budget, Deadline
from engine.orders import Order
from engine.state import State
from engine.table import builtin_table


class JavaGuest(Agent):
    """The bot keeps its own time, by the budget that it was given."""

    def __init__(self, host: Host, pregame_ms: int) -> None:
        self._host = host
        self._pregame_ms = pregame_ms
        self._knows_terrain = False
        self._playouts = 0

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._host.ask("prepare", state=self._fields(state), ms=self._pregame_ms)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        answer = self._host.ask("act", state=self._fields(state), player=player)
        self._playouts = answer["playouts"]
        return list(map(order_from, answer["orders"]))

    def thoughts(self) -> Thoughts | None:
        return Thoughts(iterations=self._playouts) if self._playouts else None

    def announce(self, winner: int) -> None:
        self._host.winner = winner

    def _fields(self, state: State) -> dict[str, Any]:
        fields = state_fields(state, with_terrain=not self._knows_terrain)
        self._knows_terrain = True
        return fields


@contextmanager
def invited(bot: JavaBot, budget: Budget, terms: Terms) -> Iterator[JavaGuest]:
    """Raises `SeatFaultError` if the bot's constructor fails."""
    installation = find_installation(terms.microrts)
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        leased_host(installation) as host,
    ):
        # Our referee judges a hang, so the JVM's own watch must be the more patient.
        seat = seat_fields(budget, 2 * terms.patience_s, Path(folder))
        seat["bot"] = bot_fields(bot, installation)
        host.ask("invite", seat=seat, fog=terms.fog, **table_fields(builtin_table(terms.table)))
        yield JavaGuest(host, terms.pregame_ms)
