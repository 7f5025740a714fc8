"""Naive sampling in fights: a bandit for each unit's decision, of either player, in a hash table.

A bandit is found by the frame and by the unit's surroundings, not by the path to them. So playouts
that differ elsewhere share it, as in a transposition table, and it is still there when its frame
really comes. The fight network's values are the priors of its arms.
"""

import math

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.packing import action_of, target_of
from engine.kernels.rng import Rng, uniform
from engine.kernels.world import ATTACK, MOVE, NONE, WAIT, UnitRecord
from engine.limits import MAX_UNITS

OFF, SAMPLING, DECIDING = range(3)
"""The script plays alone; it explores and leaves a path; it takes the best that is known."""

ARM_COUNT = 8
_ATTACK_ARM, HOLD_ARM, GLANCE_ARM, _WORK_ARM = range(4, ARM_COUNT)
"""After the four moves."""
GLANCE_FRAMES = 2

_TABLE_SIZE = 2**16
_MAX_PULLS = 256
_NEW_BANDITS_PER_PLAYOUT = 4
_VISITS_TO_STAY = 3
_LOW_BITS = 2**31 - 1


class FightBandit(Record):
    key: int
    frame: int
    visits: float
    total: float
    known_arms: int
    """A bit for each arm that has a prior."""
    priors: Array[float] = array(float, ARM_COUNT)
    arm_visits: Array[float] = array(float, ARM_COUNT)
    arm_totals: Array[float] = array(float, ARM_COUNT)
    """Of the changes in its player's lead, in resources."""


class Pull(Record):
    """One decision of a playout."""

    bandit: int
    arm: int
    slot: int
    player: int
    frame: int
    orders: Array[int] = array(int, ARM_COUNT)
    """What each arm stood for, or `NONE`."""


class BanditTable(Record):
    exploration: float
    prior_visits: float
    confidence: float
    margin: float

    mode: int
    player: int
    now: int
    last_frame: int
    """Later decisions are the script's."""
    new_bandits: int
    pull_count: int
    pulls: Array[Pull] = array(Pull, _MAX_PULLS)
    is_restricted: Array[bool] = array(bool, MAX_UNITS)
    bandits: Array[FightBandit] = array(FightBandit, _TABLE_SIZE)


@inline
def scramble(number: int) -> int:
    """A hash of up to 62 bits, which never overflows."""
    number = (number & _LOW_BITS) * 1_664_525_123 + (number >> 31)
    number = ((number ^ number >> 17) & _LOW_BITS) * 1_597_334_677 + (number >> 31)
    return (number ^ number >> 21) >> 6


@inline
def is_unrestricted(table: BanditTable, unit: UnitRecord, frame: int) -> bool:
    has_room = table.mode != OFF and table.pull_count < _MAX_PULLS
    return has_room and frame <= table.last_frame and not table.is_restricted[unit.slot]


@inline
def find_bandit(table: BanditTable, key: int, frame: int) -> int:
    """Its index, or `NONE`. Like a tree, the table grows by only a few with each playout."""
    index = scramble(key) & (_TABLE_SIZE - 1)
    bandit = table.bandits[index]
    if bandit.key == key and bandit.frame == frame:
        return index
    is_taken = bandit.frame >= table.now and bandit.visits >= _VISITS_TO_STAY
    if table.mode != SAMPLING or is_taken or table.new_bandits == _NEW_BANDITS_PER_PLAYOUT:
        return NONE
    table.new_bandits += 1
    bandit.key, bandit.frame, bandit.known_arms = key, frame, 0
    bandit.visits = bandit.total = 0.0
    for arm in range(ARM_COUNT):
        bandit.arm_visits[arm] = bandit.arm_totals[arm] = 0.0
    return index


@inline
def arm_of(unit: UnitRecord, order: int) -> int:
    action, target = action_of(order), target_of(order)
    if action == MOVE:
        return int(target >= unit.cell - 1) + int(target > unit.cell) + int(target > unit.cell + 1)
    if action == WAIT:
        return GLANCE_ARM if target <= GLANCE_FRAMES else HOLD_ARM
    return _ATTACK_ARM if action == ATTACK else _WORK_ARM


@kernel
def choose_arm(table: BanditTable, pull: Pull, intended: int, bonus: float, rng: Rng) -> int:
    """By a randomised upper confidence bound while sampling, and by a lower one to decide.

    The intended arm keeps its bonus however often it is tried, since it stands for what lies
    beyond the playouts.
    """
    bandit, top_prior = table.bandits[pull.bandit], -math.inf
    for arm in range(ARM_COUNT):
        if pull.orders[arm] != NONE:
            top_prior = max(top_prior, bandit.priors[arm])
    mean = bandit.total / max(bandit.visits, 1.0)
    reach = table.exploration * math.sqrt(math.log(bandit.visits + 1))
    best, highest = intended, -math.inf
    for arm in range(ARM_COUNT):
        if pull.orders[arm] == NONE:
            continue
        weight = bandit.arm_visits[arm] + table.prior_visits
        gain = bandit.arm_totals[arm] - bandit.arm_visits[arm] * mean
        value = (gain + table.prior_visits * (bandit.priors[arm] - top_prior)) / weight
        errors = reach * (0.5 + uniform(rng)) if table.mode == SAMPLING else -table.confidence
        value += errors / math.sqrt(weight) + (bonus + table.margin) * (arm == intended)
        if value > highest:
            best, highest = arm, value
    return best


@inline
def update_bandit(table: BanditTable, pull: Pull, gain: float) -> None:
    bandit = table.bandits[pull.bandit]
    bandit.visits += 1
    bandit.total += gain
    bandit.arm_visits[pull.arm] += 1
    bandit.arm_totals[pull.arm] += gain
