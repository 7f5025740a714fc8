"""A log of a playout's decisions in fights, and what came of each, for search and for training.

A decision is credited only with the gains and losses near it, so that the credit is no noisier in
a large battle than in a small one. Its outcome is a TD(lambda) return, in a form that
keeps "near" fixed where the decision was taken: otherwise a unit could escape the blame for a loss
by walking away from it.
"""

import numpy as np

from bot.strategy.script.material import unit_worth
from bot.strategy.script.policy import ARM_COUNT, Observation
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.kernels.world import NOBODY, NONE, UnitRecord, World, cell_manhattan
from engine.limits import MAX_UNITS

MAX_STEPS = 2**13

_MAX_EVENTS = 2**13
_LONGEST_GAP = 64
"""Frames from a decision to the next that its outcome may build on."""
_HORIZON = 220
_GAIN_FRAMES = 70
"""Gains fade to 1/e over this time."""
_REACH = 6
"""Events count in full up to half this distance, and not at all beyond one and a half."""
_HEIR_FRAMES = 20
_HEIR_RADIUS = 3
_HAUL_WORTH = 0.4
"""For picking a load up, and again for delivering it."""


class Step(Record):
    slot: int
    serial: int
    owner: int
    cell: int
    frame: int
    due: int
    arm: int
    bandit: int
    first_event: int
    successor: int
    """The unit's next step, or `NONE`."""
    prior: float
    estimate: float
    gains: float
    """Of all the events that followed."""
    outcome: float
    """The same, less the luck of later steps."""
    seen: Observation
    logits: Array[float] = array(np.float32, ARM_COUNT)
    """Only where a bandit decided."""


class Event(Record):
    frame: int
    cell: int
    gain: float
    """For player 0."""


class Account(Record):
    """What was last known of the unit in a slot."""

    serial: int
    hp: int
    resources: int
    cell: int
    worth: float
    """Negative for player 1."""
    last_step: int


class Trajectory(Record):
    is_on: bool
    discounts: Array[float] = array(float, _HORIZON + 1)
    traces: Array[float] = array(float, _HORIZON + 1)
    """Gamma and lambda, to the power of each number of frames."""
    account_count: int
    event_count: int
    step_count: int
    accounts: Array[Account] = array(Account, MAX_UNITS)
    events: Array[Event] = array(Event, _MAX_EVENTS)
    steps: Array[Step] = array(Step, MAX_STEPS + 1)
    """The one after the last is where a decision is made."""


def set_up_log(log: Trajectory, trace_frames: float) -> None:
    """Over that many frames, the policy's estimates come to replace what happened."""
    frames = np.arange(_HORIZON + 1)
    as_numpy(log.discounts)[:] = np.cumprod(np.where(frames, 1 - 1 / _GAIN_FRAMES, 1))
    as_numpy(log.traces)[:] = np.cumprod(np.where(frames, 1 - 1 / trace_frames, 1))


@inline
def start_log(log: Trajectory, world: World) -> None:
    log.is_on, log.account_count, log.event_count, log.step_count = True, 0, 0, 0
    note_events(log, world)


@kernel
def note_events(log: Trajectory, world: World) -> None:
    """Call whenever the world has advanced."""
    for slot in range(log.account_count):
        unit, account = world.units[slot], log.accounts[slot]
        is_same = (unit.hp == account.hp) & (unit.resources == account.resources)
        if not (is_same & (unit.serial == account.serial)):
            _note_change(log, world, unit, account)
    for slot in range(log.account_count, world.slots_used):
        _open_account(log.accounts[slot], world, world.units[slot])
    log.account_count = world.slots_used


@inline
def add_step(log: Trajectory, world: World, unit: UnitRecord, frames: int) -> None:
    """Keep the decision that was just made, for an order that takes so many frames."""
    if not log.is_on or log.step_count == MAX_STEPS:
        return
    step, account = log.steps[log.step_count], log.accounts[unit.slot]
    step.slot, step.owner, step.cell = unit.slot, unit.owner, unit.cell
    step.serial, step.frame, step.due = unit.serial, world.time, world.time + frames
    step.first_event, step.successor = log.event_count, NONE
    if account.last_step != NONE:
        log.steps[account.last_step].successor = log.step_count
    account.last_step = log.step_count
    log.step_count += 1


@kernel
def settle_outcomes(log: Trajectory, world: World, end: int) -> None:
    """Stop the log. Orders that are due from the frame `end` on keep their estimates."""
    log.is_on = False
    for index in range(log.step_count - 1, -1, -1):
        step = log.steps[index]
        step.outcome = step.gains = _gains(log, world, step)
        heir = _heir_of(log, world, index)
        if heir != NONE:
            later = log.steps[heir]
            frames = later.frame - step.frame
            expected = later.estimate + log.traces[frames] * (later.outcome - later.estimate)
            luck = (later.gains - expected) * (1 if later.owner == step.owner else -1)
            step.outcome -= log.discounts[frames] * luck
        elif step.due >= end:
            step.outcome = step.estimate


@inline
def advantage(step: Step) -> float:
    return step.outcome - step.estimate + step.seen.bonuses[step.arm]


@inline
def _heir_of(log: Trajectory, world: World, index: int) -> int:
    """The unit's own next step or, if it died or left, the first one that is taken close by."""
    step = log.steps[index]
    latest = min(step.due + _HEIR_FRAMES, step.frame + _LONGEST_GAP)
    if step.successor != NONE and log.steps[step.successor].frame <= latest:
        return step.successor
    for other in range(index + 1, log.step_count):
        later = log.steps[other]
        if later.frame > latest:
            break
        if later.frame >= step.due and cell_manhattan(world, later.cell, step.cell) <= _HEIR_RADIUS:
            return other
    return NONE


@inline
def _gains(log: Trajectory, world: World, step: Step) -> float:
    gains = 0.0
    for index in range(step.first_event, log.event_count):
        event = log.events[index]
        if event.frame - step.frame > _HORIZON:
            break
        nearness = 1.5 - cell_manhattan(world, event.cell, step.cell) * (1 / _REACH)
        gains += event.gain * log.discounts[event.frame - step.frame] * max(min(nearness, 1.0), 0.0)
    return gains if step.owner == 0 else -gains


@inline
def _open_account(account: Account, world: World, unit: UnitRecord) -> None:
    account.serial, account.last_step = unit.serial, NONE
    _update_account(account, world, unit)


@inline
def _update_account(account: Account, world: World, unit: UnitRecord) -> None:
    account.hp, account.resources, account.cell = unit.hp, unit.resources, unit.cell
    worth = unit_worth(world, unit) + _HAUL_WORTH * (unit.resources > 0)
    account.worth = worth * _sign(unit) if unit.alive else 0.0


@kernel
def _note_change(log: Trajectory, world: World, unit: UnitRecord, account: Account) -> None:
    gain, cell = -account.worth, account.cell
    if unit.serial != account.serial:
        _open_account(account, world, unit)
    else:
        has_delivered = unit.resources < account.resources
        _update_account(account, world, unit)
        gain += account.worth + 2 * _HAUL_WORTH * has_delivered * _sign(unit)
        cell = unit.cell
    if gain != 0 and log.event_count < _MAX_EVENTS:
        event = log.events[log.event_count]
        event.frame, event.cell, event.gain = world.time, cell, gain
        log.event_count += 1


@inline
def _sign(unit: UnitRecord) -> int:
    return 0 if unit.owner == NOBODY else 1 - 2 * unit.owner
