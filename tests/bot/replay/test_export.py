import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image, ImageColor

from bot.java.installation import find_installation
from bot.replay import style
from bot.replay.export import export
from bot.replay.format import REMOTE
from bot.replay.reader import open_replay
from bot.replay.traces import trace_of
from bot.replay.verify import verify
from engine.errors import InputError, UserError
from engine.orders import Action, Order
from protocol.codec import codec_of
from protocol.tracefile import Entry, read_trace, write_trace
from tests.bot.replay import games
from tests.shared import DATA, needs_shared
from tests.tools import require


@pytest.fixture
def raid(tmp_path):
    return open_replay(games.record(tmp_path / "raid.replay", games.raid()))


@pytest.mark.parametrize("seed", range(3))
def test_a_trace_gives_back_every_state_with_its_orders_under_way(tmp_path, seed):
    replay = open_replay(games.record(tmp_path / "game.replay", games.random_game(seed)))
    export(replay, trace := tmp_path / "game.zip")
    assert verify(trace).is_exact
    assert list(open_replay(trace).states()) == list(replay.states())


def test_a_trace_leaves_out_frames_with_nothing_but_short_waits(tmp_path):
    played, final, result = games.raid()
    for _, turns in played:
        turns[1] = replace(turns[1], orders=(Order.wait(games.ENEMY_BASE),))
    replay = open_replay(games.record(tmp_path / "game.replay", (played, final, result)))
    times = [state.time for state, _ in trace_of(replay).entries]
    assert times == [0, 0, 10, 18, 20, 30, 35, 50, 60]


def test_a_client_s_trace_has_the_orders_that_it_saw_the_enemy_give(tmp_path):
    game = games.as_client(games.raid(), 1, foggy=False)
    replay = open_replay(games.record(tmp_path / "game.replay", game, engine=REMOTE))
    export(replay, trace := tmp_path / "game.zip")
    assert read_trace(trace).entries[1].orders == tuple(games.RAID_ORDERS[0])
    assert verify(trace).is_exact


def test_a_trace_keeps_its_own_unit_ids(tmp_path, raid):
    trace = trace_of(raid)
    entries = [
        Entry(
            replace(s, underway=(), units=tuple(u._replace(id=u.id * 9) for u in s.units)), orders
        )
        for s, given in trace.entries
        for orders in [tuple(order._replace(unit_id=order.unit_id * 9) for order in given)]
        if s.time != 35
    ]
    write_trace(path := tmp_path / "game.zip", replace(trace, entries=tuple(entries)))
    assert verify(path).is_exact
    for theirs, ours in zip(open_replay(path).states(), raid.states(), strict=True):
        assert list(theirs.by_id) == [unit_id * 9 for unit_id in ours.by_id]


def test_an_order_for_a_unit_that_does_not_exist_is_reported(tmp_path, raid):
    first, second, *rest = trace_of(raid).entries
    second = Entry(second.state, (Order.move(77, 0), *second.orders))
    write_trace(
        path := tmp_path / "game.zip", replace(trace_of(raid), entries=(first, second, *rest))
    )
    replay = open_replay(path)
    assert replay.notes == ("frame 0: unit 77, told to move up, does not exist",)
    assert verify(path).notes == replay.notes
    assert replay.state_at(25) == raid.state_at(25)


@needs_shared
def test_a_tampered_trace_opens_as_it_was_stored():
    path = DATA / "traces" / "cog2023-tampered" / "1-vs-8-0-1.zip"
    opened = {state.time: state for state, _ in open_replay(path).frames()}
    for stored, _ in read_trace(path).entries:
        assert replace(opened[stored.time], underway=()) == stored


@pytest.mark.parametrize("name", ["state.json", "STATE.XML"])
def test_a_state_is_a_payload_of_the_protocol(tmp_path, raid, name):
    export(raid, tmp_path / name, frame=32)
    payload = (tmp_path / name).read_bytes()
    state = codec_of(payload).decode_state(payload, raid.start.table)
    assert state == raid.state_at(32)
    assert Action.ATTACK in {order.action for order, _ in state.underway}


def test_a_gif_shows_a_unit_until_it_dies(tmp_path, raid):
    export(raid, tmp_path / "game.gif", every=20)
    colours = []
    with Image.open(tmp_path / "game.gif") as gif:
        cell = gif.width / raid.start.width
        for picture in range(gif.n_frames):
            gif.seek(picture)
            colours.append(gif.convert("RGB").getpixel((1.5 * cell, 3.5 * cell)))
    worker = ImageColor.getrgb(style.style_of(raid.start.table["Worker"]).colour)
    floor = ImageColor.getrgb(style.FLOOR_COLOUR)
    assert colours == [worker, worker, floor, floor]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("game.mp4", {}, "must end in .zip"),
        ("state.json", {}, "needs --frame"),
        ("game.zip", {"frame": 3}, "no other format takes it"),
        ("game.zip", {"every": 3}, ".gif only"),
        ("state.json", {"frame": 61}, "not frame 61"),
    ],
)
def test_a_wrong_request_writes_nothing(tmp_path, raid, name, options, message):
    with pytest.raises(InputError, match=message):
        export(raid, tmp_path / name, **options)
    assert not (tmp_path / name).exists()


def test_java_s_own_trace_class_plays_an_export_to_the_same_end(tmp_path):
    require(shutil.which("javac"), "no JDK is on the PATH")
    try:
        class_path = os.pathsep.join(map(str, find_installation(None).class_path))
    except UserError as error:
        require(False, str(error))
    replay = open_replay(games.record(tmp_path / "game.replay", games.random_game(seed=1)))
    export(replay, trace := tmp_path / "game.zip")

    source = Path(__file__).with_name("ReadTrace.java")
    command = ["java", "-cp", class_path, source, trace, str(replay.last_frame)]
    printed = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)
    final = replay.state_at(replay.last_frame)
    assert printed.stdout.splitlines() == [" ".join(map(str, unit[1:])) for unit in final.units]
