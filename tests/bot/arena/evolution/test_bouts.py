from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.arena import match
from bot.arena.evolution.bouts import Bout, play_bout
from bot.arena.evolution.ring import Fixture, job_of
from bot.arena.job import Terms
from bot.arena.maps import Map, resolve_map
from bot.arena.players import resolve_player
from engine.budget import Budget
from engine.table import builtin_table
from tests.bot.htn.boards import mid_board

LIMIT = 200
TERMS = Terms(budget=Budget(iterations=20), frames=LIMIT, pregame_ms=0)


def bout(state, task, opponent="worker-rush", changes=()):
    fixture = Fixture(Map(name="m", state=state, frame_limit=1), resolve_player(opponent), 0, 0)
    return Bout(job=job_of(load_agent("htn-initial", changes), fixture, TERMS), seat=0, task=task)


@pytest.mark.parametrize("table", [2, 3])
def test_a_sprint_is_the_game_that_the_referee_plays(table):
    fixture = Fixture(resolve_map("duel8x8", builtin_table(table)), resolve_player("random"), 1, 3)
    job = job_of(load_agent("htn-initial"), fixture, replace(TERMS, frames=300))
    assert play_bout(Bout(job=job, seat=1)).digest == match.play(job).digest


def test_a_success_costs_its_frames_with_or_without_the_referee():
    changes = ["mid.collect.weights=[0, 1, 1, 1, 1, 0, 1]"]
    quick = bout(mid_board(stock=3, k=[(5, 5)]), "CollectResources", changes=changes)
    strict = replace(quick, job=replace(quick.job, terms=replace(TERMS, strict_time=True)))
    assert 50 <= play_bout(quick).cost == play_bout(strict).cost < LIMIT


def test_a_slow_failure_costs_less_than_a_quick_one():
    slow, quick = (
        play_bout(bout(mid_board(stock=0, w=[], H=[place]), "PreventAttack")).cost
        for place in [(2, 8), (2, 3)]
    )
    assert LIMIT < slow < quick < 2 * LIMIT


def test_a_task_that_never_starts_costs_the_most():
    verdict = play_bout(bout(mid_board(), "PreventAttack", "light-rush"))
    assert (verdict.cost, verdict.replays) == (2 * LIMIT, None)
