"""A Java bot as an agent, for games on our own engine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bot.arena.job import Terms
from bot.java.bots import JavaBot
from bot.java.host import Host, leased_host
from bot.java.installation import find_installation
from bot.java.messages import bot_fields, order_from, seat_fields, state_fields, table_fields
from engine.agent import Agent, Thoughts
from engine.budget import Budget, Deadline
from engine.orders import Order
from engine.state import State
from engine.table import Table
from protocol.tablefile import chosen_table


class JavaAgent(Agent):
    """The bot keeps its own time, by the budget that it was given."""

    def __init__(self, host: Host, seat: dict[str, Any], terms: Terms) -> None:
        self._host = host
        self._seat = seat
        self._terms = terms
        self._has_begun = False
        self._playouts = 0
        # Only the first state tells the table for sure, but by then the clock may be running.
        self._build_bot(chosen_table(terms.table))

    def prepare(self, state: State, deadline: Deadline) -> None:
        self._host.ask("prepare", state=self._fields(state), ms=self._terms.pregame_ms)

    def act(self, state: State, player: int, deadline: Deadline) -> list[Order]:
        answer = self._host.ask("act", state=self._fields(state), player=player)
        self._playouts = answer["playouts"]
        return list(map(order_from, answer["orders"]))

    def thoughts(self) -> Thoughts | None:
        return Thoughts(iterations=self._playouts) if self._playouts else None

    def announce(self, winner: int) -> None:
        self._host.winner = winner

    def _fields(self, state: State) -> dict[str, Any]:
        is_first, self._has_begun = not self._has_begun, True
        if is_first and state.table != self._table:
            self._build_bot(state.table)
        return state_fields(state, with_terrain=is_first)

    def _build_bot(self, table: Table) -> None:
        self._table = table
        self._host.ask("load", seat=self._seat, fog=self._terms.fog, **table_fields(table))


@contextmanager
def java_agent(bot: JavaBot, budget: Budget, terms: Terms, folder: Path) -> Iterator[JavaAgent]:
    """Raises `SeatFaultError` if the bot's constructor fails."""
    with leased_host(find_installation(terms.microrts)) as host:
        # Our referee detects a hang, so the JVM's own time limit must be longer.
        seat = seat_fields(budget, 2 * terms.patience_s, folder)
        yield JavaAgent(host, seat | {"bot": bot_fields(bot, host.installation)}, terms)
