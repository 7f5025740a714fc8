import codecs
from collections import Counter

import pytest

from bot.arena.tournament.results import REPORT, RESULTS, open_results, read_results
from bot.arena.tournament.schedule import ScheduledGame
from engine.errors import InputError, UserError
from tests.bot.arena.tournament.made_up import game, pair, settings

GAMES = pair(1, "ab", detail="naïve")


@pytest.fixture
def path(tmp_path):
    with open_results(tmp_path, settings()) as results:
        for each in GAMES:
            results.append(each)
    return tmp_path / RESULTS


def test_a_round_is_every_pairing_map_and_seat_once():
    robin = settings(players="abc", maps="mn").schedule
    gauntlet = settings(players="ab", against="cd").schedule
    assert len(set(robin.games(2))) == 2 * robin.games_per_round == 24
    seats = {"".join(scheduled.players) for scheduled in gauntlet.games(1)}
    assert seats == {"ac", "ca", "ad", "da", "bc", "cb", "bd", "db"}


def test_both_seats_share_a_seed_and_no_other_pair_does():
    schedule = settings(maps="mn").schedule
    assert set(Counter(map(schedule.seed_of, schedule.games(50))).values()) == {2}
    assert all(
        schedule.seed_of(each) == schedule.seed_of(each.swapped) for each in schedule.pairs(3)
    )


def test_file_names_are_plain_and_differ_for_names_that_look_alike():
    stems = {ScheduledGame(1, "../m", (name, "b")).file_stem for name in ("x/y", "x:y", "X/y")}
    assert len({stem.lower() for stem in stems}) == 3
    assert all(stem.replace("-", "_").replace("_", "").isalnum() for stem in stems)


def test_a_file_cut_at_any_byte_of_its_last_game_goes_on_whole(path):
    whole = path.read_bytes()
    for cut in range(len(whole.splitlines()[-1]) + 2):
        path.write_bytes(whole[: len(whole) - cut])
        with open_results(path.parent, settings()) as results:
            if GAMES[1].scheduled not in results.games:
                results.append(GAMES[1])
        assert path.read_bytes() == whole


def test_a_game_is_readable_as_soon_as_it_is_appended(tmp_path):
    with open_results(tmp_path, settings()) as results:
        results.append(GAMES[0])
        assert list(read_results(tmp_path).games.values()) == GAMES[:1]


def test_a_file_that_an_editor_has_saved_reads_the_same(path):
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert list(read_results(path.parent).games.values()) == GAMES


def test_a_line_that_is_there_twice_counts_once(path):
    path.write_bytes(path.read_bytes() + path.read_bytes().splitlines(keepends=True)[1])
    assert list(read_results(path.parent).games.values()) == GAMES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version":1', b'"version":2', "format version 2.*upgrade"),
        (b'{"format"', b'{format"', "line 1: not the head"),
        (b'"seed":0,', b"", "line 1: seed: Field required"),
        (b'"winner":0', b'"winner":7', "line 2: winner"),
        (b'["b","a"]', b'["b","z"]', "line 3: not a game of this tournament"),
        (b'["b","a"]', b'["a","b"]', "line 3: a second result"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(path, old, new, message):
    damaged = path.read_bytes().replace(old, new)
    path.write_bytes(damaged)
    with pytest.raises(InputError, match=message), open_results(path.parent, settings()):
        pass
    assert path.read_bytes() == damaged


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"terms": {"fog": True}}, "terms > fog was false and is now true"),
        ({"players": "ac"}, "players > b is missing; players > c is new"),
        ({"maps": "mn"}, "maps > n is new"),
        ({"seed": 1}, "seed was 0 and is now 1"),
    ],
)
def test_other_settings_are_refused_by_name(path, changes, message):
    with pytest.raises(InputError, match=message), open_results(path.parent, settings(**changes)):
        pass


def test_a_folder_without_games_takes_any_settings(tmp_path):
    with open_results(tmp_path, settings(players="xy")):
        pass
    with open_results(tmp_path, settings()) as results:
        results.append(game(1, "a"))
    assert read_results(tmp_path).settings == settings()


def test_a_second_run_in_one_folder_is_refused(tmp_path):
    with (
        open_results(tmp_path, settings()),
        pytest.raises(UserError, match="another run is using"),
        open_results(tmp_path, settings()),
    ):
        pass


def test_someone_elses_report_is_not_overwritten(tmp_path):
    (tmp_path / REPORT).write_text("mine")
    with pytest.raises(InputError, match=REPORT), open_results(tmp_path, settings()):
        pass
