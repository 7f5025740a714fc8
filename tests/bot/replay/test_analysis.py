import csv
import io
from dataclasses import replace

import pytest

from bot.replay.analysis.game import LossCount, analyze, losses_by_agent
from bot.replay.analysis.moments import Fight, Swing
from bot.replay.analysis.report import games_csv
from bot.replay.analysis.timeline import Timeline
from bot.replay.export import export
from bot.replay.format import REMOTE
from bot.replay.reader import open_replay
from engine.agent import Thoughts
from engine.maps import from_drawing
from engine.orders import Direction, Order
from engine.outcome import Reason, Turn
from tests.bot.replay import games


@pytest.fixture
def analysis_of(tmp_path):
    def run(game, **details):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.replay"
        return analyze(Timeline.of(open_replay(games.record(path, game, **details))))

    return run


def duel(heavy_frame=10):
    """Player 1's Heavy kills a Light at the Light's own door; a Barracks is left."""

    def take_turn(game, player):
        orders = (Order.attack(2, 1, 0),) if (game.time, player) == (heavy_frame, 1) else ()
        return Turn(orders=orders)

    return games.play(from_drawing("k l H . K", stocks=(0, 0)), take_turn, heavy_frame + 20)


def lost_by_player_0(game):
    played, final, result = game
    return played, final, replace(result, winner=1, reason=Reason.CRASH)


def test_the_figures_of_a_known_game(analysis_of):
    game = analysis_of(games.raid())
    alice, bob = game.players
    assert alice.build_order == [{"frame": 0, "type": "Worker"}]
    assert (alice.plans, bob.plans) == ([{"frame": 30, "text": "raid: the worker is alone"}], [])
    assert (alice.income, bob.income) == (1, 0)
    # The first Worker worked 30 frames of 60, and the second stood for its 10.
    assert (alice.worker_idle, alice.building_idle) == (round(40 / 70, 3), round(10 / 60, 3))
    assert (bob.worker_idle, bob.building_idle) == (1, 1)
    assert (alice.attacks, alice.wasted_attacks) == (2, 1)
    assert (alice.cost_killed, alice.cost_lost, bob.cost_lost) == (1, 0, 1)
    assert (bob.units_lost, bob.lost_to) == ({"Worker": 1}, {"Light": 1})
    assert alice.decisions == 4
    assert alice.milliseconds == {"p50": 21, "p90": 31, "p99": 31, "max": 31}
    assert game.fights == [Fight(start=35, end=35, x=1, y=3, lost=([], ["Worker"]), cost=(0, 1))]


def test_an_attack_on_a_cell_that_its_target_leaves_is_wasted(analysis_of):
    orders = {(0, 1): (Order.move(1, Direction.RIGHT),), (7, 0): (Order.attack(0, 1, 0),)}
    game = games.play(
        from_drawing("l W ."), lambda game, seat: Turn(orders=orders.get((game.time, seat), ())), 20
    )
    alice, bob = analysis_of(game).players
    assert (alice.attacks, alice.wasted_attacks, bob.cost_lost) == (1, 1, 0)


@pytest.mark.parametrize("seed", range(3))
def test_the_books_balance_and_a_trace_tells_the_same(tmp_path, seed):
    replay = open_replay(games.record(tmp_path / "game.replay", games.random_game(seed)))
    export(replay, tmp_path / "game.zip")
    game, traced = (analyze(Timeline.of(r)) for r in (replay, open_replay(tmp_path / "game.zip")))
    states = list(replay.states())
    for seat, player in enumerate(game.players):
        ever = {unit.id: unit.type for state in states for unit in state.units_of(seat)}
        cost = {unit_id: replay.start.table[name].cost for unit_id, name in ever.items()}
        spent = sum(cost[each] for each in ever if each not in replay.start.by_id)
        assert player.income == states[-1].stocks[seat] - replay.start.stocks[seat] + spent
        assert player.cost_lost == sum(cost[each] for each in ever if each not in states[-1].by_id)
        assert "unseen" not in player.lost_to
        unstored = {"name": "", "decisions": 0, "milliseconds": None}
        assert replace(traced.players[seat], **unstored) == replace(player, **unstored)
    assert game.fights and traced.fights == game.fights


def test_an_enemy_that_walks_out_of_sight_has_not_died(analysis_of):
    def take_turn(game, player):
        return Turn(
            orders=(Order.move(1, Direction.RIGHT),) if (game.time, player) == (0, 1) else ()
        )

    game = games.as_client(games.play(from_drawing("w . . W ."), take_turn, 20), 0, foggy=True)
    assert len(game[0][-1][0].units) == 1
    assert analysis_of(game, engine=REMOTE, fog=True).players[1].cost_lost == 0


def test_an_enemy_that_steps_out_of_sight_as_it_is_shot_at_has_not_died(analysis_of):
    orders = {(0, 1): (Order.move(1, Direction.RIGHT),), (5, 0): (Order.attack(0, 3, 0),)}
    game = games.play(
        from_drawing("r . . W ."), lambda g, seat: Turn(orders=orders.get((g.time, seat), ())), 20
    )
    assert len(game[1].units) == 2
    seen = games.as_client(game, 0, foggy=True)
    assert analysis_of(seen, engine=REMOTE, fog=True).players[1].cost_lost == 0


def test_a_kill_seen_through_fog_counts(analysis_of):
    game = games.as_client(games.raid(), 0, foggy=True)
    assert analysis_of(game, engine=REMOTE, fog=True).players[0].cost_killed == 1


def test_material_is_not_compared_through_fog_that_the_server_did_not_announce(analysis_of):
    game = games.play(from_drawing("w . . . . W"), lambda *_: Turn(orders=()), 5)
    analysis = analysis_of(games.as_client(game, 0, foggy=True), engine=REMOTE)
    assert analysis.players[1].fell_behind is None
    assert "through fog" in analysis.notes[0]


def test_the_turning_point_is_where_the_material_changed(analysis_of):
    game = analysis_of(duel(heavy_frame=300))
    expected = Swing(start=305, end=305, measure="material", gainer=1, before=0.07, after=0.23)
    assert game.turning_points == [expected]


def test_a_fall_in_a_search_s_value_is_a_turning_point(analysis_of):
    def take_turn(game, player):
        thoughts = Thoughts(iterations=1, value=0.3 if game.time < 20 else -0.5)
        return Turn(orders=(), thoughts=thoughts if player == 1 and game.time < 21 else None)

    (swing,) = analysis_of(games.play(from_drawing("b B"), take_turn, 30)).turning_points
    assert (swing.end, swing.gainer, swing.judge) == (20, 0, 1)
    assert (swing.before, swing.after) == (-0.3, 0.5)


def test_losses_are_gathered_by_agent(analysis_of):
    played = [
        analysis_of(lost_by_player_0(duel(10)), map_name="lane"),
        analysis_of(lost_by_player_0(duel(50)), map_name="lane", names=("alice", "carol")),
        analysis_of(games.raid(), map_name="field"),
    ]
    alice, bob, carol = losses_by_agent(played)
    assert (alice.games, alice.wins, alice.draws, alice.losses) == (3, 0, 1, 2)
    assert list(alice.by_map.items()) == [
        ("lane", LossCount(losses=2, games=2)),
        ("field", LossCount(losses=0, games=1)),
    ]
    assert (alice.reasons, alice.ended) == ({"crash": 2}, [40, 50, 60])
    assert (alice.lost_where, alice.lost_to) == ({"home": 2}, {"Heavy": 2})
    assert (bob.wins, carol.wins, bob.ended) == (1, 1, None)


def test_csv_has_a_row_for_each_player_and_no_formula(analysis_of):
    text = games_csv([analysis_of(games.raid(), names=("=1+1", 'b,"ob"'))])
    first, second = csv.DictReader(io.StringIO(text))
    assert (first["name"], first["opponent"], first["income"]) == ("'=1+1", 'b,"ob"', "1")
    assert (second["units_lost"], first["ms_max"]) == ("1 Worker", "31.0")
    assert first["plans"] == "30 raid: the worker is alone"
