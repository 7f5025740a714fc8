"""The match server: games on our engine for bots that dial in."""

import socket
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace

from bot.agents import AgentFactory
from bot.arena.job import Terms
from bot.arena.maps import Map
from bot.arena.players import Player
from bot.arena.seating import play_seated, seated
from bot.replay.format import Engine, Header, Participant
from engine import game
from engine.outcome import Observer, Result
from protocol.referee import Seat, seat_seed
from protocol.remote import RemoteAgent
from protocol.sockets import accept_bot


@dataclass(frozen=True, kw_only=True)
class Fixture:
    """One game on the server. Without an opponent, both seats are for callers, first come first."""

    map: Map
    terms: Terms
    opponent: Player | None
    seat: int = 0
    """The caller's, when there is an opponent."""
    seed: int = 0

    def series(self, games: int) -> Iterable["Fixture"]:
        return (replace(self, seed=self.seed + number) for number in range(games))

    def player_in(self, seat: int) -> Player | None:
        return None if seat == self.seat else self.opponent

    def header(self, caller: Participant | None = None) -> Header:
        first, second = (self._participant(seat, caller) for seat in (0, 1))
        return Header(
            players=(first, second),
            engine=Engine.PYTHON,
            map_name=self.map.name,
            seed=self.seed,
            frame_limit=self.terms.frames or self.map.frame_limit,
            fog=self.terms.fog,
        )

    def warm_up(self) -> None:
        game.warm_up()
        if self.opponent and isinstance(self.opponent.source, AgentFactory):
            self.opponent.source.warm_up()

    def _participant(self, seat: int, caller: Participant | None) -> Participant:
        if player := self.player_in(seat):
            return player.participant(self.terms.budget)
        return caller or Participant(name=f"socket bot {seat}", budget=self.terms.budget)


def _take_seats(listener: socket.socket, fixture: Fixture, resources: ExitStack) -> list[Seat]:
    """Wait for the callers, then start the opponent. Each game has its own connections."""
    terms, seats = fixture.terms, {}
    for number in (0, 1):
        if fixture.player_in(number) is None:
            caller = resources.enter_context(accept_bot(listener, terms.patience_s))
            seats[number] = Seat(agent=RemoteAgent(caller, terms.encoding), budget=terms.budget)
    if fixture.opponent:
        number = 1 - fixture.seat
        opponent = seated(fixture.opponent, terms, seat_seed(fixture.seed, number))
        seats[number] = resources.enter_context(opponent)
    return [seats[0], seats[1]]


def host(
    listener: socket.socket, fixture: Fixture, observer: Callable[[Header], Observer]
) -> Result:
    """Play one game. The observer is made once everyone is seated."""
    with ExitStack() as resources:
        seats = _take_seats(listener, fixture, resources)
        observers = [observer(fixture.header())]
        return play_seated(seats, fixture.map, fixture.terms, fixture.seed, observers)
