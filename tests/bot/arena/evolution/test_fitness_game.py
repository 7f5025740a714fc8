from dataclasses import replace

import pytest

from bot.agents import load_agent
from bot.arena import match
from bot.arena.evolution.evaluator import Scenario, job_of
from bot.arena.evolution.fitness_game import FitnessGame, play_fitness_game
from bot.arena.job import Terms
from bot.arena.maps import Map, resolve_map
from bot.arena.players import resolve_player
from bot.replay.format import Engine
from engine.budget import Budget
from engine.errors import SetupError, UserError
from engine.table import builtin_table
from tests.bot.htn.boards import mid_board

LIMIT = 200
TERMS = Terms(budget=Budget(iterations=20), frames=LIMIT, pregame_ms=0)


def fitness_game(state, task, opponent="worker-rush", changes=()):
    scenario = Scenario(Map(name="m", state=state, frame_limit=1), resolve_player(opponent), 0, 0)
    return FitnessGame(
        job=job_of(load_agent("htn-initial", changes), scenario, TERMS), seat=0, task=task
    )


@pytest.mark.parametrize("table", [2, 3])
def test_trusted_seats_play_the_game_of_a_match(table):
    scenario = Scenario(
        resolve_map("duel8x8", builtin_table(table)), resolve_player("random"), 1, 3
    )
    job = job_of(load_agent("htn-initial"), scenario, replace(TERMS, frames=300))
    assert play_fitness_game(FitnessGame(job=job, seat=1)).digest == match.play(job).digest


def test_a_success_costs_its_frames_on_trusted_and_checked_seats():
    changes = ["mid.collect.weights=[0, 1, 1, 1, 1, 0, 1]"]
    quick = fitness_game(mid_board(stock=3, k=[(5, 5)]), "CollectResources", changes=changes)
    strict = replace(quick, job=replace(quick.job, terms=replace(TERMS, strict_time=True)))
    assert 50 <= play_fitness_game(quick).cost == play_fitness_game(strict).cost < LIMIT


def test_a_slow_failure_costs_less_than_a_quick_one():
    slow, quick = (
        play_fitness_game(fitness_game(mid_board(stock=0, w=[], H=[place]), "PreventAttack")).cost
        for place in [(2, 8), (2, 3)]
    )
    assert LIMIT < slow < quick < 2 * LIMIT


def test_a_task_that_never_starts_costs_the_most():
    cost = play_fitness_game(fitness_game(mid_board(), "PreventAttack", "light-rush"))
    assert (cost.cost, cost.retries) == (2 * LIMIT, None)


FAULTY = """
from engine.agent import Agent
from engine.orders import Order

class Faulty(Agent):
    def __init__(self, moves):
        self.moves = moves

    def act(self, state, player, deadline):
        if state.time == 3:
            raise RuntimeError("oops")
        idle = state.idle_units(player) if self.moves else []
        return [Order.produce(unit.id, 0, "Worker") for unit in idle]
"""


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    return f"py:{tmp_path / 'faulty.py'}:Faulty"


def duel(task, opponent):
    return fitness_game(resolve_map("duel8x8", builtin_table()).state, task, opponent)


@pytest.mark.parametrize("task", [None, "AttackOpponent"])
def test_an_opponent_that_never_played_is_not_beaten(task, faulty):
    for opponent in ("cmd:false {port}", f"{faulty}@moves=false"):
        with pytest.raises(SetupError, match=r"the opponent .* never played \(crash at frame"):
            play_fitness_game(duel(task, opponent))


def test_an_opponent_that_never_played_is_not_beaten_on_the_java_engine(java_game, faulty):
    for opponent in ("cmd:false {port}", f"{faulty}@moves=false"):
        ours = duel(None, opponent)
        job = replace(ours.job, terms=replace(TERMS, engine=Engine.JAVA))
        with pytest.raises(SetupError, match="never played"):
            play_fitness_game(replace(ours, job=job))


@pytest.mark.parametrize(("task", "cost"), [(None, 0), ("AttackOpponent", 3)])
def test_an_opponent_that_fails_in_play_forfeits(task, cost, faulty):
    assert play_fitness_game(duel(task, f"{faulty}@moves=true")).cost == cost


@pytest.mark.parametrize("task", [None, "AttackOpponent"])
def test_a_candidate_that_fails_stops_the_run(task, faulty, monkeypatch):
    monkeypatch.setattr("bot.htn.agent.HtnAgent.act", lambda *_: 1 / 0)
    monkeypatch.setattr("bot.htn.guided.GuidedHtnAgent.act", lambda *_: 1 / 0)
    with pytest.raises(UserError, match=r"the agent htn-initial failed.*ZeroDivisionError"):
        play_fitness_game(duel(task, f"{faulty}@moves=true"))
