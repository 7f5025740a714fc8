"""Agents, observers and scripted peers on loopback, for the tests of both sides of the wire."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from engine.agent import Agent
from engine.maps import from_drawing
from engine.orders import Action, Direction, Order
from protocol.client_game import BotConfig
from protocol.codec import CODECS
from protocol.session import Session
from protocol.sockets import LOOPBACK, Address, connect, listen

PATIENCE = 60
BOARD = from_drawing("""
    $ w . . . .
    . b . . # .
    . # . . B .
    . . . . W $
""")
DUEL = from_drawing("l W")


def unit(state, kind, player=0):
    return next(each for each in state.units_of(player) if each.type == kind)


class Acting(Agent):
    """Acts by a function of the state and the player."""

    def __init__(self, act=lambda state, player: []):
        self._act = act
        self.prepared, self.states, self.deadlines, self.closed = [], [], [], 0

    def prepare(self, state, deadline):
        self.prepared.append((state, deadline))

    def act(self, state, player, deadline):
        self.states.append(state)
        self.deadlines.append(deadline)
        return self._act(state, player)

    def close(self):
        self.closed += 1


def train(state, player):
    bases = (each for each in state.idle_units(player) if each.type == "Base")
    return [Order.produce(base.id, Direction.RIGHT, "Worker") for base in bases]


def strike(state, player):
    target = state.units_of(1 - player)[0]
    return [Order.attack(each.id, target.x, target.y) for each in state.idle_units(player)]


def without_waits(orders):
    return [order for order in orders if order.action != Action.WAIT]


class Notes:
    """An observer that keeps everything."""

    def __init__(self):
        self.starts, self.states, self.turns, self.results = [], [], [], []
        self.final = None

    def open(self, start):
        self.starts.append(start)
        return [self]

    def frame(self, state, turns):
        self.states.append(state)
        self.turns.append(turns)

    def finish(self, result, final):
        self.results.append(result)
        self.final = final


def socket_pair():
    with listen(Address(LOOPBACK, 0)) as listener:
        return connect(Address.of(listener), 5), listener.accept()[0]


class Peer:
    """The test's own end of a connection."""

    def __init__(self, sock, encoding="json"):
        sock.settimeout(PATIENCE)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock, self.codec = sock, CODECS[encoding]
        self._lines = sock.makefile("rb")

    def read(self):
        return self._lines.readline()

    def send(self, *lines):
        self.sock.sendall(b"".join(line + b"\n" for line in lines))

    def ask(self, *lines):
        self.send(*lines)
        return self.read()

    def shake_hands(self, budget=b"budget 60000 -1", table=BOARD.table):
        assert self.read().strip()
        assert self.ask(budget) == b"ack\n"
        assert self.ask(b"utt", self.codec.encode_table(table)) == b"ack\n"

    def orders(self, state=BOARD, player=0):
        reply = self.ask(b"getAction %d" % player, self.codec.encode_state(state))
        return self.codec.decode_orders(reply)

    def close(self):
        self._lines.close()
        self.sock.close()


def bot_of(agent, notes=None, **settings):
    observers = (notes or Notes()).open
    return BotConfig(
        agent=lambda: agent, fallback=lambda: Acting(train), observers=observers, **settings
    )


@contextmanager
def session_with(bot, encoding="json"):
    """A peer facing a running session. On leaving it hangs up; `peer.outcome` is the run."""
    ours, theirs = socket_pair()
    peer = Peer(ours, encoding)
    with ThreadPoolExecutor(1) as pool:
        peer.session = Session(theirs, bot)
        peer.outcome = pool.submit(peer.session.run)
        try:
            yield peer
        finally:
            peer.close()
