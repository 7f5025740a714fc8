import re
from dataclasses import replace
from pathlib import Path

import pytest
from structlog.testing import CapturingLogger

from bot.agents import load_agent
from bot.htn.guided import GuidedHtnAgent
from engine.budget import Deadline
from engine.errors import InputError
from engine.game import Game
from engine.maps import from_drawing, own_map
from engine.orders import Action
from engine.table import builtin_table
from tests.bot.htn.boards import mid_board

BRIEF = Deadline(iterations=200)
MANUAL = Path(__file__).parents[3] / "docs" / "htn.md"


def thoughts_on(agent, state):
    agent.act(state, 0, BRIEF)
    return agent.thoughts()


def test_a_switch_is_told_once_with_its_reason(monkeypatch):
    log = CapturingLogger()
    monkeypatch.setattr("bot.htn.objective.log", log)
    agent = load_agent("htn-paper").build(0)
    assert thoughts_on(agent, mid_board()).plan == "CollectResources"
    alarm = thoughts_on(agent, mid_board(L=[(4, 4)]))
    later = thoughts_on(agent, mid_board(L=[(4, 4)]))
    assert (alarm.plan, later.plan, later.reason) == ("PreventAttack", "PreventAttack", None)
    assert "needs no threat" in alarm.reason
    assert [call.kwargs["reason"] for call in log.calls[1:]] == [alarm.reason]


def test_a_frozen_task_ignores_a_threat():
    agent = load_agent("htn-paper", ["freeze=build"]).build(0)
    plans = [thoughts_on(agent, state).plan for state in (mid_board(), mid_board(L=[(4, 4)]))]
    assert plans == ["BuildAndDefend"] * 2


@pytest.mark.parametrize(
    ("methods", "task"), [("options", "Finish"), ("paper", "CollectResources")]
)
def test_the_papers_methods_can_rule_the_guided_agent(methods, task):
    settings = load_agent("htn", [f"methods={methods}", "strategy.enabled=false"]).values
    for agent in (settings.build(0), GuidedHtnAgent(settings, 0)):
        assert thoughts_on(agent, mid_board()).plan == task


@pytest.mark.parametrize(
    ("bound", "barracks"), [("{}", 2), ("{barracks=0}", 1), ("{barracks=1}", 1)]
)
def test_a_large_stock_buys_no_barracks_past_a_tasks_bound(bound, barracks):
    overrides = ["strategy.enabled=false", "portfolio=[{}]", f"conduct.finish.at_most={bound}"]
    agent = load_agent("htn", overrides).build(0)
    rows = ["$ w b . k" + " ." * 30 + " B", *[". " * 36] * 3]
    game = Game(from_drawing("\n".join(rows), stocks=(24, 0)))
    while game.time < 260:
        game.step(agent.act(game.state(), 0, Deadline(iterations=1)), [])
    assert [unit.type for unit in game.state().units_of(0)].count("Barracks") == barracks


def test_a_crowd_is_read_only_every_few_frames():
    crowd = {"w": [(x, y) for x in range(6, 16) for y in range(4)]}
    agent = load_agent("htn", ["methods=paper", "strategy.enabled=false"]).build(0)
    calm = thoughts_on(agent, mid_board(**crowd)).plan
    alarms = (replace(mid_board(**crowd, L=[(4, 4)]), time=frame) for frame in (1, 2))
    assert [thoughts_on(agent, state).plan for state in alarms] == [calm, "PreventAttack"]
    assert calm != "PreventAttack"


def test_each_task_chooses_its_unrestricted_units():
    threatened = mid_board(w=[(1, 1), (3, 3), (4, 2)], L=[(4, 4)])
    for count in (0, 2):
        agent = load_agent(
            "htn", ["freeze=prevent", f"conduct.prevent.unrestricted={count}"]
        ).build(0)
        thoughts = thoughts_on(agent, threatened)
        assert (thoughts.plan, len(thoughts.unrestricted)) == ("PreventAttack", count)


@pytest.mark.parametrize(("task", "sets_out"), [("build", False), ("attack", True)])
def test_each_task_bounds_the_strategy(task, sets_out):
    agent = load_agent("htn", [f"freeze={task}", "strategy.enabled=false"]).build(0)
    game = Game(mid_board(l=[(4, 4)], H=[(15, 13), (13, 15)]))
    while game.time < 100:
        game.step(agent.act(game.state(), 0, BRIEF), [])
    (soldier,) = (unit for unit in game.state().units if unit.type == "Light")
    assert (soldier.x + soldier.y > 16) is sets_out


@pytest.mark.parametrize(("term", "builds"), [(0, False), (3, True)], ids=["stock", "barracks"])
def test_the_search_follows_the_weights(term, builds):
    weights = [int(place == term) for place in range(7)]
    agent = load_agent("htn-initial", [f"mid.collect.weights={weights}"]).build(0)
    orders = agent.act(mid_board(), 0, Deadline(iterations=3000))
    assert (
        any(each.action == Action.PRODUCE and each.product == "Barracks" for each in orders)
        is builds
    )


def test_htn_beats_random_on_a_large_map_with_legal_orders():
    game = Game(own_map("river24x24", builtin_table()))
    agent, opponent = load_agent("htn").build(1), load_agent("random").build(2)
    while not game.is_over and game.time < 3000:
        state = game.state()
        orders, rejected = game.vet(0, agent.act(state, 0, Deadline(iterations=20)))
        assert not rejected
        game.step(orders, opponent.act(state, 1, BRIEF))
    assert game.winner == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mid.collect.weights = [0.5, 0.5]", r"mid\.collect\.weights .* takes 7 weights, not 2"),
        (f"big.attack.weights = {[0.5] * 13 + [1.5]}", r"big\.attack\.weights\.13 = 1\.5"),
        (f"small.build.weights = {[-0.1] * 15}", r"small\.build\.weights\.0 = -0\.1"),
        ('freeze = "dance"', "freeze = 'dance'"),
    ],
)
def test_a_bad_weights_file_is_refused_by_name(tmp_path, line, message):
    path = tmp_path / "mine.toml"
    path.write_text(f'extends = "htn-paper"\n{line}\n')
    with pytest.raises(InputError, match=rf"mine\.toml: {message}"):
        load_agent(str(path))


def test_the_manuals_own_task_is_planned(tmp_path):
    path = tmp_path / "careful.py"
    path.write_text(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1])
    agent = load_agent(f"py:{path}:Careful").build(0)
    assert thoughts_on(agent, mid_board(W=[(14, y) for y in range(10, 14)])).plan == "GrowWorkforce"
