import gzip
import zipfile
from contextlib import suppress
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.replay import arrays, reader
from bot.replay.reader import find_replays, open_replay
from bot.replay.verify import verify
from bot.replay.viewer import write_page
from engine.errors import InputError
from engine.orders import Action
from protocol import tracefile
from tests.bot.replay import games

VERSION_1 = Path(__file__).with_name("version-1.jsonl")
"""The raid as the first release recorded it. Users hold such files: never regenerate it."""


@pytest.fixture
def path(tmp_path):
    return games.record(tmp_path / "game.replay", games.raid())


def test_a_replay_of_the_first_release_opens_and_verifies(tmp_path, path):
    (old := tmp_path / "old.replay").write_bytes(gzip.compress(VERSION_1.read_bytes()))
    assert list(open_replay(old).states()) == list(open_replay(path).states())
    assert open_replay(old).frame_at(30) == open_replay(path).frame_at(30)
    assert verify(old).is_exact


def test_unknown_keys_and_lines_are_skipped(path):
    expected = list(open_replay(path).frames())
    header, *lines = ({**line, "later": [1]} for line in games.lines_of(path))
    games.write_lines(path, [header, {"comment": "hello"}, *lines])
    assert list(open_replay(path).frames()) == expected


def test_a_newer_version_is_refused(path):
    games.write_lines(path, [games.lines_of(path)[0] | {"version": 2, "players": "changed"}])
    with pytest.raises(InputError, match=r"format version 2.*upgrade"):
        open_replay(path)


def test_a_file_cut_at_any_byte_opens_up_to_there_or_says_why_not(tmp_path):
    path = games.record(tmp_path / "game.replay", games.random_game(frames=60))
    whole, frames, reached = path.read_bytes(), list(open_replay(path).frames()), set()
    for size in range(0, len(whole), 37):
        path.write_bytes(whole[:size])
        with suppress(InputError):
            replay = open_replay(path)
            assert list(replay.frames()) == frames[: replay.last_frame + 1]
            assert "cut off" in replay.notes[0]
            reached.add(replay.last_frame)
    assert len(reached) > 10


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"hello", "neither a replay nor a microRTS trace"),
        (gzip.compress(b"hello\n", mtime=0), "line 1: this is not the header of a replay"),
        (b"\x1f\x8bnonsense that is not deflated", "is damaged"),
    ],
)
def test_other_files_are_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_replay(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"units": {"put": [[1, "Worker", 0, 50, 0, 0, 1]]}}, "line 7: unit 1 .* is off the"),
        ({"units": {"drop": [99]}}, "line 7: a change names unit 99"),
        ({"stocks": [1, "many"]}, r"line 7: stocks\.1"),
        ({"time": 2}, "line 7: frame 2 follows frame 4"),
    ],
)
def test_a_bad_line_is_named(path, change, message):
    lines = games.lines_of(path)
    lines[6] |= change
    with pytest.raises(InputError, match=message):
        list(open_replay(games.write_lines(path, lines)).frames())


def test_files_that_unpack_past_the_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(tracefile, "MAX_TRACE_BYTES", 2**20)
    (tmp_path / "big.replay").write_bytes(gzip.compress(b" " * 2**21))
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("game.xml", b" " * 2**21)
    for path in find_replays([tmp_path]):
        with pytest.raises(InputError, match="limit of 1 M"):
            open_replay(path)


def places_in(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places_in(child)


@settings(max_examples=250, deadline=None, derandomize=True)
@given(
    rng=st.randoms(use_true_random=True),
    value=st.sampled_from(
        [None, -1, 0, 5, 99, 2**31 - 1, 2**63, -(2**62), 1e300, "", "Base", [], {}]
    ),
)
def test_a_changed_value_is_used_or_refused_but_never_crashes(tmp_path_factory, rng, value):
    lines = [orjson.loads(line) for line in VERSION_1.read_bytes().splitlines()]
    node, key = rng.choice(list(places_in(lines)))
    node[key] = value
    path = games.write_lines(tmp_path_factory.getbasetemp() / "fuzzed.replay", lines)
    for use in (verify, lambda path: write_page(path, path.with_suffix(".html"))):
        try:
            use(path)
        except InputError as error:
            assert str(path) in str(error)


def test_states_fill_in_frames_that_were_left_out(tmp_path):
    played, final, result = games.raid()
    eventful = [frame for frame in played if frame[0].time in (0, 1, 10)]
    replay = open_replay(games.record(tmp_path / "game.replay", (eventful, final, result)))
    assert [state.time for state in replay.states(every=25)] == [0, 25, 50, 60]
    assert replay.state_at(7) == played[7][0]
    with pytest.raises(InputError, match="frames 0 to 60, not frame 61"):
        replay.state_at(61)


def test_arrays_hold_the_board_and_each_unit_s_history(path):
    replay = open_replay(str(path))
    board = dict(zip(arrays.PLANES, arrays.planes(replay.state_at(25)), strict=True))
    assert board["wall"].nonzero() == ([1], [4])
    assert [plane[0, 1] for plane in board.values()] == [0, 3, 0, 1, 1, Action.RETURN]
    assert [plane[1, 1] for plane in board.values()] == [0, -1, -1, 0, 0, -1]

    history = arrays.unit_history(replay, every=10)
    assert history[history["id"] == games.ENEMY_WORKER]["time"].tolist() == [0, 10, 20, 30]
    assert history[history["id"] == games.FAR_LIGHT]["y"].tolist() == [2, 2, 3, 3, 3, 3, 3]
