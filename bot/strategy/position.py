"""The features of a position. They come from a type's numbers, never from its name."""

import math

import numpy as np

from bot.scripts.roles import BARRACKS, BASE, ROLE_COUNT, WORKER, Roles
from bot.strategy.script.material import is_soldier, progress, worth
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.distances import PILE_TOLL, Distances, distance
from engine.kernels.regions import Regions, region_of
from engine.kernels.world import (
    HARVEST,
    NOBODY,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    member,
    spendable,
    type_of,
)
from engine.limits import MAX_TYPES

# Of a side. The first count its units of each role by their health, and then those being made.
_RISING = ROLE_COUNT
SIDE_FEATURES = 2 * ROLE_COUNT + 22
(
    _STOCK,
    _POWER,
    _ARMY,
    _HAULERS,
    _AT_HOME,
    _ABROAD,
    _ARMY_ADVANCE,
    _WORKERS_ADVANCE,
    _PILES_NEAR,
    _PILE_SITES,
    _FAR_PILES,
    # Those above are sums, which are scaled alike.
    _SMALL_STOCK,
    _HAS_BASE,
    _HAS_BARRACKS,
    _HAS_WORKER,
    _SPEARHEAD,
    _SPREAD,
    _HAUL,
    _FAR_WAY,
    _PIONEER,
    _POWER_SHARE,
    _WORTH_SHARE,
) = range(2 * ROLE_COUNT, SIDE_FEATURES)
GAME_FEATURES = 10
(
    _ALWAYS,
    _SPAN,
    _PILES,
    _TIME_LEFT,
    _OPENING,
    _WAY,
    _CLOSENESS,
    _DETOUR,
    _PARTED,
    _FRONTS,
) = range(GAME_FEATURES)

FAR_PILE = 7
"""A pile further than this from every base is worth a base of its own."""

_MOST_PLACES = 8
_NEAR = 7
_FAR = 128
_MOST = 100.0
"""Sums are cut here, since training meets no larger ones."""
_LOADS_PER_UNIT = 5
_LONG_TIME = 3000
_OPENING_FRAMES = 600
_LARGE_STOCK = 12


class Standing(Record):
    features: Array[float] = array(np.float32, SIDE_FEATURES)


class Position(Record):
    sides: Array[Standing] = array(Standing, 2)
    game: Array[float] = array(np.float32, GAME_FEATURES)


class Places(Record):
    count: int
    cells: Array[int] = array(int, _MOST_PLACES)


class Tally(Record):
    """One side's, while it is counted."""

    homes: Places
    """Its buildings, or else its oldest unit."""
    bases: Places
    spearhead: int
    """The way from its foremost armed unit to an enemy home."""
    haul: int
    far_pile: int
    far_way: int
    """The nearest pile on its side of the map that no base serves, and the way there."""
    counts: Array[int] = array(int, ROLE_COUNT)
    """Of its finished units, by role."""
    sums: Array[float] = array(float, SIDE_FEATURES)


class Survey(Record):
    frame_limit: int
    roles: Roles
    power_of_type: Array[float] = array(float, MAX_TYPES)
    tallies: Array[Tally] = array(Tally, 2)
    is_parted: bool
    position: Position


@kernel
def describe_position(survey: Survey, world: World, distances: Distances, regions: Regions) -> None:
    """Fill `survey.position`. Both players have units."""
    for player in range(2):
        _start_tally(survey.tallies[player], world, player)
    _count_piles(survey, world, distances)
    for player in range(2):
        side = world.sides[player]
        for index in range(side.count):
            _count_unit(survey, world, distances, member(world, side, index))
    for player in range(2):
        _describe_side(survey, world, distances, player)
    _describe_game(survey, world, distances, regions)


@inline
def _start_tally(tally: Tally, world: World, player: int) -> None:
    side = world.sides[player]
    tally.homes.count = tally.bases.count = 0
    tally.spearhead = tally.haul = tally.far_way = _FAR
    tally.far_pile = NONE
    for index in range(SIDE_FEATURES):
        tally.sums[index] = 0.0
    for role in range(ROLE_COUNT):
        tally.counts[role] = 0
    for index in range(side.count):
        unit = member(world, side, index)
        if not type_of(world, unit).can_move:
            _add_place(tally.homes, unit.cell)
        if type_of(world, unit).is_stockpile:
            _add_place(tally.bases, unit.cell)
        elif unit.action == PRODUCE and world.types[unit.product].is_stockpile:
            _add_place(tally.bases, unit.target)
    if tally.homes.count == 0:
        _add_place(tally.homes, member(world, side, 0).cell)


@inline
def _add_place(places: Places, cell: int) -> None:
    if places.count < _MOST_PLACES:
        places.cells[places.count] = cell
        places.count += 1


@kernel
def _way_to(places: Places, world: World, distances: Distances, cell: int) -> int:
    """To the place that is nearest as the crow flies. A pile's own toll is in it."""
    best, least = NONE, 2**30
    for index in range(places.count):
        gap = cell_manhattan(world, places.cells[index], cell)
        if gap < least:
            best, least = places.cells[index], gap
    return 2 * _FAR if best == NONE else min(distance(distances, world, cell, best), 2 * _FAR)


@inline
def _count_piles(survey: Survey, world: World, distances: Distances) -> None:
    piles, loads = world.sides[NOBODY], 0.0
    for index in range(piles.count):
        pile = member(world, piles, index)
        loads += pile.resources / _LOADS_PER_UNIT
        for player in range(2):
            _count_pile(survey.tallies[player], survey.tallies[1 - player], world, distances, pile)
    survey.position.game[_PILES] = _scaled(loads)


@inline
def _count_pile(
    tally: Tally, other: Tally, world: World, distances: Distances, pile: UnitRecord
) -> None:
    haul = max(_way_to(tally.bases, world, distances, pile.cell) - PILE_TOLL, 0)
    tally.haul = min(tally.haul, haul)
    if haul <= FAR_PILE:
        tally.sums[_PILES_NEAR] += pile.resources / _LOADS_PER_UNIT
        tally.sums[_PILE_SITES] += 1
        return
    way = _way_to(tally.homes, world, distances, pile.cell)
    if way <= _way_to(other.homes, world, distances, pile.cell):
        tally.sums[_FAR_PILES] += pile.resources / _LOADS_PER_UNIT
        if way - PILE_TOLL < tally.far_way:
            tally.far_pile, tally.far_way = pile.cell, max(way - PILE_TOLL, 0)


@inline
def _count_unit(survey: Survey, world: World, distances: Distances, unit: UnitRecord) -> None:
    tally, unit_type = survey.tallies[unit.owner], type_of(world, unit)
    sums, health = tally.sums, 0.3 + 0.7 * unit.hp / max(unit_type.hp, 1)
    sums[survey.roles.of_type[unit.type]] += health
    tally.counts[survey.roles.of_type[unit.type]] += 1
    if unit.action == PRODUCE:
        sums[_RISING + survey.roles.of_type[unit.product]] += 0.3 + 0.7 * progress(world, unit)
    if not unit_type.can_attack:
        return
    power = survey.power_of_type[unit.type] * health
    out = _way_to(tally.homes, world, distances, unit.cell)
    left = _way_to(survey.tallies[1 - unit.owner].homes, world, distances, unit.cell)
    tally.spearhead = min(tally.spearhead, left)
    sums[_POWER] += power
    sums[_ARMY] += power * (not unit_type.can_harvest)
    sums[_HAULERS] += unit.resources > 0 or unit.action == HARVEST
    sums[_AT_HOME] += power * (out <= _NEAR)
    sums[_ABROAD] += power * (left <= _NEAR)
    advance = power * out / max(out + left, 1)
    sums[_WORKERS_ADVANCE if unit_type.can_harvest else _ARMY_ADVANCE] += advance


@inline
def _describe_side(survey: Survey, world: World, distances: Distances, player: int) -> None:
    tally, features = survey.tallies[player], survey.position.sides[player].features
    sums, stock = tally.sums, spendable(world.sides[player])
    sums[_STOCK] = stock
    for index in range(_SMALL_STOCK):
        features[index] = _scaled(sums[index])
    features[_SMALL_STOCK] = 2 * max(min(stock / _LARGE_STOCK, 1.0), 0.0)
    features[_HAS_BASE] = sums[BASE] + sums[_RISING + BASE] > 0
    features[_HAS_BARRACKS] = sums[BARRACKS] + sums[_RISING + BARRACKS] > 0
    features[_HAS_WORKER] = sums[WORKER] + sums[_RISING + WORKER] > 0
    features[_SPEARHEAD], features[_HAUL] = _nearness(tally.spearhead), _nearness(tally.haul)
    features[_FAR_WAY] = _nearness(tally.far_way)
    features[_PIONEER] = _nearness(_pioneers_way(world, distances, player, tally.far_pile))
    features[_SPREAD] = _spread(world, player)
    features[_POWER_SHARE] = _share(sums[_POWER], survey.tallies[1 - player].sums[_POWER])
    features[_WORTH_SHARE] = _share(worth(world, player), worth(world, 1 - player))


@inline
def _pioneers_way(world: World, distances: Distances, player: int, pile: int) -> int:
    """Of the worker that is nearest the pile."""
    side, least = world.sides[player], _FAR
    for index in range(side.count if pile != NONE else 0):
        unit = member(world, side, index)
        if type_of(world, unit).can_harvest:
            least = min(least, distance(distances, world, unit.cell, pile))
    return least


@inline
def _spread(world: World, player: int) -> float:
    """The standard deviation of the soldiers' places, scaled."""
    side, count, x, y, squares = world.sides[player], 0, 0, 0, 0
    for index in range(side.count):
        unit = member(world, side, index)
        if is_soldier(type_of(world, unit)):
            count, x, y = count + 1, x + unit.x, y + unit.y
            squares += unit.x * unit.x + unit.y * unit.y
    return _scaled(math.sqrt(count * squares - x * x - y * y) / max(count, 1))


@inline
def _describe_game(survey: Survey, world: World, distances: Distances, regions: Regions) -> None:
    game, own, other = survey.position.game, survey.tallies[0].homes, survey.tallies[1].homes
    way = _way_to(other, world, distances, own.cells[0])
    way = min(way, _way_to(own, world, distances, other.cells[0]))
    straight = cell_manhattan(world, own.cells[0], other.cells[0])
    left = survey.frame_limit - world.time if world.time <= survey.frame_limit else _LONG_TIME
    game[_ALWAYS], game[_SPAN] = 1.0, _scaled((world.width + world.height) / 8)
    game[_TIME_LEFT] = math.sqrt(min(left / _LONG_TIME, 1.0))
    game[_OPENING] = max(1 - world.time / _OPENING_FRAMES, 0.0)
    game[_WAY], game[_CLOSENESS] = _scaled(way / 4), 2 * _nearness(way)
    game[_DETOUR] = _scaled((way - straight) / 4)
    survey.is_parted = _homes_in_region(other, regions, own.cells[0]) == 0
    game[_PARTED] = survey.is_parted
    game[_FRONTS] = (_homes_in_region(own, regions, own.cells[0]) < own.count) | (
        _homes_in_region(other, regions, other.cells[0]) < other.count
    )


@inline
def _homes_in_region(homes: Places, regions: Regions, cell: int) -> int:
    count = 0
    for index in range(homes.count):
        count += region_of(regions, homes.cells[index]) == region_of(regions, cell)
    return count


@inline
def _scaled(amount: float) -> float:
    return math.sqrt(max(min(amount, _MOST), 0.0)) / 2


@inline
def _nearness(steps: int) -> float:
    return 2 * _NEAR / (_NEAR + steps)


@inline
def _share(own: float, other: float) -> float:
    return 3 * (own - other) / (abs(own) + abs(other) + 1)
