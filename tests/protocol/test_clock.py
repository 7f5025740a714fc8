"""The time manager, on a simulated clock."""

import math
import random

import pytest

from engine.budget import Budget
from protocol.clock import TOLERANCE_MS, RequestSize, TimeManager, is_late

BUDGET = Budget(milliseconds=100)
SMALL = RequestSize(4000, 10)
BOTH_WAYS = pytest.mark.parametrize("size", [SMALL, None], ids=["session", "referee"])


class Simulation:
    def __init__(self, size=SMALL, budget=BUDGET):
        self.manager, self.now, self.size, self.budget = TimeManager(), 0.0, size, budget

    def allow(self):
        return self.manager.allow(self.budget, self.now, self.size)

    def thinking_ms(self):
        return (self.allow().deadline.at - self.now) * 1e3

    def frame(self, delay_ms, share=1.0):
        """The agent uses this share of its time, and is then delayed. Gives the time allowed."""
        allowed_ms, allowance = self.thinking_ms(), self.allow()
        self.now += (share * allowed_ms + delay_ms) / 1e3
        self.manager.record(allowance, self.now, self.now)
        return allowed_ms

    def after(self, *delays_ms):
        for each in delays_ms:
            self.frame(each)
        return self


def wait_for_a_core(rng):
    """Half the time none; otherwise time slices of 4 ms, for some turns of other processes."""
    return rng.choice((0, 4)) * rng.uniform(0, 1 + rng.expovariate(1 / 0.8) + rng.random())


@BOTH_WAYS
@pytest.mark.parametrize("searching", [1, 0.1], ids=["always searching", "mostly idle"])
def test_no_frame_is_late_on_a_busy_machine(size, searching):
    rng, late, late_without_margin = random.Random(1), 0, 0
    for _ in range(10):
        game = Simulation(size)
        for _ in range(1000):
            if rng.random() > searching:
                game.frame(0.1, share=0)
                continue
            seen = wait_for_a_core(rng) + wait_for_a_core(rng)
            unseen = wait_for_a_core(rng) if size else 0
            late += is_late(game.frame(seen) + seen + unseen, BUDGET)
            late_without_margin += is_late(100 + seen + unseen, BUDGET)
    assert late == 0 < late_without_margin


@BOTH_WAYS
def test_an_idle_machine_leaves_the_budget_to_the_agent_despite_hiccups(size):
    rng, game = random.Random(2), Simulation(size)
    delays = [30 if rng.random() < 0.002 else rng.uniform(0.1, 0.8) for _ in range(1000)]
    assert sum(map(game.frame, delays)) / len(delays) > 96


@BOTH_WAYS
def test_the_first_frames_take_the_machine_to_be_busy(size):
    assert Simulation(size).thinking_ms() <= 60
    assert Simulation(size).after(*[0.5] * 50).thinking_ms() > 97


@BOTH_WAYS
def test_the_margin_rises_with_one_long_delay_and_goes_when_the_load_does(size):
    game = Simulation(size).after(*[0.5] * 50)
    usual = game.thinking_ms()
    assert game.after(15).thinking_ms() < usual - 20
    assert game.after(*[8] * 200).thinking_ms() < usual - 40
    assert game.after(*[0.5] * 200).thinking_ms() == pytest.approx(usual, abs=0.01)


def test_an_agent_that_is_always_back_early_gets_its_whole_budget():
    game = Simulation(None).after(*[10] * 20)
    for _ in range(1500):
        game.frame(0, share=0.4)
    assert game.thinking_ms() == pytest.approx(100)


@pytest.mark.parametrize("delay_ms", [0, 0.3, 50])
def test_the_referee_gives_a_small_budget_whole_to_every_seat(delay_ms):
    game = Simulation(None, Budget(milliseconds=3))
    assert [game.frame(delay_ms) for _ in range(20)] == pytest.approx([3] * 20)


def test_a_large_request_or_a_crowd_brings_the_cutoff_forward_but_a_slow_agent_does_not():
    def times_ms(size, delay_ms=0.5):
        game = Simulation(size).after(*[delay_ms] * 50)
        return game.thinking_ms(), (game.allow().cutoff - game.now) * 1e3

    deadline, cutoff = times_ms(SMALL)
    others = times_ms(RequestSize(100_000, 10)), times_ms(RequestSize(4000, 2000))
    for earlier_deadline, earlier_cutoff in others:
        assert earlier_deadline < deadline - 4
        assert earlier_cutoff < cutoff - 4
    assert times_ms(SMALL, 40)[1] == pytest.approx(cutoff)


@pytest.mark.parametrize("milliseconds", [1, 5, 100, 10_000])
@pytest.mark.parametrize("delays", [[], [0] * 99, [5000]])
def test_the_agent_gets_half_at_least_and_the_cutoff_is_in_time(milliseconds, delays):
    game = Simulation(RequestSize(2**20, 4096), Budget(milliseconds=milliseconds)).after(*delays)
    assert milliseconds / 2 - 1e-6 <= game.thinking_ms() < milliseconds
    cutoff_ms = (game.allow().cutoff - game.now) * 1e3
    assert game.thinking_ms() < cutoff_ms < milliseconds + TOLERANCE_MS / 2


def test_only_a_crowd_can_leave_no_time_for_the_script():
    few, crowd, most = (
        Simulation(size).after(*[0.5] * 50).allow()
        for size in (SMALL, RequestSize(330_000, 2000), RequestSize(760_000, 4096))
    )
    assert few.script_by == math.inf
    assert crowd.script_by > crowd.cutoff
    assert most.script_by < most.cutoff


def test_iterations_alone_have_no_cutoff_and_are_never_late():
    budget = Budget(iterations=5)
    assert Simulation(budget=budget).allow().cutoff == math.inf
    assert not is_late(1e9, budget)
    assert [is_late(110, BUDGET), is_late(130, BUDGET)] == [False, True]
