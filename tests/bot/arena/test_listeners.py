"""`tcp:` players: bots that listen, and serve one game at a time."""

import socketserver
import threading
from contextlib import contextmanager

import pytest

from bot.arena.job import Terms
from bot.arena.maps import resolve_maps
from bot.arena.players import resolve_player
from bot.arena.runner import process_pool
from bot.arena.tournament import RunOptions, Tournament, run_tournament
from engine.budget import Budget
from engine.errors import InputError, SetupError
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import Reason
from engine.table import builtin_table
from protocol.codec import CODECS
from protocol.sockets import LOOPBACK, Address, listen
from tests.bot.arena.games import TINY, game
from tests.bot.arena.processes import wait_until
from tests.protocol.peers import Notes, unit


@contextmanager
def listening(reply=b"[]", server_class=socketserver.TCPServer):
    """Yields the PLAYER, and each request's header with its port. With no reply, it hangs up."""
    heard = []

    class Bot(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"hello\n")
            for line in self.rfile:
                heard.append((self.client_address[1], line.strip()))
                if line.startswith((b"utt", b"pre", b"get")):
                    self.rfile.readline()
                if line.startswith(b"get") and reply is None:
                    return
                self.wfile.write((reply if line.startswith(b"get") else b"ack") + b"\n")

    with server_class((LOOPBACK, 0), Bot) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"tcp:{Address.of(server.socket)}", heard
        finally:
            server.shutdown()


@pytest.mark.parametrize("encoding", CODECS)
def test_its_orders_are_played_and_it_hears_its_budget_and_the_result(engine, encoding):
    move, notes = Order.move(unit(from_drawing(TINY), "Worker").id, Direction.RIGHT), Notes()
    with listening(CODECS[encoding].encode_orders([move])) as (bot, heard):
        options = {"engine": engine, "encoding": encoding, "frames": 1, "observers": [notes]}
        record = game(f"{bot}@9000ms", "random", **options)
        wait_until(lambda: heard[-1][1] == b"gameOver -1")
    assert record.result.reason == Reason.FRAME_LIMIT
    assert move in notes.turns[0][0].orders
    assert heard[0][1] == b"budget 9000 -1"


def test_one_that_hangs_up_in_the_game_loses_it(engine):
    with listening(reply=None) as (bot, _):
        result = game("random", bot, engine=engine).result
    assert (result.winner, result.reason) == (0, Reason.CRASH)


def test_one_that_cannot_be_reached_loses_nothing(engine):
    with listen(Address(LOOPBACK, 0)) as silent:
        bot = f"tcp:{Address.of(silent)}"
        with pytest.raises(SetupError, match="no greeting"):
            game(bot, "random", engine=engine, patience_s=0.1)
    with pytest.raises(SetupError, match="Start the bot first"):
        game(bot, "random", engine=engine, patience_s=0.1)


def test_a_tournament_plays_it_one_game_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(process_pool, "usable_cores", lambda: 4)
    with listening(server_class=socketserver.ThreadingTCPServer) as (bot, heard):
        event = Tournament(
            players=[resolve_player(bot), resolve_player("worker-rush")],
            maps=resolve_maps(["duel8x8"], builtin_table()),
            terms=Terms(budget=Budget(iterations=1)),
        )
        summary = run_tournament(event, tmp_path, RunOptions(replays=False))
    total = summary["worker-rush"].scores.total
    assert (total.games, total.score) == (2, 1)
    ports = [port for port, _ in heard]
    assert len(set(ports)) == 2 and ports == sorted(ports, key=ports.index)


@pytest.mark.parametrize("spec", ["tcp:", "tcp:localhost", "tcp:localhost:99999"])
def test_a_bad_address_is_named(spec):
    with pytest.raises(InputError, match="HOST"):
        resolve_player(spec)
