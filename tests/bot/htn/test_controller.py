import math
from dataclasses import replace

import pytest

from bot.htn.controller import Controller
from bot.htn.domain import ATTACK, BUILD, COLLECT, DOMAIN, PLAY, PREVENT
from bot.htn.planner import find_plan
from tests.bot.htn.boards import board, mid_board, reader_for, situation

OPENING = situation(mid_board())
SMALL = {"piles": [(0, 0)], "w": [(1, 1)], "b": [(2, 2)], "B": [(6, 6)], "W": [(6, 2)]}
FENCE = [(4, y) for y in range(8)]


@pytest.mark.parametrize(
    ("state", "steps"),
    [
        (mid_board(), [COLLECT, BUILD, ATTACK]),
        (mid_board(w=[(1, 1), (1, 2)]), [BUILD, ATTACK]),
        (mid_board(L=[(2, 9)]), [PREVENT]),
        (mid_board(L=[(2, 10)]), [COLLECT, BUILD, ATTACK]),
        (mid_board(k=[(4, 4)], l=[(5, y) for y in range(4)]), [ATTACK]),
        (mid_board(piles=[]), [ATTACK]),
        (board(8, **SMALL), [ATTACK]),
        # The end game applies here too, but its attack cannot reach the enemy.
        (board(8, **SMALL, walls=FENCE), [BUILD, ATTACK]),
    ],
)
def test_the_plan_fits_the_state(state, steps):
    assert list(find_plan(DOMAIN, situation(state), PLAY).steps) == steps


def test_a_threat_interrupts_the_plan_until_it_is_gone():
    controller = Controller(DOMAIN)
    assert controller.follow(OPENING).task is COLLECT
    assert controller.follow(OPENING) is None
    alarm = controller.follow(situation(mid_board(L=[(4, 4)])))
    assert (alarm.task, alarm.follows_success) == (PREVENT, False)
    assert alarm.reason == (
        "CollectResources needs no threat to a base; new plan (defence): PreventAttack"
    )
    relief = controller.follow(OPENING)
    assert (relief.task, relief.follows_success) == (COLLECT, True)


def test_losing_the_base_is_no_successful_defence():
    controller = Controller(DOMAIN)
    controller.follow(situation(mid_board(L=[(4, 4)])))
    assert not controller.follow(situation(mid_board(L=[(4, 4)], b=[]))).follows_success


def test_tasks_follow_one_another_and_no_threat_stops_the_attack():
    controller = Controller(DOMAIN)
    controller.follow(OPENING)
    assert controller.follow(replace(OPENING, workers=2)).reason == "CollectResources is done"
    ready = replace(OPENING, workers=2, barracks=1, army=3)
    assert controller.follow(replace(ready, enemy_army=1)) is None
    assert controller.follow(ready).task is ATTACK
    assert controller.follow(replace(ready, threat_distance=1)) is None


def test_without_a_plan_it_attacks_and_says_so_once():
    hopeless = replace(OPENING, bases=0, enemy_army=5)
    controller = Controller(DOMAIN)
    switch = controller.follow(hopeless)
    assert (switch.task, switch.reason) == (ATTACK, "the game begins; no plan is possible")
    assert controller.follow(hopeless) is None
    assert controller.follow(OPENING).task is COLLECT


def test_a_wall_of_piles_parts_the_players_until_it_is_dug_through():
    closed = board(8, **SMALL | {"piles": FENCE})
    reader = reader_for(closed)
    before = reader.read(closed)[0]
    after = reader.read(board(8, **SMALL | {"piles": FENCE[1:]}))[0]
    assert (before.reaches_pile, before.reaches_enemy) == (True, False)
    assert (before.threat_distance, before.barracks_target) == (math.inf, 1)
    assert (after.reaches_enemy, after.threat_distance, after.barracks_target) == (True, 4, 0)
