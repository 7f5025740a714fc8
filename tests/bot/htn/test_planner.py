"""The planner, on a domain that has nothing to do with microRTS: the state is a purse."""

import pytest

from bot.htn.planner import Domain, Method, Primitive, find_plan


def costing(name, price):
    return Primitive(
        name=name, needs={"money": lambda purse: purse >= price}, effect=lambda purse: purse - price
    )


def way(name, *subtasks, applies=lambda purse: True):
    return Method(name=name, applies=applies, subtasks=subtasks)


OUTING = Domain(
    primitives={
        name: costing(name, price) for name, price in [("taxi", 8), ("bus", 2), ("eat", 5)]
    },
    compounds={
        "outing": (way("dinner", "travel", "eat"),),
        "travel": (way("in style", "taxi"), way("cheaply", "bus")),
    },
)


def steps(domain, purse, task="outing"):
    plan = find_plan(domain, purse, task)
    return plan and [step.name for step in plan.steps]


def test_the_first_method_that_works_is_taken():
    assert steps(OUTING, 13) == ["taxi", "eat"]


def test_a_later_failure_undoes_an_earlier_choice():
    assert steps(OUTING, 10, "travel") == ["taxi"]
    assert steps(OUTING, 10) == ["bus", "eat"]
    assert find_plan(OUTING, 10, "outing").methods == ("dinner", "cheaply")


def test_there_may_be_no_plan():
    assert steps(OUTING, 6) is None


def test_a_new_method_has_its_place_and_its_condition():
    walk = way("on foot", "walk", applies=lambda purse: purse < 20)
    domain = OUTING.with_task(costing("walk", 0)).with_method("travel", walk, before="in style")
    assert steps(domain, 13) == ["walk", "eat"]
    assert steps(domain, 20) == steps(OUTING, 13) == ["taxi", "eat"]


def test_recursion_ends_even_without_progress():
    feast = OUTING.with_method("feast", way("more", "eat", "feast"))
    assert steps(feast.with_method("feast", way("enough")), 17, "feast") == ["eat"] * 3
    assert steps(OUTING.with_method("loop", way("again", "loop")), 0, "loop") is None


def test_a_misspelt_name_is_refused():
    with pytest.raises(ValueError, match="'fly' has no task 'plane'"):
        OUTING.with_method("travel", way("fly", "plane"))
    with pytest.raises(ValueError, match="no method 'dearly'"):
        OUTING.with_method("travel", way("fly"), before="dearly")
