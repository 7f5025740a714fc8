import gc
import math
import socket
import struct
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from structlog.testing import capture_logs

from engine import fog
from engine.budget import Budget, Deadline
from engine.errors import UserError
from engine.game import warm_up
from engine.limits import MAX_SIDE, MAX_TYPES, MAX_UNITS
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import Reason
from engine.state import Underway, Unit
from engine.table import Table
from protocol import clock, interpreter, link, threads
from protocol.client_game import BotConfig
from protocol.session import MAX_STRAY_LINES
from tests.protocol.peers import (
    BOARD,
    PATIENCE,
    Acting,
    Notes,
    bot_of,
    session_with,
    train,
    unit,
    without_waits,
)
from tests.shared import SAMPLES

WORKER, BASE = unit(BOARD, "Worker"), unit(BOARD, "Base")
FALLBACK_ORDERS = [*train(BOARD, 0), Order.wait(WORKER.id)]
HARVEST = Order.harvest(WORKER.id, Direction.LEFT)


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    warm_up()


def harvester():
    return Acting(lambda state, player: [HARVEST])


@pytest.mark.parametrize("encoding", ["json", "xml"])
def test_idle_units_left_out_wait_one_frame(encoding):
    with session_with(bot_of(harvester()), encoding) as peer:
        peer.shake_hands()
        assert peer.orders() == [HARVEST, Order.wait(BASE.id, 1)]


def test_orders_that_would_harm_the_game_are_withheld():
    bad = [
        Order.wait(999),
        Order.wait(BOARD.units_of(-1)[0].id),
        Order.wait(unit(BOARD, "Worker", 1).id),
        Order.produce(BASE.id, Direction.RIGHT, "worker"),
        Order.move(WORKER.id, Direction.RIGHT),
    ]
    notes = Notes()
    with session_with(bot_of(Acting(lambda *_: [HARVEST, *bad]), notes)) as peer:
        peer.shake_hands()
        assert without_waits(peer.orders()) == [HARVEST]
    assert [each.order for each in notes.turns[0][0].illegal] == bad


def test_numpy_integers_go_out_as_plain_ones():
    order = Order.harvest(np.int64(WORKER.id), np.int8(Direction.LEFT))
    with session_with(bot_of(Acting(lambda *_: [order]))) as peer:
        peer.shake_hands()
        assert peer.orders()[0] == HARVEST


@pytest.mark.parametrize(
    ("act", "fault"),
    [
        (lambda *_: 1 / 0, "ZeroDivisionError"),
        (lambda *_: sys.exit(3), "SystemExit"),
        (lambda *_: None, "must return a list of Order"),
        (lambda *_: [Order.move(WORKER.id, 1.0)], "TypeError"),
        (lambda *_: [Order.wait(WORKER.id, 2**40)], "number past"),
    ],
)
def test_a_script_stands_in_for_an_agent_that_fails(act, fault):
    notes = Notes()
    with capture_logs() as logs, session_with(bot_of(Acting(act), notes)) as peer:
        peer.shake_hands()
        assert peer.orders() == peer.orders(replace(BOARD, time=1)) == FALLBACK_ORDERS
    assert [fault in turns[0].fault for turns in notes.turns] == [True, True]
    assert [each["event"] for each in logs].count("a script stood in") == 1


def test_a_script_stands_in_for_an_agent_that_cannot_be_built():
    with session_with(BotConfig(agent=lambda: 1 / 0, fallback=lambda: Acting(train))) as peer:
        peer.shake_hands()
        assert peer.orders() == FALLBACK_ORDERS


def test_all_units_wait_if_the_script_fails_too():
    def broken():
        return Acting(lambda *_: 1 / 0)

    with session_with(BotConfig(agent=broken, fallback=broken)) as peer:
        peer.shake_hands()
        assert peer.orders() == [Order.wait(WORKER.id), Order.wait(BASE.id)]


def test_all_units_wait_if_no_time_is_left_for_the_script(monkeypatch):
    monkeypatch.setattr(clock, "_REPLY_MS_PER_UNIT", 1e6)
    with session_with(bot_of(Acting(lambda *_: 1 / 0))) as peer:
        peer.shake_hands()
        assert peer.orders() == [Order.wait(WORKER.id), Order.wait(BASE.id)]


def test_a_script_stands_in_until_an_overrunning_agent_is_back():
    release = threading.Event()
    agent, notes = Acting(lambda *_: release.wait(PATIENCE) and [HARVEST]), Notes()
    with session_with(bot_of(agent, notes)) as peer:
        peer.shake_hands(b"budget 5 -1")
        assert peer.orders() == peer.orders(replace(BOARD, time=1)) == FALLBACK_ORDERS
        release.set()
        peer.ask(b"budget 60000 -1")
        assert peer.orders(replace(BOARD, time=2))[0] == HARVEST
    assert [state.time for state in agent.states] == [0, 2]
    assert [bool(turns[0].fault) for turns in notes.turns] == [True, True, False]


def test_the_clock_starts_at_the_first_byte_of_a_request_in_fragments():
    agent, notes = harvester(), Notes()
    with session_with(bot_of(agent, notes)) as peer:
        peer.shake_hands()
        request = b"getAction 0\r\n" + peer.codec.encode_state(BOARD) + b"\r\n"
        for piece in (request[:1], request[1:30], request[30:-1]):
            peer.sock.sendall(piece)
            time.sleep(0.2)
        completed = time.perf_counter()
        peer.sock.sendall(b"\n")
        assert peer.codec.decode_orders(peer.read())[0] == HARVEST
    assert agent.deadlines[0].at < completed + 60 - 0.2
    assert notes.turns[0][0].milliseconds > 200


def test_without_quickack_a_space_hurries_the_rest_of_a_request(monkeypatch):
    monkeypatch.setattr(link, "_QUICKACK", None)
    with session_with(bot_of(harvester())) as peer:
        peer.shake_hands()
        payload = peer.codec.encode_state(BOARD)
        peer.sock.sendall(b"getAction 0\n" + payload[:50])
        assert peer.sock.recv(1) == b" "
        assert peer.codec.decode_orders(peer.ask(payload[50:]))[0] == HARVEST


@pytest.mark.parametrize(
    ("line", "own", "expected"),
    [
        (b"budget 9000 0", None, Budget(milliseconds=9000)),
        (b"budget -1 500", None, Budget(iterations=500)),
        (b"budget 9000 7", None, Budget(milliseconds=9000, iterations=7)),
        (b"budget -1 -1", None, Budget(milliseconds=100)),
        (b"budget 9000 -1", Budget(iterations=3), Budget(iterations=3)),
    ],
)
def test_the_last_budget_counts_unless_the_bot_has_its_own(line, own, expected):
    agent, notes = Acting(), Notes()
    with session_with(bot_of(agent, notes, budget=own)) as peer:
        peer.shake_hands(b"budget 1 1")
        peer.ask(line)
        peer.orders()
    assert notes.starts[0].budget == expected
    assert agent.deadlines[0].iterations == expected.iterations


def test_a_stuck_observer_delays_no_answer():
    release, notes = threading.Event(), Notes()
    notes.frame = lambda state, turns: notes.states.append(release.wait(PATIENCE))
    with session_with(bot_of(harvester(), notes)) as peer:
        peer.shake_hands()
        assert [peer.orders(replace(BOARD, time=n))[0] for n in range(3)] == [HARVEST] * 3
        assert peer.ask(b"gameOver 0") == b"ack\n"
        assert notes.states == []
        release.set()
    assert notes.states == [True] * 3


def test_an_observer_stuck_at_the_end_of_a_game_delays_no_answer_in_the_next():
    release, notes = threading.Event(), Notes()
    notes.finish = lambda result, final: notes.results.append(release.wait(2 * PATIENCE))
    with session_with(bot_of(harvester(), notes)) as peer:
        peer.shake_hands()
        peer.orders()
        peer.ask(b"gameOver 0")
        assert peer.orders()[0] == HARVEST
        assert notes.results == []
        release.set()
    assert notes.results == [True, True]


def test_an_agent_stuck_in_its_thoughts_plays_on_and_is_not_asked_for_more():
    release, agent, calls = threading.Event(), harvester(), []
    agent.thoughts = lambda: calls.append(1) or (release.wait(2 * PATIENCE) and None)
    bot = BotConfig(agent=lambda: agent, fallback=None)
    with capture_logs() as logs, session_with(bot) as peer:
        peer.shake_hands(b"budget 5 -1")
        assert [peer.orders(replace(BOARD, time=n))[0] for n in range(4)] == [HARVEST] * 4
        assert len(calls) <= 1
        release.set()
    assert sum("thoughts()" in each["event"] for each in logs) == 1


def test_a_game_that_ends_beside_another_collects_no_garbage(monkeypatch):
    collections = []
    monkeypatch.setattr(interpreter.gc, "collect", lambda *young: collections.append(young))
    monkeypatch.setattr(interpreter, "_SECONDS_BETWEEN_COLLECTIONS_IN_PLAY", math.inf)
    with session_with(bot_of(harvester())) as main:
        main.shake_hands()
        main.orders()
        for ends_properly in (True, False):
            with session_with(bot_of(harvester())) as other:
                other.shake_hands()
                other.orders()
                if ends_properly:
                    other.ask(b"gameOver 0")
        assert collections.count(()) == 0
        main.ask(b"gameOver 0")
        assert collections.count(()) == 1


def test_many_connections_lengthen_the_switch_interval_while_they_last():
    with interpreter.manual_gc():
        short = sys.getswitchinterval()
        with ExitStack() as connections:
            for _ in range(120):
                connections.enter_context(interpreter.manual_gc())
            assert sys.getswitchinterval() > 10 * short
        assert sys.getswitchinterval() == short


def test_a_budget_that_changes_in_mid_game_counts_from_the_next_frame():
    agent = harvester()
    with session_with(bot_of(agent)) as peer:
        peer.shake_hands()
        for frame, seconds in enumerate((1000, 10, 100)):
            peer.ask(b"budget %d -1" % (seconds * 1000))
            before = time.perf_counter()
            peer.orders(replace(BOARD, time=frame))
            assert before + seconds - 1 < agent.deadlines[-1].at < time.perf_counter() + seconds
    assert agent.closed == 1


@pytest.mark.parametrize("budget", [b"budget 100 -1", b"budget -1 500"])
@pytest.mark.parametrize(("milliseconds", "seconds"), [(500_000, 500), (0, 3600), (-1, 3600)])
def test_a_pregame_call_has_its_own_time_limit_or_none(budget, milliseconds, seconds):
    agent = Acting()
    with session_with(bot_of(agent)) as peer:
        peer.shake_hands(budget)
        peer.ask(b"preGameAnalysis %d" % milliseconds, peer.codec.encode_state(BOARD))
    ((_, deadline),) = agent.prepared
    assert 0.8 * seconds < deadline.seconds_left() < seconds and deadline.iterations is None


def test_our_own_server_counts_the_pregame_call_so_that_games_repeat():
    agent = Acting()
    with session_with(replace(bot_of(agent), is_own_server=True)) as peer:
        peer.shake_hands(b"budget -1 7")
        peer.ask(b"preGameAnalysis 1000", peer.codec.encode_state(BOARD))
    assert [deadline for _, deadline in agent.prepared] == [Deadline(iterations=70)]


@pytest.mark.parametrize("header", [b"getAction 0", b"preGameAnalysis 3600000"])
def test_a_stopped_session_does_not_wait_for_its_agent(header, monkeypatch):
    monkeypatch.setattr(threads, "GRACE_SECONDS", 0)
    is_thinking, release, agent = threading.Event(), threading.Event(), Acting()
    agent.act = agent.prepare = lambda *_: is_thinking.set() or release.wait(2 * PATIENCE)
    with session_with(bot_of(agent)) as peer:
        peer.shake_hands(b"budget -1 500")
        peer.send(header, peer.codec.encode_state(BOARD))
        assert is_thinking.wait(PATIENCE)
        peer.session.stop()
        assert peer.outcome.result(PATIENCE) == []
        release.set()


@pytest.mark.parametrize("encoding", ["json", "xml"])
def test_a_state_at_all_the_limits_is_answered(encoding):
    soldier = BOARD.table["Light"]
    table = Table(tuple(replace(soldier, name=f"Type{n}") for n in range(MAX_TYPES)))
    units = tuple(
        Unit(n, f"Type{n % MAX_TYPES}", n % 2, n % MAX_SIDE, n // MAX_SIDE * 17, 0, 1)
        for n in range(MAX_UNITS)
    )
    waits = tuple(Underway(Order.wait(each.id), 0) for each in units[1:])
    board = {"width": MAX_SIDE, "height": MAX_SIDE, "terrain": "0" * MAX_SIDE**2}
    state = replace(BOARD, table=table, units=units, underway=waits, **board)
    move = Order.move(0, Direction.DOWN)
    with session_with(bot_of(Acting(lambda *_: [move])), encoding) as peer:
        peer.shake_hands(table=table)
        assert peer.orders(state) == [move]


def test_a_table_with_an_unknown_clash_strategy_is_played():
    with session_with(bot_of(Acting(train))) as peer:
        peer.shake_hands()
        assert peer.ask(b"utt", (SAMPLES / "clash-0.json").read_bytes().strip()) == b"ack\n"
        assert without_waits(peer.orders()) == train(BOARD, 0)


def test_a_failing_observer_does_not_end_the_game():
    notes = Notes()
    notes.frame = lambda state, turns: 1 / 0
    with session_with(bot_of(harvester(), notes)) as peer:
        peer.shake_hands()
        assert peer.orders() == peer.orders(replace(BOARD, time=1))
        peer.ask(b"gameOver 0")
    assert [result.winner for result in notes.results] == [0]


def test_the_collector_is_off_from_the_greeting_and_back_after_the_connection():
    seen = []
    with session_with(bot_of(Acting(lambda *_: seen.append(gc.isenabled()) or []))) as peer:
        peer.shake_hands()
        assert not gc.isenabled()
        peer.orders()
    assert (seen, gc.isenabled(), gc.get_freeze_count()) == ([False], True, 0)


def test_each_game_has_a_fresh_agent_that_is_closed_at_its_end():
    agents = []
    bot = BotConfig(agent=lambda: agents.append(Acting()) or agents[-1], fallback=Acting)
    with session_with(bot) as peer:
        peer.shake_hands()
        peer.orders(replace(BOARD, time=7))
        peer.ask(b"gameOver 1")
        peer.orders(replace(BOARD, time=3))
        peer.orders(BOARD)  # Time runs backwards: a new game, with no gameOver.
        peer.ask(b"gameOver -1")
    assert [(each.winner, each.frames, each.reason) for each in peer.outcome.result()] == [
        (1, 8, Reason.UNTOLD),
        (-1, 4, Reason.BROKEN_OFF),
        (-1, 1, Reason.UNTOLD),
    ]
    assert [agent.closed for agent in agents] == [1, 1, 1]


def test_the_folder_that_a_server_names_is_never_made(tmp_path):
    agent = Acting()
    with session_with(bot_of(agent)) as peer:
        peer.shake_hands()
        header = b'preGameAnalysis 50  "%s"' % bytes(tmp_path / "bot data")
        assert peer.ask(header, peer.codec.encode_state(BOARD)) == b"ack\n"
    assert [state for state, _ in agent.prepared] == [BOARD]
    assert (peer.outcome.result(), agent.closed, list(tmp_path.iterdir())) == ([], 1, [])


@pytest.mark.parametrize("is_fogged", [False, True])
def test_fog_is_recognised_in_json(is_fogged):
    state, notes = from_drawing("w . . . . . . W"), Notes()
    with session_with(bot_of(Acting(), notes)) as peer:
        peer.shake_hands()
        peer.orders(fog.view(state, 0) if is_fogged else state)
    assert notes.starts[0].fog == is_fogged


@pytest.mark.parametrize("is_reset", [False, True])
def test_a_server_that_vanishes_in_mid_line_breaks_the_game_off(is_reset):
    notes = Notes()
    with session_with(bot_of(harvester(), notes)) as peer:
        peer.shake_hands()
        peer.orders()
        peer.sock.sendall(b'getAction 0\n{"time":1,"pg')
        if is_reset:
            peer.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert peer.outcome.result() == notes.results
    assert [(each.reason, each.frames) for each in notes.results] == [(Reason.BROKEN_OFF, 1)]


def test_unknown_commands_get_one_line_and_blank_lines_none():
    with session_with(bot_of(harvester())) as peer:
        peer.shake_hands()
        assert peer.ask(b"", b"weather today", b'{"rain":true}', b"  ") == b"ack\n"
        assert peer.orders()[0] == HARVEST


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([b"getAction 2"], "'getAction 2' is not getAction 0 or getAction 1"),
        ([b"budget soon"], "is not budget MILLISECONDS"),
        ([b"getAction 0", b"\xff\xfe"], "getAction: .* is neither JSON nor XML"),
        ([b"getAction 0", b'{"time":1}'], "getAction: 'pgs' is missing"),
        ([b"getAction 0", b"<a>" * 100_000], "limit of 50000 tags"),
        ([b""] * (MAX_STRAY_LINES + 1), "lines in a row"),
    ],
)
def test_rubbish_ends_the_game_with_its_cause(lines, message):
    notes = Notes()
    with session_with(bot_of(harvester(), notes)) as peer:
        peer.shake_hands()
        peer.orders()
        peer.send(*lines)
        with pytest.raises(UserError, match=message):
            peer.outcome.result(PATIENCE)
    assert [each.reason for each in notes.results] == [Reason.BROKEN_OFF]


def test_an_endless_line_is_refused():
    with session_with(bot_of(Acting())) as peer:
        peer.sock.sendall(b"x" * (link.MAX_LINE_BYTES + 1))
        with pytest.raises(UserError, match="longer than the limit of 8 MiB"):
            peer.outcome.result(PATIENCE)


@pytest.mark.parametrize("is_produced", [False, True])
def test_a_server_that_turns_production_into_waits_is_warned_of(is_produced):
    order = train(BOARD, 0)[0] if is_produced else Order.wait(BASE.id, 50)
    with capture_logs() as logs, session_with(bot_of(Acting(train))) as peer:
        peer.shake_hands(b"budget 100 0")
        peer.orders()
        peer.orders(replace(BOARD, time=1, underway=(Underway(order, 0),)))
    assert any("SERVER and CLIENT" in each["event"] for each in logs) != is_produced
