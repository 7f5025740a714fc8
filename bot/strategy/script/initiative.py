"""Who could strike first on each cell that a unit may stand on next, all five cells at once.

A unit that moves stays on its old cell until the move ends, and an attack needs its victim in range
when it starts. The policy could learn these sums, but learns much sooner when it is given them.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.strategy.script.policy import PLACE_OFFSETS, PLACES
from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array, as_numpy, widen
from engine.compiler.vectors import load, only_where, rectified, store
from engine.kernels.world import TypeRecord
from engine.limits import MAX_TYPES
from engine.table import Table, UnitType

STAYING = 4
"""The lane after those of the four moves."""

_LANES = 8
_CELLS = [(1, 0), (0, 1), (-1, 0), (0, -1), *[(0, 0)] * (_LANES - STAYING)]
_NEVER = 1000
_EARLIEST, _LATEST = -6, 20
_DANGER_OF_FRAMES = np.digitize(range(_EARLIEST, _LATEST + 1), (-5, 0, 1, 5, 10, 15, 20))
_LEAD_OF_FRAMES = np.digitize(range(_EARLIEST, _LATEST + 1), (-4, 0, 1, 5))


class Cells(Record):
    lanes: Array[float] = array(np.float32, _LANES)


class Reach(Record):
    from_place: Array[Cells] = array(Cells, PLACES)
    """The frames that a type needs on open ground to get within range."""
    ready: Cells
    """The frames until a unit of the type stands there."""


class Duels(Record):
    reaches: Array[Reach] = array(Reach, MAX_TYPES)
    slack: Cells
    """The frames from the unit's arrival until the first enemy could start an attack."""
    lead: Cells
    """By how many frames the unit would strike first, against the worst of them."""
    attackers: Cells
    damage: Cells
    """Of those that could attack as soon as it is there."""
    targets: Cells


def set_up_duels(duels: Duels, table: Table) -> None:
    for number, unit_type in enumerate(table.types):
        reach = duels.reaches[number]
        as_numpy(reach.from_place)["lanes"] = _frames_into_range(unit_type)
        as_numpy(reach.ready.lanes)[:STAYING] = min(unit_type.move_time, _NEVER)


@inline
def clear_duels(duels: Duels) -> None:
    zeros = load(duels.targets.lanes) * np.float32(0)
    store(duels.slack.lanes, zeros + np.float32(_NEVER))
    store(duels.lead.lanes, zeros + np.float32(_NEVER))
    store(duels.attackers.lanes, zeros)
    store(duels.damage.lanes, zeros)
    store(duels.targets.lanes, zeros)


@inline
def add_duel(
    duels: Duels,
    own: Reach,
    its: Reach,
    its_type: TypeRecord,
    place: int,
    delay: int,
    arrives: bool,
) -> None:
    """The threat is idle after `delay` frames. If it only then arrives, it is not hit sooner."""
    ready, approach = load(own.ready.lanes), load(own.from_place[place].lanes)
    strike = load(its.from_place[place].lanes) + np.float32(min(delay, _NEVER))
    due = np.float32(min(delay, _NEVER) * arrives)
    hit = rectified(ready + approach - due) + due
    ones, is_exposed = ready * np.float32(0) + np.float32(1), strike <= ready
    slack, lead = load(duels.slack.lanes), load(duels.lead.lanes)
    store(duels.slack.lanes, slack - rectified(slack - (strike - ready)))
    store(duels.lead.lanes, lead - rectified(lead - (strike - hit)))
    attacker = only_where(is_exposed, ones)
    store(duels.attackers.lanes, load(duels.attackers.lanes) + attacker)
    store(duels.damage.lanes, load(duels.damage.lanes) + attacker * np.float32(its_type.max_damage))
    target = only_where(approach <= np.float32(0), ones)
    store(duels.targets.lanes, load(duels.targets.lanes) + target)


@inline
def danger_at(duels: Duels, lane: int, hp: int) -> int:
    """One of `DANGERS` degrees."""
    slack = widen(_DANGER_OF_FRAMES[_clamped(duels.slack.lanes[lane])])
    is_lethal = duels.damage.lanes[lane] >= hp
    return slack * 4 + 2 * int(is_lethal) + int(duels.attackers.lanes[lane] > 1)


@inline
def prospect_at(duels: Duels, lane: int) -> int:
    """One of `PROSPECTS` degrees."""
    lead = widen(_LEAD_OF_FRAMES[_clamped(duels.lead.lanes[lane])])
    return lead * 3 + min(int(duels.targets.lanes[lane]), 2)


@inline
def _clamped(frames: float) -> int:
    return max(min(int(frames), _LATEST), _EARLIEST) - _EARLIEST


@cache
def _frames_into_range(unit_type: UnitType) -> NDArray[np.int64]:
    offsets = abs(PLACE_OFFSETS[:, None] - np.array(_CELLS))
    square = np.indices((offsets.max() + 1,) * 2).reshape(2, -1).T
    in_range = square[(square**2).sum(axis=1) <= unit_type.attack_range**2]
    moves = abs(offsets[:, :, None] - in_range).sum(axis=3).min(axis=2)
    frames = moves * (unit_type.move_time if unit_type.can_move else _NEVER)
    return np.asarray(frames.clip(max=_NEVER))
