"""Naive sampling in fights: a bandit for each unit's decision, of either player, in a hash table.

A bandit is found by the frame and by the unit's close surroundings, not by the path to them. So
playouts that differ elsewhere share it, as in a transposition table, and it is still there when its
frame really comes. It learns by how much each arm does better than the policy expects.
"""

import math

import numpy as np

from bot.strategy.script.policy import ARM_COUNT, Activations, Observation
from bot.strategy.script.trajectory import Step, advantage
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.rng import Rng, below
from engine.kernels.world import NONE, UnitRecord
from engine.limits import MAX_UNITS

OFF, SAMPLING, DECIDING = range(3)
"""The policy plays alone; bandits explore; they take the best that is known."""

GROWTH = 8
"""Like a tree, the table grows by only this many bandits with each playout."""

_TABLE_SIZE = 2**16
_VISITS_TO_STAY = 3
_RESOURCES_PER_LOGIT = 0.08
_LONGEST_LAG = 9.0
"""In logits. The policy hardly ever tries an arm this far behind, so it knows no more of it."""
_LOW_BITS = 2**31 - 1
_QUANTILES = 1024
# Rounded, since the last bits of a logarithm differ between machines.
_GUMBEL = -np.log(-np.log((np.arange(_QUANTILES) + 0.5) / _QUANTILES)).round(4).astype(np.float32)


class FightBandit(Record):
    key: int
    frame: int
    visits: float
    surprise: float
    arm_visits: Array[float] = array(np.float32, ARM_COUNT)
    arm_surprises: Array[float] = array(np.float32, ARM_COUNT)
    """Sums of each advantage less its prior, in resources."""
    arm_outcomes: Array[float] = array(np.float32, ARM_COUNT)


class BanditTable(Record):
    exploration: float
    prior_visits: float
    confidence: float
    margin: float

    mode: int
    player: int
    now: int
    last_frame: int
    """Later decisions are the policy's."""
    new_bandits: int
    is_restricted: Array[int] = array(np.uint8, MAX_UNITS)
    bandits: Array[FightBandit] = array(FightBandit, _TABLE_SIZE)


@inline
def gumbel(rng: Rng) -> float:
    """With this added to each logit, the largest is a draw from the softmax."""
    return float(_GUMBEL[below(rng, _QUANTILES)])


@inline
def scramble(number: int) -> int:
    """A hash of up to 62 bits, which never overflows."""
    number = (number & _LOW_BITS) * 1_664_525_123 + (number >> 31)
    number = ((number ^ number >> 17) & _LOW_BITS) * 1_597_334_677 + (number >> 31)
    return (number ^ number >> 21) >> 6


@inline
def is_unrestricted(table: BanditTable, unit: UnitRecord, frame: int) -> bool:
    return table.mode != OFF and frame <= table.last_frame and not table.is_restricted[unit.slot]


@inline
def find_bandit(table: BanditTable, key: int, frame: int) -> int:
    """Its index, or `NONE`."""
    index = scramble(key) & (_TABLE_SIZE - 1)
    bandit = table.bandits[index]
    if bandit.key == key and bandit.frame == frame:
        return index
    is_taken = bandit.frame >= table.now and bandit.visits >= _VISITS_TO_STAY
    if table.mode != SAMPLING or is_taken or table.new_bandits >= GROWTH:
        return NONE
    table.new_bandits += 1
    bandit.key, bandit.frame, bandit.visits, bandit.surprise = key, frame, 0.0, 0.0
    for arm in range(ARM_COUNT):
        bandit.arm_visits[arm] = bandit.arm_surprises[arm] = bandit.arm_outcomes[arm] = 0.0
    return index


@kernel
def pull_arm(table: BanditTable, step: Step, activations: Activations, rng: Rng) -> None:
    """By Thompson sampling with heavy tails while sampling, and by a lower bound to decide."""
    bandit, top_logit = table.bandits[step.bandit], _top_logit(step.seen, activations)
    mean = bandit.surprise / max(bandit.visits, 1.0)
    reach = table.exploration * math.sqrt(math.sqrt(bandit.visits + 1))
    highest = -math.inf
    for arm in range(ARM_COUNT):
        if step.seen.orders[arm] == NONE:
            continue
        step.logits[arm] = activations.outputs.lanes[arm]
        lag = min(top_logit - float(step.logits[arm]), _LONGEST_LAG)
        prior, visits = -_RESOURCES_PER_LOGIT * lag, float(bandit.arm_visits[arm])
        weight = visits + table.prior_visits
        value = prior + (float(bandit.arm_surprises[arm]) - visits * mean) / weight
        errors = reach * gumbel(rng) if table.mode == SAMPLING else -table.confidence
        value += errors / math.sqrt(weight) + table.margin * (lag == 0)
        if value > highest:
            step.arm, step.prior, highest = arm, prior, value


@inline
def update_bandit(table: BanditTable, step: Step) -> None:
    bandit, surprise = table.bandits[step.bandit], advantage(step) - step.prior
    bandit.visits += 1
    bandit.surprise += surprise
    bandit.arm_visits[step.arm] += 1
    bandit.arm_surprises[step.arm] = float(bandit.arm_surprises[step.arm]) + surprise
    bandit.arm_outcomes[step.arm] = float(bandit.arm_outcomes[step.arm]) + step.outcome


@inline
def absorb(bandit: FightBandit, other: FightBandit) -> None:
    """If both are for one decision. The other is emptied, so that nothing counts twice."""
    if bandit.key != other.key or bandit.frame != other.frame:
        return
    other.frame = NONE
    bandit.visits += other.visits
    bandit.surprise += other.surprise
    for arm in range(ARM_COUNT):
        bandit.arm_visits[arm] += other.arm_visits[arm]
        bandit.arm_surprises[arm] += other.arm_surprises[arm]
        bandit.arm_outcomes[arm] += other.arm_outcomes[arm]


@inline
def _top_logit(seen: Observation, activations: Activations) -> float:
    top = -math.inf
    for arm in range(ARM_COUNT):
        if seen.orders[arm] != NONE:
            top = max(top, float(activations.outputs.lanes[arm]))
    return top
