"""The networks of presets from 0.1.0, which value each order of a fighter by dense features."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array, as_numpy, multiply
from engine.compiler.vectors import load, rectified, total
from engine.limits import MAX_NUMBER, MAX_TYPES
from engine.table import Table, UnitType

# Who uses which network.
HARVESTER, MILITIA, MELEE, SHOOTER = range(4)
FIGHTER_CLASSES = 4

HIDDEN = 32
REACH_SIDE = 16
_MAX_NEIGHBOURS = 32
MOVE_FRAMES = 10
"""The scale of features that are times."""

# Features of the situation, the same for all of a unit's orders. "It" is the nearest threat.
SITUATION_FEATURES = 17
(
    ALWAYS,
    ODDS,
    HEALTH,
    THREATS,
    IS_DOOMED,
    IS_LOADED,
    IS_ATTACKING,
    ITS_POWER,
    ITS_TOUGHNESS,
    IT_SHOOTS,
    IT_IS_FASTER,
    IT_IS_MOVING,
    ITS_DELAY,
    ITS_ATTACKERS,
    ITS_CHALLENGERS,
    IT_IS_BUSY,
    IT_HARVESTS,
) = range(SITUATION_FEATURES)

# Features of an order.
ORDER_FEATURES = 32
(
    IS_INTENDED,
    PROGRESS,
    WAITS,
    MOVES,
    ATTACKS,
    DURATION,
    DAMAGE_DEALT,
    KILLS,
    FREE_HITS,
    EXPOSURE,
    LETHAL_EXPOSURE,
    SOLE_EXPOSURE,
    CORNERED,
    APPROACHED,
    MELEE_SOON,
    SHOT_SOON,
    PROSPECT,
    LETHAL_PROSPECT,
    SURE_PROSPECT,
    PROSPECT_DELAY,
    NEXT_PROSPECT,
    ITS_DISTANCE,
    IN_LINE,
    COMPANY,
    FRIENDS_AHEAD,
    ROOM,
    INITIATIVE,
    FIRST_HIT,
    NEXT_EXPOSURE,
    TARGETS,
    NEIGHBOURS,
    ESCAPES,
) = range(ORDER_FEATURES)


class Network(Record):
    """One hidden layer. The inputs' weights are in rows of `HIDDEN`."""

    situation_weights: Array[float] = array(np.float32, SITUATION_FEATURES * HIDDEN)
    order_weights: Array[float] = array(np.float32, ORDER_FEATURES * HIDDEN)
    output_weights: Array[float] = array(np.float32, HIDDEN)


class Threat(Record):
    """An armed enemy nearby, where and when its order under way leaves it."""

    x: int
    y: int
    ready: int
    type: int
    hp: int
    is_moving: bool
    has_other_victim: bool
    """Whether one of the unit's friends will be in its range."""


class Friend(Record):
    x: int
    y: int
    ready: int
    type: int
    range_squared: int


class Reach(Record):
    frames: Array[int] = array(int, REACH_SIDE * REACH_SIDE)
    """How long a type needs on open ground to get into range of a cell, by its offset."""


class DenseWorkspace(Record):
    networks: Array[Network] = array(Network, FIGHTER_CLASSES)
    reaches: Array[Reach] = array(Reach, MAX_TYPES)
    situation: Array[float] = array(np.float32, SITUATION_FEATURES)
    features: Array[float] = array(np.float32, ORDER_FEATURES)
    of_situation: Array[float] = array(np.float32, HIDDEN)
    of_order: Array[float] = array(np.float32, HIDDEN)
    power: float
    enemy_power: float
    nearest_threat: int
    threat_count: int
    friend_count: int
    threats: Array[Threat] = array(Threat, _MAX_NEIGHBOURS)
    friends: Array[Friend] = array(Friend, _MAX_NEIGHBOURS)


def set_up_dense(dense: DenseWorkspace, table: Table, networks: NDArray[np.float32]) -> None:
    as_numpy(dense.networks).view(np.float32)[:] = networks.ravel()
    for number, unit_type in enumerate(table.types):
        as_numpy(dense.reaches[number].frames)[:] = _frames_into_range(unit_type)


@inline
def weigh_situation(network: Network, dense: DenseWorkspace) -> None:
    multiply(dense.of_situation, dense.situation, network.situation_weights)


@inline
def value_of_order(network: Network, dense: DenseWorkspace) -> float:
    """In resources, up to a constant that all of the unit's orders share."""
    multiply(dense.of_order, dense.features, network.order_weights)
    activations = rectified(load(dense.of_situation) + load(dense.of_order))
    return float(total(activations * load(network.output_weights)))


@cache
def _frames_into_range(unit_type: UnitType) -> NDArray[np.int64]:
    offsets = np.indices((REACH_SIDE, REACH_SIDE)).reshape(2, -1).T
    in_range = offsets[(offsets**2).sum(axis=1) <= unit_type.attack_range**2]
    moves = abs(offsets[:, None] - in_range).sum(axis=2).min(axis=1)
    return np.asarray(moves * (unit_type.move_time if unit_type.can_move else MAX_NUMBER))
