import errno
import socket
import sys
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest

from engine.errors import InputError, UserError
from engine.game import warm_up
from engine.outcome import Reason
from protocol import bot_server
from protocol.client_game import BotConfig
from protocol.link import DisconnectedError, Link
from protocol.sockets import LOOPBACK, Address, accept_bots, connect, listen
from protocol.threads import call_in_thread
from tests.protocol.peers import BOARD, DUEL, PATIENCE, Acting, Notes, Peer, unit

ANY_PORT = Address(LOOPBACK, 0)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("9898", (LOOPBACK, 9898)),
        (" :80 ", (LOOPBACK, 80)),
        ("localhost:1", ("localhost", 1)),
        ("[::1]:2", ("::1", 2)),
    ],
)
def test_an_address_is_loopback_unless_it_names_a_host(text, address):
    assert Address.parse(text) == address


@pytest.mark.parametrize("text", ["", "localhost", "localhost:65536", "-1", "tcp://localhost:1"])
def test_a_bad_address_is_refused(text):
    with pytest.raises(InputError, match="such as 9898"):
        Address.parse(text)


def test_a_port_in_use_says_what_to_try():
    with listen(ANY_PORT) as taken, pytest.raises(UserError, match="choose another port"):
        listen(Address.of(taken))


def test_connecting_gives_up_with_advice_or_waits_for_a_late_server():
    with socket.socket() as server:
        server.bind(ANY_PORT)
        with pytest.raises(UserError, match="Start the server first"):
            connect(Address.of(server), 0)
        threading.Timer(0.05, server.listen).start()
        with connect(Address.of(server), PATIENCE) as sock:
            assert (sock.getpeername(), sock.gettimeout()) == (Address.of(server), None)


def test_a_client_that_never_greets_takes_no_seat():
    with listen(ANY_PORT) as listener:
        connect(Address.of(listener), 0).close()
        with connect(Address.of(listener), 0), connect(Address.of(listener), 0) as bot:
            bot.sendall(b"hello\n")
            with next(accept_bots(listener, 0.05)) as seated:
                assert seated.recv(9) == b"hello\n"


@pytest.mark.skipif(sys.platform == "win32", reason="there, a link needs a real socket")
def test_a_keepalive_that_times_out_is_a_broken_connection():
    def time_out(_):
        raise OSError(errno.ETIMEDOUT, "timed out")

    link = Link(SimpleNamespace(family=None, recv=time_out, sendall=time_out))
    for call in (link.read_line, link.send):
        with pytest.raises(DisconnectedError, match="broke: timed out"):
            call()


@contextmanager
def listening_bot(games, **bot):
    warm_up()
    results, peers = [], []

    def new_peer(encoding="json"):
        peers.append(Peer(connect(Address.of(listener), 0), encoding))
        return peers[-1]

    with listen(ANY_PORT) as listener:
        server = bot_server.BotServer(listener, BotConfig(agent=Acting, fallback=Acting, **bot))
        run = call_in_thread("server", server.run, games)
        yield new_peer, results
        results += run.result(PATIENCE)
    for peer in peers:
        peer.close()


def test_connections_are_served_at_once_each_with_its_own_state():
    with listening_bot(games=3) as (new_peer, results):
        silent, first, second, broken = new_peer(), new_peer("json"), new_peer("xml"), new_peer()
        for peer in (silent, first, second, broken):
            peer.shake_hands()
        broken.orders()
        assert broken.ask(b"getAction 0", b"rubbish") == b""
        for _ in range(2):
            assert len(first.orders(BOARD)) == 2
            assert second.orders(DUEL, 1)[0].unit_id == unit(DUEL, "Worker", 1).id
        first.ask(b"gameOver 0")
        second.ask(b"gameOver 1")
    assert sorted((each.winner, each.reason) for each in results) == [
        (-1, Reason.BROKEN_OFF),
        (0, Reason.UNTOLD),
        (1, Reason.UNTOLD),
    ]


def test_at_the_limit_a_finished_connection_makes_room_and_a_playing_one_does_not(monkeypatch):
    monkeypatch.setattr(bot_server, "MAX_CONNECTIONS", 1)
    with listening_bot(games=2) as (new_peer, results):
        for _ in range(2):
            peer = new_peer()
            peer.shake_hands()
            peer.orders()
            assert new_peer().read() == b""
            peer.ask(b"gameOver 0")
            with suppress(ConnectionError):
                peer.ask(b"budget 1 1")  # Answered only once the game has been closed.
    assert [each.winner for each in results] == [0, 0]


def test_making_room_does_not_wait_for_a_stuck_observer(monkeypatch):
    monkeypatch.setattr(bot_server, "MAX_CONNECTIONS", 1)
    release, notes = threading.Event(), Notes()
    notes.finish = lambda *_: release.wait(2 * PATIENCE)
    with listening_bot(games=2, observers=notes.open) as (new_peer, results):
        first = new_peer()
        first.shake_hands()
        first.orders()
        first.ask(b"gameOver 0")
        first.ask(b"budget 1 1")
        second = new_peer()
        second.shake_hands()
        second.orders()
        release.set()
        second.ask(b"gameOver 1")
    assert sorted(each.winner for each in results) == [0, 1]


def test_silent_clients_cannot_keep_a_game_out(monkeypatch):
    monkeypatch.setattr(bot_server, "MAX_CONNECTIONS", 2)
    with listening_bot(games=1) as (new_peer, results):
        oldest, newer = new_peer(), new_peer()
        assert oldest.read()
        game = new_peer()
        game.shake_hands()
        assert oldest.read() == b""
        newer.shake_hands()
        game.orders()
        game.ask(b"gameOver 1")
    assert [each.winner for each in results] == [1]


def test_a_peer_that_stalls_or_floods_holds_up_no_other_game():
    with listening_bot(games=1) as (new_peer, results):
        stalled, flooding, game = new_peer(), new_peer(), new_peer()
        stalled.sock.sendall(b'getAction 0\n{"time":')
        flooding.sock.sendall(b"budget 1 1\n" * 2000)
        game.shake_hands()
        assert len(game.orders()) == 2
        game.ask(b"gameOver 0")
    assert [each.winner for each in results] == [0]
