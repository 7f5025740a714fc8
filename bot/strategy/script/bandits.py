"""Naive sampling: a bandit for each decision of a unit, of either player, in a hash table.

A bandit is found by the frame and the unit's surroundings, not by the path to them. So playouts
that differ elsewhere share it, and it is still there when its frame really comes. It learns by how
much each arm does better than its prior says.
"""

import math
from typing import Self

from pydantic import Field, model_validator

from bot.settings import KernelSettings
from bot.strategy.script.network import FightChoice
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.packing import action_of, target_of
from engine.kernels.rng import Rng, uniform
from engine.kernels.world import ATTACK, MOVE, NONE, PRODUCE, WAIT, UnitRecord
from engine.limits import MAX_UNITS

OFF, SAMPLING, DECIDING = range(3)
"""The script plays alone; the bandits explore; they take the best that is known."""

ARM_COUNT = 12
_FIRST_PRODUCING_ARM = 4
_ATTACK_ARM, _HOLD_ARM, _SHORT_WAIT_ARM, _WORK_ARM = range(8, ARM_COUNT)
"""After four that move and four that produce."""
SHORT_WAIT = 2
LONGEST_SEARCH, LONGEST_PLAYOUT = 1000, 10_000

_TABLE_SIZE = 2**16
_MAX_PULLS = 256
_MAX_PULLS_FOR_ENEMY = 192
"""The rest are kept for the player, whose turn may come second."""
_GROWTH = 4
"""Like a tree, the table gains only so many bandits for each player with each playout."""
_VISITS_TO_STAY = 3
_VISITS_TO_EXPLORE = 8
"""A younger bandit mostly follows its prior, or deep play would be little better than random."""
_FADING = 0.75
_PRIOR_SPREAD = 0.9
"""How far a prior is taken to be off. Like the next two, it is in resources."""
_LOWEST_PRIOR = -2.0
_FIRST_VARIANCE = 2.0
_FIRST_VARIANCE_VISITS = 2
_TO_UNIT_VARIANCE = math.sqrt(6)
_LOW_BITS = 2**31 - 1


class BanditSettings(KernelSettings):
    search_frames: int = Field(default=24, ge=0, le=LONGEST_SEARCH)
    """Decisions this far ahead have bandits. Later ones are the script's."""
    playout_frames: int = Field(default=70, ge=2, le=LONGEST_PLAYOUT)
    """A decision is judged by what follows in so many frames."""
    prior_worth: float = Field(default=1.8, ge=0)
    """In resources: what a difference of 1 in the fight network's values counts for."""
    enemy_prior_worth: float = Field(default=4.5, ge=0)
    """The same for the enemy's units. With more, they stray less from the script."""
    exploration: float = Field(default=1.3, ge=0)
    """The spread of Thompson sampling's draws, in standard errors."""
    first_trials: int = Field(default=4, ge=1)
    """The fewest playouts on which an order can replace the network's."""
    max_trials: int = Field(default=1000, ge=1)
    """Once an order has so many playouts, its bandit's older ones begin to fade."""
    margin: float = Field(default=0.06, ge=0)
    """In resources: the network's choice has this head start."""
    confidence: float = Field(default=0.5, ge=0)
    """The order that is played has the best value less this many standard errors."""

    @model_validator(mode="after")
    def _check_trials(self) -> Self:
        if self.max_trials < self.first_trials:
            raise ValueError("max_trials must not be below first_trials")
        return self


class Arm(Record):
    visits: float
    surprise: float
    """The sum of its gains, each less its prior."""


class Bandit(Record):
    key: int
    frame: int
    visits: float
    surprise: float
    squared_surprise: float
    arms: Array[Arm] = array(Arm, ARM_COUNT)


class Offer(Record):
    order: int
    prior: float


class Pull(Record):
    """One decision of a playout."""

    bandit: int
    slot: int
    player: int
    frame: int
    lead: float
    """The searching player's, in resources, at that moment."""
    favourite: int
    """The arm with the highest prior, which is 0."""
    arm: int
    offers: Array[Offer] = array(Offer, ARM_COUNT)
    """What each arm stands for there. Its order is `NONE` if it is not on offer."""


class BanditTable(Record):
    settings: BanditSettings
    mode: int
    player: int
    now: int
    own_choices: int
    """How many of the player's decisions have asked for a bandit."""
    new_bandits: Array[int] = array(int, 2)
    pull_count: int
    pulls: Array[Pull] = array(Pull, _MAX_PULLS)
    free_from: Array[int] = array(int, MAX_UNITS)
    """For each slot of the player's: the first frame on which its unit is unrestricted."""
    bandits: Array[Bandit] = array(Bandit, _TABLE_SIZE)


@inline
def scramble(number: int) -> int:
    """A hash of up to 62 bits, which never overflows."""
    number = (number & _LOW_BITS) * 1_664_525_123 + (number >> 31)
    number = ((number ^ number >> 17) & _LOW_BITS) * 1_597_334_677 + (number >> 31)
    return (number ^ number >> 21) >> 6


@inline
def is_unrestricted(table: BanditTable, unit: UnitRecord, frame: int) -> bool:
    if table.mode == OFF or frame > table.now + table.settings.search_frames:
        return False
    if unit.owner != table.player:
        return table.pull_count < _MAX_PULLS_FOR_ENEMY
    return table.pull_count < _MAX_PULLS and frame >= table.free_from[unit.slot]


@inline
def find_bandit(table: BanditTable, key: int, frame: int, player: int) -> int:
    """Its number, or `NONE`."""
    number = scramble(key) & (_TABLE_SIZE - 1)
    bandit = table.bandits[number]
    table.own_choices += player == table.player
    if bandit.key == key and bandit.frame == frame:
        return number
    is_taken = bandit.frame == table.now or (
        frame > table.now and bandit.frame > table.now and bandit.visits >= _VISITS_TO_STAY
    )
    may_grow = table.mode == SAMPLING and table.new_bandits[player] < _GROWTH
    if not may_grow or (is_taken and bandit.key != 0):
        return NONE
    table.new_bandits[player] += 1
    bandit.key, bandit.frame = key, frame
    _scale(bandit, 0.0)
    return number


@kernel
def pull_arm(
    table: BanditTable, number: int, choice: FightChoice, unit: UnitRecord, lead: float, rng: Rng
) -> int:
    """Return the order. It is drawn by Thompson sampling, and decided by a lower bound."""
    settings, bandit, pull = table.settings, table.bandits[number], table.pulls[table.pull_count]
    table.pull_count += 1
    pull.bandit, pull.slot, pull.player, pull.frame = number, unit.slot, unit.owner, bandit.frame
    pull.lead, is_own = lead, unit.owner == table.player
    _list_offers(pull, choice, unit, settings.prior_worth if is_own else settings.enemy_prior_worth)
    mean = bandit.surprise / max(bandit.visits, 1.0)
    squares = bandit.squared_surprise - mean * bandit.surprise
    variance = (squares + _FIRST_VARIANCE * _FIRST_VARIANCE_VISITS) / (
        bandit.visits + _FIRST_VARIANCE_VISITS
    )
    spread = settings.exploration * bandit.visits / (bandit.visits + _VISITS_TO_EXPLORE)
    pull.arm, highest = pull.favourite, -math.inf
    for index in range(ARM_COUNT):
        offer, arm = pull.offers[index], bandit.arms[index]
        is_unproven = index != pull.favourite and arm.visits < settings.first_trials
        if offer.order == NONE or (table.mode == DECIDING and is_unproven):
            continue
        weight = arm.visits + variance / _PRIOR_SPREAD**2
        errors = -settings.confidence if table.mode == DECIDING else spread * _noise(rng)
        value = offer.prior + (arm.surprise - arm.visits * mean) / weight
        value += errors * math.sqrt(variance / weight) + settings.margin * (index == pull.favourite)
        if value > highest:
            pull.arm, highest = index, value
    return pull.offers[pull.arm].order


@inline
def update_bandit(table: BanditTable, pull: Pull, gain: float) -> None:
    """Note what the unit's owner gained after the decision."""
    bandit = table.bandits[pull.bandit]
    arm, surprise = bandit.arms[pull.arm], gain - pull.offers[pull.arm].prior
    if arm.visits >= table.settings.max_trials:
        _scale(bandit, _FADING)
    bandit.visits += 1
    bandit.surprise += surprise
    bandit.squared_surprise += surprise * surprise
    arm.visits += 1
    arm.surprise += surprise


@inline
def absorb(bandit: Bandit, other: Bandit) -> None:
    """If both are for one decision. The other is emptied, so that nothing counts twice."""
    if bandit.key != other.key or bandit.frame != other.frame:
        return
    bandit.visits += other.visits
    bandit.surprise += other.surprise
    bandit.squared_surprise += other.squared_surprise
    for index in range(ARM_COUNT):
        bandit.arms[index].visits += other.arms[index].visits
        bandit.arms[index].surprise += other.arms[index].surprise
    _scale(other, 0.0)


@inline
def _list_offers(pull: Pull, choice: FightChoice, unit: UnitRecord, prior_worth: float) -> None:
    """Of two waits that share an arm, the better one stands."""
    best = -math.inf
    for index in range(choice.candidate_count):
        candidate = choice.candidates[index]
        if index == 0 or candidate.value > best:
            best, pull.favourite = candidate.value, _arm_of(unit, candidate.order)
    for index in range(ARM_COUNT):
        pull.offers[index].order = NONE
    for index in range(choice.candidate_count):
        candidate = choice.candidates[index]
        offer = pull.offers[_arm_of(unit, candidate.order)]
        prior = max(prior_worth * (candidate.value - best), _LOWEST_PRIOR)
        if offer.order == NONE or prior > offer.prior:
            offer.order, offer.prior = candidate.order, prior


@inline
def _arm_of(unit: UnitRecord, order: int) -> int:
    action, target = action_of(order), target_of(order)
    if action in (MOVE, PRODUCE):
        side = int(target >= unit.cell - 1) + int(target > unit.cell) + int(target > unit.cell + 1)
        return side + _FIRST_PRODUCING_ARM * (action == PRODUCE)
    if action == WAIT:
        return _SHORT_WAIT_ARM if target <= SHORT_WAIT else _HOLD_ARM
    return _ATTACK_ARM if action == ATTACK else _WORK_ARM


@inline
def _noise(rng: Rng) -> float:
    """Roughly normal, without a logarithm, whose last bits differ between machines."""
    return (uniform(rng) + uniform(rng) - 1) * _TO_UNIT_VARIANCE


@inline
def _scale(bandit: Bandit, factor: float) -> None:
    bandit.visits *= factor
    bandit.surprise *= factor
    bandit.squared_surprise *= factor
    for index in range(ARM_COUNT):
        bandit.arms[index].visits *= factor
        bandit.arms[index].surprise *= factor
