"""The plans that `htn` gives to simulation, and how it follows them."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

from bot.agents import load_agent
from bot.htn.domain import DOMAIN, PLAY
from bot.htn.guided import GuidedHtnAgent
from bot.htn.options import OPTIONS
from bot.htn.planner import Method, all_plans
from bot.htn.proposals import Proposals
from bot.strategy.phases import MAX_PHASES
from bot.strategy.plans import NEVER, Phase, packed
from engine.budget import Deadline
from tests.bot.htn.boards import mid_board, situation

HTN = load_agent("htn").values
WALL = [(8, y) for y in range(16)]
NO_SEARCH = load_agent("htn", ["strategy.enabled=false"]).values


def first_tasks(state, domain=OPTIONS):
    return {plan.steps[0].name for plan in all_plans(domain, situation(state), PLAY)}


@pytest.mark.parametrize(
    ("task", "changes"),
    [
        ("Expand", {"piles": [(0, 0), (11, 0)]}),
        ("DigThrough", {"piles": WALL}),
        ("RaidWorkers", {"l": [(4, 4)]}),
        ("PreventAttack", {"L": [(4, 4)]}),
    ],
)
def test_a_task_is_offered_only_where_it_fits(task, changes):
    assert task in first_tasks(mid_board(**changes)) - first_tasks(mid_board())


def test_the_enemys_piles_are_no_place_to_expand():
    assert "Expand" not in first_tasks(mid_board(piles=[(0, 0), (15, 15)]))


def test_a_method_that_is_no_option_shuts_out_the_later_ones():
    rule = Method(name="rule", applies=lambda now: now.stock > 5, subtasks=("AttackOpponent",))
    domain = OPTIONS.with_method(PLAY, rule, before="play on")
    assert first_tasks(mid_board(stock=6), domain) == {"AttackOpponent"}
    assert len(first_tasks(mid_board(), domain)) > 2
    assert len(list(all_plans(DOMAIN, situation(mid_board()), PLAY))) == 1


@pytest.mark.parametrize("seed", range(3))
def test_proposals_keep_to_their_tasks_and_all_but_the_last_phase_end(seed):
    now = situation(mid_board(l=[(4, 4)], piles=[(0, 0), (11, 0)]))
    proposals, rng = Proposals(OPTIONS, HTN.conduct, HTN.plans(), now), random.Random(seed)
    plan, lengths = proposals.entrants()[0], set()
    for _ in range(300):
        plan = proposals.propose(plan, rng)
        lengths.add(len(plan))
        assert plan[-1].task == "Finish"
        assert all(phase.until < NEVER for phase in plan[:-1])
        assert all(one.until < other.until for one, other in pairwise(plan))
        for phase in plan:
            own = {name for name, _ in set(phase.fixed) ^ set(plan[-1].fixed)}
            assert own <= set(OPTIONS.primitives[phase.task].parameters)
    assert {1, 2, 3} <= lengths <= set(range(1, MAX_PHASES + 1))


def test_a_plan_with_other_tasks_keeps_what_was_found_in_every_phase():
    now = situation(mid_board(l=[(4, 4)]))
    proposals, rng = Proposals(OPTIONS, HTN.conduct, HTN.plans(), now), random.Random(0)
    leader = (Phase((("all_in", 0),), task="Finish"),)
    longer = [plan for _ in range(100) if len(plan := proposals.propose(leader, rng)) > 1]
    assert len(longer) > 10
    assert all(("all_in", 0) in phase.fixed for plan in longer for phase in plan)


def test_a_task_without_goals_ends_where_its_effect_leads():
    now = situation(mid_board())
    collect, *_ = Proposals(DOMAIN, HTN.conduct, HTN.plans(), now).entrants()[0]
    assert (collect.task, collect.goal) == ("CollectResources", (("workers", now.targets.workers),))


def told(agent, state):
    agent.act(state, 0, Deadline(iterations=1))
    return agent.thoughts()


def ruled_by(*tasks):
    rule = Method(name="rule", applies=lambda now: now.frame == 0, subtasks=tasks)
    return GuidedHtnAgent(NO_SEARCH, 0, OPTIONS.with_method(PLAY, rule, before="play on"))


def test_a_task_that_reaches_its_goal_gives_way_to_the_next():
    agent = ruled_by("CollectResources", "Finish")
    first = told(agent, mid_board())
    assert first.reason == "the game begins; new plan (rule): CollectResources, Finish"
    assert [node.text.split()[0] for node in first.tree if node.is_in_force] == [first.plan]
    unchanged = told(agent, replace(mid_board(), time=1))
    assert (unchanged.reason, unchanged.tree) == (None, ())
    later = told(agent, replace(mid_board(w=[(1, 1), (1, 2)]), time=50))
    assert (later.plan, later.reason) == ("Finish", "CollectResources is done")


def test_a_failed_need_brings_a_new_plan():
    agent = ruled_by("CollectResources", "Finish")
    told(agent, mid_board())
    alarm = told(agent, replace(mid_board(L=[(4, 4)]), time=1))
    assert alarm.reason == "CollectResources needs no threat to a base; new plan (play on): Finish"


def test_a_task_whose_success_ends_its_need_is_done_and_the_plan_goes_on():
    agent, piles = ruled_by("Expand", "BuildAndDefend", "Finish"), [(0, 0), (0, 12)]
    assert told(agent, mid_board(piles=piles)).plan == "Expand"
    later = told(agent, replace(mid_board(piles=piles, b=[(2, 2), (1, 11)]), time=1))
    assert (later.plan, later.reason) == ("BuildAndDefend", "Expand is done")


def test_a_new_plan_keeps_the_parameters_of_the_failed_ones_end():
    proposals = Proposals(OPTIONS, HTN.conduct, HTN.plans(), situation(mid_board()))
    failed = (Phase(task="Expand"), Phase((("militia", 40),), task="Finish"))
    assert [(each.task, each.fixed) for each in proposals.successor(failed)] == [
        ("Finish", failed[1].fixed)
    ]


def test_a_fall_in_value_brings_a_new_plan(monkeypatch):
    agent, searcher = ruled_by("BuildAndDefend", "Finish"), "bot.strategy.searcher.StrategySearcher"
    reasons, entered = [], []
    monkeypatch.setattr("bot.strategy.race.Race.enter", lambda _, plan: entered.append(plan))
    for frame, value in enumerate((0.8, 0.8, 0.6, 0.5)):
        monkeypatch.setattr(f"{searcher}.steady_value", value)
        reasons.append(told(agent, replace(mid_board(), time=frame)).reason)
    assert reasons[1:] == [None, None, "the plan's value has fallen; new plan (play on): Finish"]
    assert [plan[0].task for plan in entered] == ["BuildAndDefend"]


def test_an_unknown_goal_is_named_with_its_task():
    plan = (Phase(goal=(("soldiers", 3),), task="Muster"), Phase())
    with pytest.raises(ValueError, match="Muster has the goal 'soldiers'; known are workers, army"):
        packed(plan, 0.0)
