import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from engine.budget import Budget
from engine.errors import SetupError
from engine.game import Game, warm_up
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import DRAW, Reason, Result
from protocol import threads
from protocol.observers import Observers
from protocol.referee import RefereeSettings, Seat, play_game
from protocol.remote import RemoteAgent
from protocol.session import Session
from tests.protocol.peers import (
    BOARD,
    DUEL,
    PATIENCE,
    Acting,
    Notes,
    Peer,
    bot_of,
    socket_pair,
    strike,
    train,
    unit,
)

AMPLE = Budget(milliseconds=60_000)


@pytest.fixture(autouse=True, scope="module")
def _compiled():
    warm_up()


def referee(seats, observers, start=BOARD, frame_limit=3, **settings):
    return play_game(Game(start), frame_limit, seats, RefereeSettings(**settings), observers)


def play(*agents, budget=AMPLE, is_trusted=False, **settings):
    notes = Notes()
    seats = [Seat(agent=agent, budget=budget, is_trusted=is_trusted) for agent in agents]
    result = referee(seats, Observers([notes]), **settings)
    assert notes.results == [result]
    return notes


def remote(sock, encoding="xml"):
    return RemoteAgent(sock, encoding, Path("folder"))


@contextmanager
def as_socket_bot(encoding="json", **settings):
    """Seats the test as player 0, and answers up to the first `getAction`."""
    ours, theirs = socket_pair()
    peer = Peer(ours, encoding)
    with ThreadPoolExecutor(1) as pool:
        peer.outcome = pool.submit(play, remote(theirs, encoding), Acting(), **settings)
        try:
            peer.heard = [peer.ask(b"hello\nand a second line")]
            while not peer.heard[-1].startswith(b"getAction"):
                if not peer.heard[-1].startswith(b"budget"):
                    peer.read()
                peer.heard.append(peer.ask(b"ack"))
            peer.read()
            yield peer
        finally:
            peer.close()


def test_the_last_player_with_units_wins():
    agents = Acting(strike), Acting()
    notes = play(*agents, start=DUEL, frame_limit=100)
    assert notes.results == [Result(winner=0, frames=5, reason=Reason.ELIMINATION)]
    assert notes.final.units_of(1) == []
    assert [agent.closed for agent in agents] == [1, 1]


def test_the_frame_limit_is_a_draw_and_the_turns_repeat_the_game():
    notes = play(Acting(train), Acting(train), frame_limit=60)
    assert notes.results == [Result(winner=DRAW, frames=60, reason=Reason.FRAME_LIMIT)]
    game = Game(BOARD)
    for turns in notes.turns:
        game.step(turns[0].orders, turns[1].orders)
    assert game.state() == notes.final
    assert len(notes.final.units) == len(BOARD.units) + 2


def test_fog_hides_the_enemy_from_players_but_not_before_the_game():
    start, agent = from_drawing("w . . . . . . W"), Acting()
    notes = play(agent, Acting(), start=start, fog=True)
    assert agent.prepared[0][0] == notes.states[0] == start
    assert agent.states[0].units_of(1) == []


def test_a_game_counted_in_iterations_never_reads_the_clock():
    agent = Acting()
    play(agent, Acting(), budget=Budget(iterations=7))
    assert {each.at for each in (agent.prepared[0][1], *agent.deadlines)} == {float("inf")}


@pytest.mark.parametrize("is_strict", [False, True])
def test_lateness_forfeits_only_with_strict_time(is_strict):
    slow = Acting(lambda *_: time.sleep(0.03) or [])
    notes = play(slow, Acting(), budget=Budget(milliseconds=1), strict_time=is_strict)
    result = notes.results[0]
    assert (result.winner, result.reason) == (
        (1, Reason.LATE) if is_strict else (DRAW, Reason.FRAME_LIMIT)
    )
    assert [turns[0].late for turns in notes.turns] == [True] * result.frames


def test_a_proxys_transport_is_not_on_its_clock():
    def act(*_):
        start = time.perf_counter()
        time.sleep(0.03)
        proxy.transport_ms = (time.perf_counter() - start) * 1e3
        return []

    proxy = Acting(act)
    proxy.transport_ms = 0.0
    notes = play(proxy, Acting(), frame_limit=8)
    assert min(turns[0].milliseconds for turns in notes.turns) < 30


def test_trusted_seats_play_the_same_game_without_its_idle_frames():
    start = from_drawing("b . . B .")
    checked, trusted = (
        play(Acting(train), Acting(train), start=start, frame_limit=50, is_trusted=is_trusted)
        for is_trusted in (False, True)
    )
    assert (trusted.final, trusted.results) == (checked.final, checked.results)
    assert [state.time for state in trusted.states] == [0]


@pytest.mark.parametrize("is_trusted", [False, True])
def test_an_agent_that_throws_loses(is_trusted):
    result = play(Acting(), Acting(lambda *_: {}["plan"]), is_trusted=is_trusted).results[0]
    assert result == Result(
        winner=0, frames=0, reason=Reason.CRASH, detail="player 1: KeyError: 'plan'"
    )


def test_a_fault_in_the_set_up_breaks_the_game_off_and_says_why():
    def act(*_):
        raise SetupError("a class is missing")

    notes = Notes()
    with pytest.raises(SetupError):
        referee([Seat(agent=Acting(act))] * 2, Observers([notes]))
    assert notes.results == [
        Result(winner=DRAW, frames=0, reason=Reason.BROKEN_OFF, detail="a class is missing")
    ]


def test_a_failure_of_the_stats_is_raised_where_an_observer_is_dropped():
    seats, broken = [Seat(agent=Acting())] * 2, Notes()
    broken.frame = lambda *_: 1 / 0
    assert referee(seats, Observers([broken])).frames == 3
    with pytest.raises(ZeroDivisionError):
        referee(seats, Observers([], stats=broken))


def test_an_agent_stuck_in_its_thoughts_does_not_hang(monkeypatch):
    monkeypatch.setattr(threads, "GRACE_SECONDS", 0.01)
    release, agent = threading.Event(), Acting(strike)
    agent.thoughts = lambda: release.wait(2 * PATIENCE) and None
    result = play(agent, Acting(), start=DUEL, frame_limit=100).results[0]
    release.set()
    assert (result.winner, result.reason) == (0, Reason.ELIMINATION)


def test_an_agent_that_hangs_loses():
    release = threading.Event()
    stuck = Acting(lambda *_: release.wait(PATIENCE) and [])
    notes = Notes()
    notes.finish = lambda *_: release.set()
    seats = [Seat(agent=agent, budget=Budget(iterations=1)) for agent in (stuck, Acting())]
    result = referee(seats, Observers([notes]), pregame_ms=0, patience_s=0.05)
    assert (result.winner, result.reason) == (1, Reason.HANG)


@pytest.mark.parametrize("encoding", ["json", "xml"])
@pytest.mark.parametrize("is_fogged", [False, True])
def test_a_game_over_sockets_is_the_game_without_them(encoding, is_fogged):
    start = from_drawing("b . . . . . . B .")
    pairs, heard = [socket_pair(), socket_pair()], Notes()
    with ThreadPoolExecutor(2) as pool:
        for ours, _ in pairs:
            pool.submit(Session(ours, bot_of(Acting(train), heard)).run)
        remotes = [remote(theirs, encoding) for _, theirs in pairs]
        wired = play(*remotes, start=start, frame_limit=55, fog=is_fogged)
    direct = play(Acting(train), Acting(train), start=start, frame_limit=55, fog=is_fogged)
    assert wired.states == direct.states
    assert [(each.winner, each.frames) for each in heard.results] == [(DRAW, 55)] * 2
    assert [start.fog for start in heard.starts] == [is_fogged] * 2


def test_a_socket_bot_is_asked_as_microrts_asks():
    with as_socket_bot(frame_limit=1) as peer:
        assert peer.ask(b"[]") == b"gameOver -1\n"
    budget, table, pregame, action = peer.heard
    assert (budget, table, action) == (b"budget 60000 -1\n", b"utt\n", b"getAction 0\n")
    assert pregame.startswith(b'preGameAnalysis 1000  "')


def test_a_socket_bot_cannot_order_enemy_or_unknown_units():
    base, worker = unit(BOARD, "Base"), unit(BOARD, "Worker")
    refused = [
        Order.move(unit(BOARD, "Worker", 1).id, Direction.LEFT),
        Order.wait(999),
        Order.produce(worker.id, Direction.RIGHT, "Castle"),
    ]
    illegal = Order.produce(base.id, Direction.RIGHT, "Light")
    with as_socket_bot(frame_limit=1) as peer:
        peer.ask(peer.codec.encode_orders([*refused, illegal]))
    notes = peer.outcome.result()
    assert [each.order for each in notes.turns[0][0].illegal] == [*refused, illegal]
    waits = [each.order for each in notes.final.underway]
    assert waits == [Order.wait(base.id, 80), Order.wait(worker.id, 10)]


@pytest.mark.parametrize(
    "reply", [b"", b"ack", b"<PlayerAction/>", b'[{"unitID":1.0,"unitAction":{"type":0}}]']
)
def test_an_unreadable_reply_forfeits(reply):
    with as_socket_bot() as peer:
        assert peer.ask(reply) == b"gameOver 1\n"
    result = peer.outcome.result().results[0]
    assert result.reason == Reason.CRASH
    assert "is not orders in JSON" in result.detail


def test_a_socket_bot_that_vanishes_forfeits():
    with as_socket_bot() as peer:
        peer.ask(b"[]")
    result = peer.outcome.result().results[0]
    assert (result.winner, result.frames, result.reason) == (1, 1, Reason.CRASH)


def test_a_socket_bot_that_stalls_forfeits():
    ours, theirs = socket_pair()
    with ours:
        ours.sendall(b"a greeting with no end")
        result = play(remote(theirs), Acting(), patience_s=0.05).results[0]
    assert (result.winner, result.reason) == (1, Reason.HANG)
