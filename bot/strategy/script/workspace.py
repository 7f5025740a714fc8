"""What the script works with besides the world. None of it is a memory of past turns."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from bot.scripts.context import Context, set_up_context
from bot.scripts.roles import SOLDIER_ROLES
from bot.strategy.script.network import FIGHTER_CLASSES, Activations, FightChoice, Network
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.kernels.distances import distance, update_distances
from engine.kernels.regions import Regions, label_regions
from engine.kernels.world import MAX_CELLS, World
from engine.limits import MAX_NUMBER, MAX_TYPES, MAX_UNITS
from engine.outcome import usual_frame_limit
from engine.state import State
from engine.table import UnitType

NO_WAY = 30_000
"""Distances from here up mean that walls part the two cells."""
MAX_COST = 8 * NO_WAY
"""A site or a pile that costs this much is never chosen."""
MAX_HOMES = 64
MAX_NEIGHBOURS = 24
REACH_SIDE = 16

_LOOKAHEAD = 5
_CROWD_RADIUS = 5
_POWER_OF_RANGE = 0.6


class Home(Record):
    """A base."""

    cell: int
    pile: int
    """The cell of the nearest pile that can be walked to, or `NONE`."""
    cluster: int
    """Bases close together share their harvesters. This is the number of the first of them."""
    quota: int
    workers: int
    """In a cluster's first base: the harvesters wanted, and the workers near or in training."""
    barracks: int


class TurnSummary(Record):
    """One player's situation, drawn up for each turn."""

    player: int
    workers: int
    soldiers: int
    barracks: int
    bases_rising: int
    trained: Array[int] = array(int, SOLDIER_ROLES)
    """All these counts but `soldiers` include what is being made."""
    power: float
    enemy_power: float
    outpost: int
    """The cell of some building, or `NONE`."""
    next_income: int
    barracks_free_soon: int
    is_all_in: bool
    is_attacking: bool

    # Only drawn up when a worker or a building has something to decide.
    has_economy: bool
    harvesters_wanted: int
    project: int
    """The type of the building that is wanted next, or `NONE`."""
    project_place: int
    builder: int
    home_count: int
    homes: Array[Home] = array(Home, MAX_HOMES)
    home_of: Array[int] = array(int, MAX_UNITS)
    detour_of: Array[int] = array(int, MAX_UNITS)
    """For each worker's slot: its home, and how far it is from that home's harvest route."""

    incoming: Array[int] = array(int, MAX_UNITS)
    """For each enemy's slot: the damage that is already on its way."""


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


class EnemyScan(Record):
    """What one unit makes of the enemy."""

    victim: int
    """The slot of the best enemy that an attack now would hit, or `NONE`."""
    target: int
    """The slot of the best enemy to go for, or `NONE`."""
    target_cost: int
    intruder: int
    intruder_distance: int
    """The nearest enemy that is close to the unit or to its base, or `NONE`."""
    enemy_cell: int
    enemy_distance: int
    """The cell of the nearest enemy, even beyond piles, and the way there."""
    armed_distance: int
    enemy_power: float
    """Of those in the battle."""
    damage_due: int
    """From attacks on the unit's cell that are under way."""
    nearest_threat: int
    threat_count: int
    friend_count: int
    threats: Array[Threat] = array(Threat, MAX_NEIGHBOURS)
    friends: Array[Friend] = array(Friend, MAX_NEIGHBOURS)


class Reach(Record):
    frames: Array[int] = array(int, REACH_SIDE * REACH_SIDE)
    """How long a type needs on open ground to get into range of a cell, by its offset."""


class NearestPile(Record):
    version: int
    cell: int


class ScriptWorkspace(Record):
    frame_limit: int
    seed: int
    """The seed of all chance in the scripts."""
    reaches: Array[Reach] = array(Reach, MAX_TYPES)
    power_of_type: Array[float] = array(float, MAX_TYPES)
    networks: Array[Network] = array(Network, FIGHTER_CLASSES)
    choice: FightChoice
    activations: Activations
    scan: EnemyScan
    summary: TurnSummary
    regions: Regions
    nearest_piles: Array[NearestPile] = array(NearestPile, MAX_CELLS)
    context: Context


def new_workspace(state: State, networks: NDArray[np.float32]) -> ScriptWorkspace:
    """For the games on one map. Servers never tell the frame limit, so it is guessed."""
    workspace = ScriptWorkspace.new()
    context = workspace.context
    set_up_context(context, state.table)
    context.paths.lookahead, context.paths.crowd_radius = _LOOKAHEAD, _CROWD_RADIUS
    as_numpy(workspace.networks).view(np.float32)[:] = networks.ravel()
    workspace.frame_limit = usual_frame_limit(state.width)
    as_numpy(workspace.power_of_type)[: len(state.table.types)] = list(
        map(_power, state.table.types)
    )
    for number, unit_type in enumerate(state.table.types):
        as_numpy(workspace.reaches[number].frames)[:] = _frames_into_range(unit_type)
    return workspace


@kernel
def update_terrain(workspace: ScriptWorkspace, world: World) -> None:
    """Call for each real state. Simulations from it keep its fields and labels."""
    distances = workspace.context.paths.distances
    before = distances.piles_digest
    update_distances(distances, world)
    if distances.piles_digest != before:
        label_regions(workspace.regions, world)


@inline
def type_for(workspace: ScriptWorkspace, role: int) -> int:
    return workspace.context.roles.types[role]


@inline
def steps(workspace: ScriptWorkspace, world: World, cell: int, goal: int) -> int:
    """The walking distance. It is cheapest when the goal is the cell that is asked about most."""
    return distance(workspace.context.paths.distances, world, cell, goal)


@cache
def _frames_into_range(unit_type: UnitType) -> NDArray[np.int64]:
    offsets = np.indices((REACH_SIDE, REACH_SIDE)).reshape(2, -1).T
    in_range = offsets[(offsets**2).sum(axis=1) <= unit_type.attack_range**2]
    moves = abs(offsets[:, None] - in_range).sum(axis=2).min(axis=1)
    return np.asarray(moves * (unit_type.move_time if unit_type.can_move else MAX_NUMBER))


def _power(unit_type: UnitType) -> float:
    """Lanchester's square law: a group's strength is the sum of these, squared."""
    if not unit_type.can_attack:
        return 0.0
    rate = (unit_type.min_damage + unit_type.max_damage) / 2 * 5 / max(unit_type.attack_time, 1)
    return math.sqrt(unit_type.hp * rate) * (1 + _POWER_OF_RANGE * (unit_type.attack_range - 1))
