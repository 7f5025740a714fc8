import itertools
import math
import sys

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.agent import Alternative, Option, Thoughts
from engine.orders import Order
from protocol.answers import MAX_ALTERNATIVES, MAX_EXPECTED, MAX_OPTIONS, checked_thoughts
from tests.protocol.peers import Acting


def checked(thoughts):
    agent = Acting()
    agent.thoughts = thoughts if callable(thoughts) else lambda: thoughts
    return checked_thoughts(agent)


def test_numpys_numbers_become_plain_ones():
    def thoughts(whole, real, sequence):
        orders = (Order.wait(whole(1), whole(2)),)
        alternative = Alternative(orders=orders, visits=whole(3), value=real(0.25))
        return Thoughts(
            iterations=whole(3),
            value=real(0.5),
            unrestricted=sequence([1, 2]),
            alternatives=(alternative,),
            options=(Option(orders[0], whole(3), real(1.5), real(0.25)), Option(orders[0], 0)),
            expected=((whole(7), orders[0]),),
        )

    plain = thoughts(int, float, tuple)
    assert repr(checked(thoughts(np.int64, np.float32, np.array))) == repr((plain, None))


@pytest.mark.parametrize(
    ("thoughts", "cause"),
    [({"plan": "wait"}, "{'plan': 'wait'}"), (lambda: 1 / 0, "ZeroDiv"), (sys.exit, "sys.exit")],
)
def test_what_is_no_thoughts_is_named(thoughts, cause):
    kept, fault = checked(thoughts)
    assert kept is None
    assert cause in fault


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("iterations", each) for each in ("3", -1, 10**30, math.nan)),
        *(("value", each) for each in (math.nan, math.inf, [1], 10**400)),
        *(("unrestricted", each) for each in (5, ["a"])),
        ("alternatives", [{}]),
        ("alternatives", [Alternative(orders=(Order.wait(2**70),), visits=1, value=0)]),
        *(("options", [each]) for each in ({}, Option(1, 1), Option(Order.wait(1), 1, math.nan))),
        *(("expected", [each]) for each in (Order.wait(1), (1, None), (1, Order.wait(2**70)))),
    ],
)
def test_a_bad_field_is_named_and_the_others_are_kept(field, value):
    kept, fault = checked(Thoughts(plan="rush", **{field: value}))
    assert kept == Thoughts(plan="rush")
    assert fault.startswith(field)


def test_endless_thoughts_are_cut_short():
    alternatives = itertools.repeat(Alternative(orders=(), visits=1, value=0))
    kept, _ = checked(Thoughts(plan="\udc80" * 10**6, alternatives=alternatives))
    assert len(kept.alternatives) == MAX_ALTERNATIVES
    assert len(kept.plan.encode()) < 10**4
    options, line = map(itertools.repeat, (Option(Order.wait(1), 1), (0, Order.wait(1))))
    kept, _ = checked(Thoughts(options=options, expected=line))
    assert (len(kept.options), len(kept.expected)) == (MAX_OPTIONS, MAX_EXPECTED)


ANYTHING = st.recursive(st.none() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.builds(Thoughts, **dict.fromkeys(Thoughts.__annotations__, ANYTHING)))
def test_what_is_kept_is_sound_and_fits_json(thoughts):
    kept, _ = checked(thoughts)
    assert checked(kept) == (kept, None)
    assert orjson.loads(orjson.dumps(kept))["value"] == kept.value
