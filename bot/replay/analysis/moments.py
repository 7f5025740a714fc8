"""The moments that mattered: fights, and swings in the lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist
from statistics import median_low
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bot.replay.analysis.timeline import Hit, Timeline
from engine.state import State

FIGHT_PAUSE = 60
"""Hits further apart in time belong to separate fights."""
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


def fights(timeline: Timeline) -> list[Fight]:
    """Runs of hits close in time and place, in which something died."""
    groups: list[list[Hit]] = []
    ongoing: list[list[Hit]] = []
    for hit in timeline.hits:
        ongoing = [group for group in ongoing if hit.time - group[-1].time <= FIGHT_PAUSE]
        group = next((group for group in ongoing if _is_near(group[-1], hit)), None)
        if group is None:
            groups.append(group := [])
            ongoing.append(group)
        group.append(hit)
    start = timeline.replay.start
    return [_fight(group, start) for group in groups if any(hit.is_fatal for hit in group)]


def _is_near(one: Hit, other: Hit) -> bool:
    return dist((one.victim.x, one.victim.y), (other.victim.x, other.victim.y)) <= FIGHT_REACH


def _fight(hits: Sequence[Hit], start: State) -> Fight:
    dead = [hit.victim for hit in hits if hit.is_fatal]
    lost = [[unit.type for unit in dead if unit.player == player] for player in (0, 1)]
    cost = [sum(start.table[name].cost for name in names) for names in lost]
    return Fight(
        start=hits[0].time,
        end=hits[-1].time,
        x=median_low(unit.x for unit in dead),
        y=median_low(unit.y for unit in dead),
        lost=(lost[0], lost[1]),
        cost=(cost[0], cost[1]),
    )


def material_lead(timeline: Timeline) -> Series | None:
    """Player 0's lead as a share of all material, from -1 to 1. Unknown through fog."""
    if timeline.replay.is_fogged:
        return None
    own_times = [np.array([each.time for each in side.samples]) for side in timeline.sides]
    times = np.union1d(*own_times)
    first, second = (
        np.array([each.material for each in side.samples])[own.searchsorted(times, "right") - 1]
        for side, own in zip(timeline.sides, own_times, strict=True)
    )
    return times, (first - second) / np.maximum(first + second, 1)


def fell_behind(timeline: Timeline, player: int) -> int | None:
    """The frame from which the player trailed in material to the end, if it did."""
    if (series := material_lead(timeline)) is None:
        return None
    times, lead = series
    level = np.flatnonzero((lead if player == 0 else -lead) > -BEHIND)
    since = level[-1] + 1 if len(level) else 0
    return int(times[since]) if since < len(times) else None


def swings(timeline: Timeline) -> list[Swing]:
    """The largest quick changes in the material lead and in each search's value, by time."""
    window = max(100, timeline.replay.last_frame // 20)
    lead = material_lead(timeline)
    found = _swings(lead, window, "material", None) if lead else []
    for player, side in enumerate(timeline.sides):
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
