import os
import subprocess
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.replay import recorder as recorder_module
from bot.replay.format import REMOTE, Engine
from bot.replay.reader import open_replay
from bot.replay.recorder import Recorder, fresh_path
from engine.agent import Option, Thoughts
from engine.errors import InputError
from engine.orders import Order, Rejection
from engine.outcome import Turn
from engine.table import builtin_table
from tests.bot.arena.processes import started, wait_until
from tests.bot.replay import games

RECORD_AND_HANG = """
import sys
from pathlib import Path
from bot.replay.reader import open_replay
from bot.replay.recorder import Recorder

source = open_replay(sys.argv[1])
recorder = Recorder(Path(sys.argv[2]), source.header)
for frame in source.frames():
    recorder.frame(*frame)
input()
"""


@settings(max_examples=8, deadline=None, derandomize=True)
@given(seed=st.integers(0, 999), version=st.integers(1, 3), foggy=st.booleans())
def test_every_state_and_turn_comes_back(tmp_path_factory, seed, version, foggy):
    game = games.random_game(seed, builtin_table(version), frames=120)
    if foggy:
        game = games.as_client(game, seed % 2, foggy=True)
    path = tmp_path_factory.mktemp("game") / "game.replay"
    replay = open_replay(games.record(path, game, engine=REMOTE if foggy else Engine.PYTHON))

    played, final, result = game
    assert list(replay.frames()) == played + ([(final, {})] if final else [])
    assert replay.result == result


def test_the_header_and_what_went_wrong_in_a_turn_come_back(tmp_path):
    played, final, result = games.raid()
    illegal = (Rejection(Order.move(99, 7), "no such unit"),)
    turn = Turn(orders=(), milliseconds=130.5, late=True, illegal=illegal, fault="it threw")
    header = games.header(names=("ålice", "bob"), map_name="raid", seed=7, frame_limit=60, fog=True)
    recorder = Recorder(tmp_path / "new" / "folder" / "any name", header)
    recorder.frame(played[0][0], {1: turn})
    recorder.finish(result, final)

    replay = open_replay(recorder.path)
    assert replay.header == header
    assert replay.frame_at(0).turns == {1: turn}


def test_an_alternative_keeps_the_orders_that_were_not_played(tmp_path):
    replay = open_replay(games.record(tmp_path / "game.replay", games.raid()))
    thoughts = replay.frame_at(30).turns[0].thoughts
    assert [each.orders for each in thoughts.alternatives] == [(), (Order.move(4, 0),)]
    assert replace(thoughts, alternatives=()) == replace(games.RAID_THOUGHTS, alternatives=())


def test_options_and_the_expected_line_come_back_from_short_rows(tmp_path):
    played, final, result = games.raid()
    orders = Order.wait(4, 3), Order.attack(4, 0, 0), Order.produce(2, 1, "Worker")
    options = Option(orders[0], 9, -1.5, 0.25), Option(orders[1], 1, 0.0), Option(orders[2], 0)
    thoughts = Thoughts(options=options, expected=tuple(enumerate(orders)))
    frames = [(played[0][0], {0: Turn(orders=(), thoughts=thoughts)})]
    path = games.record(tmp_path / "game.replay", (frames, final, result))
    assert open_replay(path).frame_at(0).turns[0].thoughts == thoughts
    assert games.lines_of(path)[1]["turns"][0]["thoughts"]["options"][0][0] == [4, 0, 3]


def test_a_rejected_order_that_is_no_order_is_kept_as_text(tmp_path):
    played, final, result = games.raid()
    turn = Turn(orders=(), illegal=(Rejection(Order.wait(10**30), "no such unit"),))
    path = games.record(tmp_path / "game.replay", ([(played[0][0], {0: turn})], final, result))
    assert str(10**30) in open_replay(path).frame_at(0).turns[0].illegal[0].reason


def test_a_killed_recording_opens_up_to_its_last_frame(tmp_path):
    source, path = games.record(tmp_path / "whole.replay", games.raid()), tmp_path / "cut.replay"

    def has_every_frame():
        with suppress(InputError):
            return open_replay(path).last_frame == 60

    with started("-c", RECORD_AND_HANG, source, path, stdin=subprocess.PIPE):
        wait_until(has_every_frame)

    replay = open_replay(path)
    assert list(replay.frames()) == list(open_replay(source).frames())
    assert replay.result is None
    assert replay.outcome() == "Cut off at frame 60"


def feed(recorder):
    played, final, result = games.raid()
    for state, turns in played:
        recorder.frame(state, turns)
    recorder.finish(result, final)


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "precious"
    path.write_text("keep me")
    feed(recorder := Recorder(path, games.header()))
    assert (recorder.failure, path.read_text()) == ("File exists", "keep me")

    feed(Recorder(path, games.header(), overwrite=True))
    assert open_replay(path).last_frame == 60


def test_a_recording_that_is_never_finished_replaces_nothing(tmp_path):
    source, path = games.record(tmp_path / "whole.replay", games.raid()), tmp_path / "precious"
    path.write_text("keep me")
    program = RECORD_AND_HANG.replace("header)", "header, overwrite=True)").replace("input()", "")
    with started("-c", program, source, path) as recording:
        assert recording.wait() == 0
    assert path.read_text() == "keep me"
    assert set(tmp_path.iterdir()) == {source, path}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_full_disk_stops_only_the_recording():
    feed(recorder := Recorder(Path("/dev/full"), games.header(), overwrite=True))
    assert recorder.failure == "No space left on device"


@pytest.mark.parametrize(("backlog", "failure"), [(2**20, None), (3000, "the disk is too slow")])
def test_a_stalled_disk_holds_up_no_frame(tmp_path, monkeypatch, backlog, failure):
    monkeypatch.setattr(recorder_module, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(recorder_module, "MAX_BACKLOG_BYTES", backlog)
    os.mkfifo(pipe := tmp_path / "pipe")
    recorder = Recorder(pipe, games.header(), overwrite=True)
    game = threading.Thread(target=feed, args=[recorder], daemon=True)
    game.start()
    game.join(60)
    assert not game.is_alive()
    assert recorder.failure == failure

    (arrived := tmp_path / "game.replay").write_bytes(pipe.read_bytes())
    assert (open_replay(arrived).result is None) == bool(failure)


def test_fresh_paths_differ_and_stay_in_their_folder(tmp_path):
    header = games.header(names=("../../up", "cmd:./bot {port}"))
    first, second = fresh_path(tmp_path, header), fresh_path(tmp_path, header)
    assert first != second
    assert first.parent == tmp_path
    assert "up-vs-cmd-bot-port" in first.name
