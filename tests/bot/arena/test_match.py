"""Built-in agents, users' agents and commands, on both engines."""

import shlex
import sys
from pathlib import Path

import pytest

from engine.budget import Budget
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import Reason
from protocol.codec import CODECS
from tests.bot.arena.games import game
from tests.bot.arena.processes import is_running, started, wait_until
from tests.protocol.peers import Notes

CROWDED = """
    w . w . b
    . . . . .
    b . b . W
"""
UNIT_AT = {(unit.x, unit.y): unit.id for unit in from_drawing(CROWDED).units}


def socket_bot(reply="", *more):
    script = Path(__file__).with_name("socket_bot.py")
    return "cmd:" + shlex.join(map(str, [sys.executable, "-P", script, "{port}", reply, *more]))


def own_agent(folder, body):
    source = f"from engine.agent import Agent\nclass Mine(Agent):\n    {body}\n"
    (folder / "mine.py").write_text(source)
    return f"py:{folder / 'mine.py'}:Mine"


def test_a_seeded_search_repeats_exactly_and_another_seed_differs():
    records = [
        game("naive", "random", budget=Budget(iterations=20), frames=100, seed=seed)
        for seed in (1, 1, 2)
    ]
    assert records[0].digest == records[1].digest != records[2].digest
    assert records[0].seats[0].iterations >= 20


def test_scripts_end_alike_inside_one_kernel_and_frame_by_frame():
    quick = game("light-rush", "worker-rush")
    watched = game("light-rush", "worker-rush", observers=[Notes()], seed=5)
    assert (quick.result, quick.digest) == (watched.result, watched.digest)
    assert quick.seats[0].decisions == 0 < watched.seats[0].decisions


def test_draws_of_different_scripts_are_told_apart():
    first, second = (game(name, "worker-rush", frames=90) for name in ("light-rush", "worker-rush"))
    assert first.result == second.result
    assert first.digest != second.digest


@pytest.mark.parametrize("encoding", CODECS)
@pytest.mark.parametrize("seat", [0, 1])
def test_our_search_gives_no_illegal_order_to_the_java_game(java_game, encoding, seat):
    players = ["a3n@10it", "java:light-rush"][:: -1 if seat else 1]
    notes = Notes()
    record = game(*players, encoding=encoding, frames=150, observers=[notes])
    ours = record.seats[seat]
    assert record.result.reason in (Reason.FRAME_LIMIT, Reason.ELIMINATION)
    assert (ours.illegal, ours.faults) == (0, 0)
    assert ours.iterations > 0
    assert notes.turns[0][seat].thoughts.iterations == 10


def test_fog_hides_the_enemy_from_a_player_but_not_from_the_replay(engine, tmp_path):
    body = "def act(self, state, player, _): assert not state.units_of(1 - player); return []"
    for fog in (True, False):
        notes = Notes()
        record = game(
            own_agent(tmp_path, body),
            "light-rush",
            drawing="w . . . . . . . . W",
            engine=engine,
            fog=fog,
            frames=3,
            observers=[notes],
        )
        saw_enemy = record.result.reason == Reason.CRASH
        assert saw_enemy != fog
        assert all(len(state.units) == 2 for state in notes.states)


@pytest.mark.parametrize(
    ("orders", "count"),
    [
        ([Order.move(UNIT_AT[0, 0], Direction.RIGHT)], 0),
        ([Order.move(UNIT_AT[0, 0], Direction.UP)], 1),
        ([Order.move(UNIT_AT[4, 2], Direction.UP), Order.wait(999)], 2),
        ([Order.wait(UNIT_AT[0, 0]), Order.wait(UNIT_AT[0, 0])], 1),
        ([Order.produce(UNIT_AT[0, 2], Direction.UP, "Dragon")], 1),
        (
            [Order.move(UNIT_AT[0, 0], Direction.RIGHT), Order.move(UNIT_AT[2, 0], Direction.LEFT)],
            1,
        ),
        (
            [
                Order.produce(UNIT_AT[0, 2], Direction.UP, "Worker"),
                Order.produce(UNIT_AT[2, 2], Direction.UP, "Worker"),
                Order.produce(UNIT_AT[4, 0], Direction.LEFT, "Worker"),
            ],
            1,
        ),
    ],
    ids=["legal", "off the map", "not its own", "twice", "unknown type", "clash", "overspending"],
)
def test_illegal_orders_are_counted_and_the_game_goes_on(engine, orders, count):
    bot = socket_bot(CODECS["json"].encode_orders(orders).decode())
    record = game(bot, "light-rush", drawing=CROWDED, stocks=(2, 0), engine=engine, frames=2)
    assert record.result.reason == Reason.FRAME_LIMIT
    assert [seat.illegal for seat in record.seats] == [count, 0]


def test_orders_under_way_make_later_ones_illegal(engine):
    left, right, base, other_base = (UNIT_AT[cell] for cell in [(0, 0), (2, 0), (0, 2), (2, 2)])
    replies = [
        [Order.move(left, Direction.RIGHT), Order.produce(base, Direction.UP, "Worker")]
        + [Order.wait(unit) for unit in (right, other_base)],
        [
            Order.move(right, Direction.LEFT),
            Order.produce(other_base, Direction.UP, "Worker"),
            Order.wait(left),
        ],
    ]
    bot = socket_bot("|".join(CODECS["json"].encode_orders(each).decode() for each in replies))
    record = game(bot, "light-rush", drawing=CROWDED, stocks=(1, 0), engine=engine, frames=2)
    assert record.seats[0].illegal == 3


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        (socket_bot("rubbish"), Reason.CRASH),
        (socket_bot("leave"), Reason.CRASH),
        ("cmd:false {port}", Reason.CRASH),
        (socket_bot("hang"), Reason.HANG),
        ("cmd:sh -c 'sleep 300' {port}", Reason.HANG),
    ],
    ids=["rubbish", "leaves", "never connects", "hangs", "is slow to connect"],
)
def test_a_failing_command_loses(engine, player, reason):
    patience_s = 2 if reason == Reason.HANG else 60
    result = game("light-rush", player, engine=engine, patience_s=patience_s).result
    assert (result.winner, result.reason) == (0, reason)


def test_a_command_plays_in_xml_and_ends_with_its_game(engine, tmp_path):
    result = game(
        socket_bot("", tmp_path / "pid"), "worker-rush", engine=engine, encoding="xml"
    ).result
    assert (result.winner, result.reason) == (1, Reason.ELIMINATION)
    assert not is_running(int((tmp_path / "pid").read_text()))


def test_no_command_outlives_a_killed_parent(tmp_path):
    script = "import sys; from tests.bot.arena.games import game; game(sys.argv[1], 'random')"
    pid = tmp_path / "pid"
    with started("-c", script, socket_bot("hang", pid)):
        wait_until(lambda: pid.exists() and pid.read_text())
    wait_until(lambda: not is_running(int(pid.read_text())), seconds=20)
