from dataclasses import replace

import pytest

from bot.replay.format import REMOTE, Engine
from bot.replay.verify import Status, verify
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import Turn
from engine.table import builtin_table
from tests.bot.replay import games
from tests.shared import DATA, needs_shared


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.replay"


@pytest.mark.parametrize(("seed", "clash"), [(0, 1), (1, 1), (2, 3), (3, 3)])
def test_our_own_games_are_exact(path, seed, clash):
    game = games.random_game(seed, builtin_table(2, clash))
    assert verify(games.record(path, game)).is_exact


@pytest.mark.parametrize(
    ("frame", "change", "first", "detail"),
    [
        (40, {"stocks": [6, 9]}, 40, "stocks (6, 9) where the rules give (6, 5)"),
        (12, {"units": {"put": [[6, "Base", 1, 5, 3, 0, 9]]}}, 12, "(5, 3) [hp 9"),
        (12, {"units": {"drop": [6]}}, 12, "the file has no further unit"),
        (30, {"turns": []}, 31, '"attack (1, 3)" for unit 3 since frame 30 where'),
    ],
)
def test_a_changed_state_or_order_is_caught_where_it_first_shows(
    path, frame, change, first, detail
):
    lines = games.lines_of(games.record(path, games.raid()))
    lines[frame + 1] |= change
    verification = verify(games.write_lines(path, lines))
    assert (verification.status, verification.frame) == (Status.DIFFERS, first)
    assert detail in verification.detail


def test_a_false_result_is_caught(path):
    played, final, result = games.raid()
    verification = verify(games.record(path, (played, final, replace(result, winner=1))))
    assert verification.status == Status.DIFFERS
    assert "bob wins" in verification.detail


def test_a_game_with_dice_is_stored(path):
    verification = verify(games.record(path, games.random_game(table=builtin_table(3), frames=30)))
    assert verification.status == Status.STORED
    assert "random damage" in verification.detail


def test_a_client_s_game_is_stored(path):
    game = games.as_client(games.raid(), 0, foggy=True)
    verification = verify(games.record(path, game, engine=REMOTE, fog=True))
    assert verification.status == Status.STORED
    assert "what the fog hid" in verification.detail


def scripted(start, orders_by_frame, frames):
    def take_turn(game, player):
        return Turn(orders=tuple(orders_by_frame.get(game.time, []) if player == 0 else []))

    return games.play(start, take_turn, frames)


def overdrawn():
    """Three Workers for a stock of two, ended as the PyPI jar ends it."""
    start = from_drawing("b b b B\n. . . .", stocks=(2, 0))
    orders = [Order.produce(base, Direction.DOWN, "Worker") for base in range(3)]
    played, final, result = scripted(start, {0: orders}, 50)
    third = final.units[-1]._replace(id=99, x=2)
    return played, replace(final, stocks=(-1, 0), units=(*final.units, third)), result


def harvested_alive():
    """A unit steps where an emptied pile was, and a harvest under way destroys it."""
    start = from_drawing("w $ w\n. l B")
    start = replace(start, units=tuple(u._replace(resources=int(u.id == 1)) for u in start.units))
    orders = {
        0: [Order.harvest(0, Direction.RIGHT)],
        15: [Order.harvest(2, Direction.LEFT)],
        20: [Order.move(3, Direction.UP)],
    }
    played, final, result = scripted(start, orders, 35)
    first, second, _, base = final.units
    return played, replace(final, units=(first, second._replace(resources=1), base)), result


@pytest.mark.parametrize(
    ("game", "rule"), [(overdrawn, "production"), (harvested_alive, "harvest")]
)
def test_the_pypi_jar_s_rules_excuse_only_a_java_game(tmp_path, game, rule):
    on_java = verify(games.record(tmp_path / "java.replay", game(), engine=Engine.JAVA))
    assert on_java.status == Status.STORED
    assert rule in on_java.detail
    assert verify(games.record(tmp_path / "ours.replay", game())).status == Status.DIFFERS


@needs_shared
def test_a_sample_of_real_traces_is_exact():
    folders = DATA / "traces" / "upstream", DATA / "traces" / "cog2023"
    traces = [path for folder in folders for path in sorted(folder.rglob("*.zip"))[5::20]]
    assert [verify(path).status for path in traces] == [Status.EXACT] * 18


@needs_shared
@pytest.mark.parametrize(("name", "frame"), [("1-vs-8-0-1.zip", 360), ("8-vs-13-0-1.zip", 260)])
def test_real_tampering_is_caught(name, frame):
    verification = verify(DATA / "traces" / "cog2023-tampered" / name)
    assert (verification.status, verification.frame) == (Status.DIFFERS, frame)
