"""The learnt value of a position: a player's chance to win, with a draw counting half.

A network of one hidden layer rates each side against the other, and the difference decides, so the
two players' chances always add up to 1. Its features come from a type's numbers, never its name.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bot.scripts.roles import BARRACKS, BASE, ROLE_COUNT, Roles, assign_roles
from bot.strategy.script.material import power_of, progress, worth
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.compiler.vectors import Vector, load, rectified, total
from engine.kernels.world import (
    HARVEST,
    NOBODY,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    is_over,
    member,
    spendable,
    type_of,
)
from engine.limits import MAX_TYPES
from engine.outcome import usual_frame_limit
from engine.state import State

HIDDEN = 32

# Of a side. The first count its units of each role, by their health.
SIDE_FEATURES = ROLE_COUNT + 10
(
    _STOCK,
    _POWER,
    _HAULERS,
    _AT_HOME,
    _ABROAD,
    _PILES_NEAR,
    _HAS_BASE,
    _HAS_BARRACKS,
    _POWER_SHARE,
    _WORTH_SHARE,
) = range(ROLE_COUNT, SIDE_FEATURES)
GAME_FEATURES = 4
_ALWAYS, _SPAN, _PILES, _TIME_LEFT = range(GAME_FEATURES)
INPUTS = 2 * SIDE_FEATURES + GAME_FEATURES
VALUE_SIZE = (INPUTS + 1) * HIDDEN

_MOST_BUILDINGS = 8
_NEAR = 7
_MOST = 100.0
"""Sums are cut here, since training meets no larger ones."""
_PILES_PER_UNIT = 4
_LONG_TIME = 3000
_WIDE_SPAN = 128


class Standing(Record):
    features: Array[float] = array(np.float32, SIDE_FEATURES)


class Position(Record):
    """What the network is given."""

    sides: Array[Standing] = array(Standing, 2)
    game: Array[float] = array(np.float32, GAME_FEATURES)


class Buildings(Record):
    count: int
    cells: Array[int] = array(int, _MOST_BUILDINGS)


class Weights(Record):
    lanes: Array[float] = array(np.float32, HIDDEN)


class Judge(Record):
    rows: Array[Weights] = array(Weights, INPUTS + 1)
    """For the side rated, the other, the game, and then the output."""
    frame_limit: int
    roles: Roles
    power_of_type: Array[float] = array(float, MAX_TYPES)
    buildings: Array[Buildings] = array(Buildings, 2)
    sums: Array[float] = array(float, SIDE_FEATURES)
    position: Position


def set_up_judge(judge: Judge, state: State, weights: NDArray[np.float32]) -> None:
    """Servers never tell the frame limit, so it is guessed."""
    as_numpy(judge.rows).view(np.float32)[:] = weights
    judge.frame_limit = usual_frame_limit(state.width)
    assign_roles(judge.roles, state.table)
    as_numpy(judge.power_of_type)[: len(state.table.types)] = list(map(power_of, state.table.types))


@kernel
def win_chance(judge: Judge, world: World, player: int) -> float:
    if is_over(world):
        return 0.5 + 0.5 * (
            int(world.sides[player].count > 0) - (world.sides[1 - player].count > 0)
        )
    describe_position(judge, world)
    lead = _rating(judge, player) - _rating(judge, 1 - player)
    # A sigmoid without `exp`, whose last bits differ between machines.
    return 0.5 + 0.5 * lead / math.sqrt(1 + lead * lead)


@kernel
def describe_position(judge: Judge, world: World) -> None:
    """Fill `judge.position`."""
    position, piles = judge.position, 0.0
    for player in range(2):
        _list_buildings(judge.buildings[player], world, player)
    for player in range(2):
        _describe_side(judge, world, player)
    worth0, worth1 = worth(world, 0), worth(world, 1)
    power0, power1 = (
        float(position.sides[0].features[_POWER]) ** 2,
        float(position.sides[1].features[_POWER]) ** 2,
    )
    for player in range(2):
        features, sign = position.sides[player].features, 1 - 2 * player
        features[_POWER_SHARE] = sign * (power0 - power1) / (power0 + power1 + 0.1)
        features[_WORTH_SHARE] = sign * (worth0 - worth1) / (abs(worth0) + abs(worth1) + 1)
    for index in range(world.sides[NOBODY].count):
        piles += member(world, world.sides[NOBODY], index).resources
    position.game[_ALWAYS], position.game[_PILES] = 1.0, _scaled(piles / _PILES_PER_UNIT)
    position.game[_SPAN] = math.sqrt(min((world.width + world.height) / _WIDE_SPAN, 1.0))
    left = judge.frame_limit - world.time if world.time <= judge.frame_limit else _LONG_TIME
    position.game[_TIME_LEFT] = math.sqrt(min(left / _LONG_TIME, 1.0))


@inline
def _rating(judge: Judge, player: int) -> float:
    position, first = judge.position, 2 * SIDE_FEATURES
    sums = load(judge.rows[first + _ALWAYS].lanes)
    for index in range(_ALWAYS + 1, GAME_FEATURES):
        sums = sums + _weighed(judge, first + index, position.game[index])
    for index in range(SIDE_FEATURES):
        sums = sums + _weighed(judge, index, position.sides[player].features[index])
        theirs = position.sides[1 - player].features[index]
        sums = sums + _weighed(judge, SIDE_FEATURES + index, theirs)
    return float(total(rectified(sums) * load(judge.rows[INPUTS].lanes)))


@inline
def _weighed(judge: Judge, row: int, feature: float) -> Vector:
    return load(judge.rows[row].lanes) * np.float32(feature)


@inline
def _list_buildings(buildings: Buildings, world: World, player: int) -> None:
    side, buildings.count = world.sides[player], 0
    for index in range(side.count):
        unit = member(world, side, index)
        if not type_of(world, unit).can_move and buildings.count < _MOST_BUILDINGS:
            buildings.cells[buildings.count] = unit.cell
            buildings.count += 1


@inline
def _describe_side(judge: Judge, world: World, player: int) -> None:
    sums, side, piles = judge.sums, world.sides[player], world.sides[NOBODY]
    for index in range(SIDE_FEATURES):
        sums[index] = 0.0
    sums[_STOCK] = spendable(side)
    for index in range(side.count):
        _count_unit(judge, world, member(world, side, index))
    for index in range(piles.count):
        pile = member(world, piles, index)
        is_near = _is_near(judge.buildings[player], world, pile)
        sums[_PILES_NEAR] += pile.resources * is_near / _PILES_PER_UNIT
    sums[_HAS_BASE], sums[_HAS_BARRACKS] = 4 * (sums[BASE] > 0), 4 * (sums[BARRACKS] > 0)
    for index in range(SIDE_FEATURES):
        judge.position.sides[player].features[index] = _scaled(sums[index])


@inline
def _count_unit(judge: Judge, world: World, unit: UnitRecord) -> None:
    sums, health = judge.sums, 0.3 + 0.7 * unit.hp / max(type_of(world, unit).hp, 1)
    power = judge.power_of_type[unit.type] * health
    sums[judge.roles.of_type[unit.type]] += health
    sums[_POWER] += power
    sums[_HAULERS] += unit.resources > 0 or unit.action == HARVEST
    sums[_AT_HOME] += power * _is_near(judge.buildings[unit.owner], world, unit)
    sums[_ABROAD] += power * _is_near(judge.buildings[1 - unit.owner], world, unit)
    if unit.action == PRODUCE:
        sums[judge.roles.of_type[unit.product]] += 0.5 + 0.5 * progress(world, unit)


@inline
def _is_near(buildings: Buildings, world: World, unit: UnitRecord) -> bool:
    is_near = False
    for index in range(buildings.count):
        is_near |= cell_manhattan(world, buildings.cells[index], unit.cell) <= _NEAR
    return is_near


@inline
def _scaled(amount: float) -> float:
    return math.sqrt(max(min(amount, _MOST), 0.0)) / 3
