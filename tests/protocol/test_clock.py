import math

import pytest

from engine.budget import Budget
from protocol.clock import TOLERANCE_MS, Pace, is_late

BUDGET = Budget(milliseconds=100)


def thinking_ms(pace, budget=BUDGET, size=4000):
    return pace.allow(budget, 0.0, size, 10).deadline.at * 1e3


def after(*overheads_ms):
    pace = Pace()
    for each in overheads_ms:
        pace.record(each)
    return pace


def test_the_first_frames_leave_room_for_a_cold_jvm():
    assert thinking_ms(Pace()) < 60
    assert 97 < thinking_ms(after(*[0.5] * 50)) < 99


def test_the_margin_follows_the_overhead_up_at_once_and_down_slowly():
    calm = [0.5] * 50
    usual = thinking_ms(after(*calm))
    assert thinking_ms(after(*calm, 10.5)) == pytest.approx(usual - 10, abs=0.01)
    assert thinking_ms(after(*calm, 10.5, 0.5)) < usual - 8
    assert thinking_ms(after(*calm, 10.5, *calm)) == pytest.approx(usual, abs=0.01)


def test_a_large_request_leaves_the_game_more_time():
    assert thinking_ms(Pace(), size=100_000) < thinking_ms(Pace()) - 4


def test_many_units_leave_more_time_for_the_fallback():
    few, many = (after(*[0.5] * 50).allow(BUDGET, 0.0, 4000, units) for units in (10, 2000))
    assert many.cutoff < few.cutoff - 0.02
    assert many.deadline.at < few.deadline.at - 0.02


@pytest.mark.parametrize("milliseconds", [1, 5, 100, 10_000])
@pytest.mark.parametrize("pace", [Pace(), after(*[0] * 99), after(5000)])
def test_the_agent_gets_half_at_least_and_the_cutoff_is_in_time(milliseconds, pace):
    deadline, cutoff = pace.allow(Budget(milliseconds=milliseconds), 0.0, 2**20, 4096)
    assert milliseconds / 2e3 <= deadline.at < milliseconds / 1e3
    assert deadline.at < cutoff < (milliseconds + TOLERANCE_MS / 2) / 1e3


def test_iterations_alone_have_no_cutoff_and_are_never_late():
    budget = Budget(iterations=5)
    assert Pace().allow(budget, 0.0, 1, 1).cutoff == math.inf
    assert [is_late(1e9, budget), is_late(110, BUDGET), is_late(130, BUDGET)] == [
        False,
        False,
        True,
    ]
