from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.strategy.beliefs import Beliefs
from engine.budget import Deadline
from engine.fog import view
from engine.game import Game
from engine.maps import from_drawing, own_map
from engine.table import builtin_table

START = own_map("plains16x16", builtin_table())


def places(state):
    return {unit[1:5] for unit in state.units}


@pytest.mark.parametrize("had_pregame", [True, False])
def test_the_unseen_half_of_the_map_is_filled_in(had_pregame):
    seen = view(START, 1)
    beliefs = Beliefs(START if had_pregame else seen, is_complete=had_pregame)
    assert places(beliefs.complete(seen, 1)) == places(START) != places(seen)


def test_without_fog_the_dead_stay_dead():
    beliefs = Beliefs(START, is_complete=True)
    later = replace(START, units=START.units[:-1])
    assert beliefs.complete(later, 0) == later


def test_an_enemy_is_sought_elsewhere_once_its_place_is_seen_empty():
    beliefs = Beliefs(from_drawing("w . . . . W . . . . . ."), is_complete=True)
    (suspect,) = beliefs.complete(from_drawing(". . . w . . . . . . . ."), 0).units_of(1)
    assert suspect.x == 7


def test_an_enemy_is_not_sought_where_no_unit_can_go():
    state = from_drawing(". . # . . w . . . . . . . . . .")
    (suspect,) = Beliefs(state, is_complete=True).complete(state, 0).units_of(1)
    assert suspect.x == 9


def test_an_enemy_behind_walls_does_not_end_the_search_for_others():
    start = from_drawing("B . # . . . w . . . . . . . .")
    believed = Beliefs(start, is_complete=True).complete(view(start, 0), 0)
    assert len(believed.units_of(1)) == 2


def test_enemies_out_of_sight_teach_the_model_nothing():
    agent = load_agent("a3n", ["strategy.enabled=false"]).build(0)
    agent.prepare(START, Deadline(iterations=1))
    for frame in range(20):
        agent.act(replace(view(START, 0), time=frame), 0, Deadline(iterations=1))
    assert len(set(agent._layers._model.belief())) == 1


def test_a3n_wins_under_fog_with_legal_orders():
    game = Game(own_map("meadow12x12", builtin_table()))
    judge = game.clone()
    agents = [load_agent("a3n").build(0), load_agent("light-rush").build(0)]
    while game.time < 3000 and not game.is_over:
        state = game.state()
        replies = [
            each.act(view(state, seat), seat, Deadline(iterations=15))
            for seat, each in enumerate(agents)
        ]
        judge.load(view(state, 0))
        assert judge.vet(0, replies[0])[1] == []
        game.step(*replies)
    assert game.winner == 0
