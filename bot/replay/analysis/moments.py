"""The moments that mattered: fights, and swings in the lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist
from statistics import median_low
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bot.replay.analysis.chronicle import Blow, Chronicle
from engine.state import State

FIGHT_PAUSE = 60
"""Blows further apart in time belong to separate fights."""
FIGHT_REACH = 6
SWING_THRESHOLDS = {"material": 0.1, "value": 0.4}
SWINGS_OF_EACH_KIND = 3
DECIDED = 0.4
"""A player whose lead in material or value is past this gains nothing new by adding to it."""
BEHIND = 0.05

Measure = Literal["material", "value"]
Series = tuple[NDArray[np.int64], NDArray[np.float64]]


@dataclass(frozen=True, kw_only=True)
class Fight:
    start: int
    end: int
    x: int
    y: int
    lost: tuple[list[str], list[str]]
    """The types of the units that each player lost."""
    cost: tuple[int, int]


@dataclass(frozen=True, kw_only=True)
class Swing:
    """`before` and `after` run from -1 to 1, for the player who gained."""

    start: int
    end: int
    measure: Measure
    gainer: int
    before: float
    after: float
    judge: int | None = None
    """The player whose search gave the value."""


def fights(chronicle: Chronicle) -> list[Fight]:
    """Runs of blows close in time and place, in which something died."""
    groups: list[list[Blow]] = []
    ongoing: list[list[Blow]] = []
    for blow in chronicle.blows:
        ongoing = [group for group in ongoing if blow.time - group[-1].time <= FIGHT_PAUSE]
        group = next((group for group in ongoing if _is_near(group[-1], blow)), None)
        if group is None:
            groups.append(group := [])
            ongoing.append(group)
        group.append(blow)
    start = chronicle.replay.start
    return [_fight(group, start) for group in groups if any(blow.is_fatal for blow in group)]


def _is_near(one: Blow, other: Blow) -> bool:
    return dist((one.victim.x, one.victim.y), (other.victim.x, other.victim.y)) <= FIGHT_REACH


def _fight(blows: Sequence[Blow], start: State) -> Fight:
    dead = [blow.victim for blow in blows if blow.is_fatal]
    lost = [[unit.type for unit in dead if unit.player == player] for player in (0, 1)]
    cost = [sum(start.table[name].cost for name in names) for names in lost]
    return Fight(
        start=blows[0].time,
        end=blows[-1].time,
        x=median_low(unit.x for unit in dead),
        y=median_low(unit.y for unit in dead),
        lost=(lost[0], lost[1]),
        cost=(cost[0], cost[1]),
    )


def material_lead(chronicle: Chronicle) -> Series | None:
    """Player 0's lead as a share of all material, from -1 to 1. Unknown through fog."""
    if chronicle.replay.is_fogged:
        return None
    own_times = [np.array([each.time for each in side.samples]) for side in chronicle.sides]
    times = np.union1d(*own_times)
    first, second = (
        np.array([each.material for each in side.samples])[own.searchsorted(times, "right") - 1]
        for side, own in zip(chronicle.sides, own_times, strict=True)
    )
    return times, (first - second) / np.maximum(first + second, 1)


def fell_behind(chronicle: Chronicle, player: int) -> int | None:
    """The frame from which the player trailed in material to the end, if it did."""
    if (series := material_lead(chronicle)) is None:
        return None
    times, lead = series
    level = np.flatnonzero((lead if player == 0 else -lead) > -BEHIND)
    since = level[-1] + 1 if len(level) else 0
    return int(times[since]) if since < len(times) else None


def swings(chronicle: Chronicle) -> list[Swing]:
    """The largest quick changes in the material lead and in each search's value, by time."""
    window = max(100, chronicle.replay.last_frame // 20)
    lead = material_lead(chronicle)
    found = _swings(lead, window, "material", None) if lead else []
    for player, side in enumerate(chronicle.sides):
        if valued := [each for each in side.decisions if each.value is not None]:
            values = np.array([each.value for each in valued]) * (1 if player == 0 else -1)
            found += _swings((np.array([d.time for d in valued]), values), window, "value", player)
    return sorted(found, key=lambda swing: swing.start)


def _swings(series: Series, window: int, measure: Measure, judge: int | None) -> list[Swing]:
    times, values = series
    # A value holds until the next one, so a change begins at the sample after the one it leaves.
    begins = np.append(times[1:], times[-1])
    ends = times.searchsorted(begins + window, "right") - 1
    changes = values[ends] - values
    sizes = np.where(values * np.sign(changes) < DECIDED, np.abs(changes), 0)
    found: list[Swing] = []
    while len(found) < SWINGS_OF_EACH_KIND and sizes.max() >= SWING_THRESHOLDS[measure]:
        first = int(sizes.argmax())
        last, sign = ends[first], np.sign(changes[first])
        swing = Swing(
            start=int(begins[first]),
            end=int(times[last]),
            measure=measure,
            gainer=0 if sign > 0 else 1,
            before=round(float(values[first] * sign), 2) + 0.0,
            after=round(float(values[last] * sign), 2) + 0.0,
            judge=judge,
        )
        found.append(swing)
        sizes[(begins <= swing.end) & (times[ends] >= swing.start)] = 0
    return found
