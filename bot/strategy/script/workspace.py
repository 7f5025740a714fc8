"""What the script works with besides the world. Only a simulation keeps any between turns."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.scripts.context import Context, set_up_context
from bot.scripts.roles import SOLDIER_ROLES
from bot.strategy.judge import Judge, assess, set_up_judge
from bot.strategy.script.bandits import BanditTable
from bot.strategy.script.network import FIGHTER_CLASSES, FightChoice, Network, Row
from bot.strategy.script.roster import Found, Roster
from bot.strategy.script.steering import Offsets, set_up_offsets
from bot.strategy.script.trajectory import Trajectory
from engine.compiler.jit import inline
from engine.compiler.records import Array, Record, array, as_numpy
from engine.compiler.vectors import Vector
from engine.kernels.distances import distance
from engine.kernels.regions import Regions, refresh_regions
from engine.kernels.world import MAX_CELLS, World
from engine.limits import MAX_NUMBER, MAX_TYPES, MAX_UNITS
from engine.state import State
from engine.table import UnitType

NO_WAY = 30_000
"""Distances from here up mean that walls part the two cells."""
MAX_COST = 8 * NO_WAY
"""A site or a pile that costs this much is never chosen."""
MAX_HOMES = 64
MAX_FRONTS = 4
MAX_NEIGHBOURS = 24
WIDEST_REACH = 16
REACH_SIDE = 2 * WIDEST_REACH + 1
BATTLE_RADIUS = 6
"""Enemies are in a unit's battle up to this far outside its range."""


class Networks(NamedTuple):
    fighters: Vector
    """For each class of fighter: a row for each feature, and then the output's weights."""
    judge: Vector
    """The strategy network's."""


class Home(Record):
    """A base."""

    cell: int
    is_training: bool
    pile: int
    """The cell of the nearest pile that can be walked to, or `NONE`."""
    cluster: int
    """Bases close together share their harvesters. This is the number of the first of them."""
    quota: int
    workers: int
    """In a cluster's first base: the harvesters wanted, and the workers near or in training."""
    barracks: int


class Front(Record):
    """A player's strength in a region where it has any unit."""

    region: int
    soldiers: int
    power: float


class NearestHome(Record):
    regions_version: int
    homes_digest: int
    number: int


class Summary(Record):
    """One player's situation."""

    # It is counted again when one of these has changed.
    unit_count: int
    youngest: int
    regions_version: int

    oldest_type: int
    """The player makes the types of this one's race."""
    workers: int
    soldiers: int
    barracks: int
    bases_rising: int
    trained: Array[int] = array(int, SOLDIER_ROLES)
    """All these counts but `soldiers` include what is being made."""
    power: float
    outpost: int
    """The cell of some building, or `NONE`."""
    contested_region: int
    """One that is known to hold an enemy, or `NONE`."""
    next_income: int
    is_all_in: bool
    is_crushing: bool
    """Whether it is far stronger than the enemy."""
    is_finishing: bool
    """The same, late in the game."""
    may_add_barracks: bool
    front_count: int
    fronts: Array[Front] = array(Front, MAX_FRONTS)
    seniority: Array[int] = array(int, MAX_UNITS)
    """For each soldier's slot: how many are older."""
    is_attacking: bool
    home_count: int
    homes_digest: int
    homes: Array[Home] = array(Home, MAX_HOMES)

    # Only drawn up when a worker or a building has something to decide.
    roles_until: int
    planned_stock: int
    """The frame until which the workers' roles stand, and the stock that the project is for."""
    harvesters_wanted: int
    project: int
    """The type of the building that is wanted next, or `NONE`."""
    project_place: int
    saved: int
    """What is put aside for it."""
    builder: int
    rank_count: int
    ranks: Array[int] = array(int, MAX_UNITS)
    """Of the workers that have a home."""
    home_of: Array[int] = array(int, MAX_UNITS)
    detour_of: Array[int] = array(int, MAX_UNITS)
    """For each worker's slot: its home, and how far it is from that home's harvest route."""
    nearest_homes: Array[NearestHome] = array(NearestHome, MAX_CELLS)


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
    """What one unit makes of the enemies near it."""

    victim: int
    """The slot of the best enemy that an attack now would hit, or `NONE`."""
    pressing: int
    """The slot of the nearest enemy that is almost in range, or `NONE`."""
    armed_distance: int
    enemy_power: float
    """Of those in the battle."""
    damage_due: int
    """From attacks on the unit's cell that are under way."""
    home: int
    enemy_home: int
    """The cells of a building of each side, or `NONE`."""
    nearest_threat: int
    threat_count: int
    friend_count: int
    threats: Array[Threat] = array(Threat, MAX_NEIGHBOURS + 1)
    friends: Array[Friend] = array(Friend, MAX_NEIGHBOURS + 1)
    """Each has a spare place, so that one may be written before it is known to count."""


class Reach(Record):
    frames: Array[float] = array(np.float32, REACH_SIDE * REACH_SIDE)
    """How long a type needs on open ground to get into range of a cell, by its offset."""


class Aim(Record):
    target: int
    """The slot of the best enemy to go for, or `NONE`."""
    cost: int
    enemy_cell: int
    enemy_distance: int
    """The cell of the nearest enemy, even beyond piles, and the way there."""


class NearestPile(Record):
    version: int
    cell: int


class ScriptWorkspace(Record):
    networks: Array[Network] = array(Network, 2 * FIGHTER_CLASSES)
    """The second set is for the earlier player in training."""
    situation_sums: Row
    """What the situation adds to the hidden layer, for each order of `choice`."""
    rosters: Array[Roster] = array(Roster, 3)
    piles_version: int
    """The version of the regions for which the piles' roster was filled."""
    judge: Judge

    seed: int
    """The seed of all chance in the scripts."""
    sight: int
    """No enemy further off than this takes part in a unit's fight."""
    player: int
    has_incoming: bool
    incoming: Array[int] = array(int, MAX_UNITS)
    """For each enemy's slot: the damage on its way. It is added up when a turn first needs it."""
    reaches: Array[Reach] = array(Reach, MAX_TYPES)
    offsets: Offsets
    choice: FightChoice
    aim: Aim
    scan: EnemyScan
    found: Found
    idle: Found
    summaries: Array[Summary] = array(Summary, 2)
    regions: Regions
    nearest_piles: Array[NearestPile] = array(NearestPile, MAX_CELLS)
    trajectory: Trajectory
    bandits: BanditTable
    context: Context


def new_workspace(state: State, networks: Networks) -> ScriptWorkspace:
    """For the games on one map."""
    workspace, types = ScriptWorkspace.new(), state.table.types
    set_up_context(workspace.context, state.table)
    set_up_offsets(workspace.offsets)
    load_fighters(workspace, networks.fighters)
    set_up_judge(workspace.judge, state, networks.judge)
    workspace.sight = BATTLE_RADIUS + max(each.attack_range for each in types)
    for number, unit_type in enumerate(types):
        as_numpy(workspace.reaches[number].frames)[:] = _frames_into_range(unit_type)
    return workspace


def load_fighters(workspace: ScriptWorkspace, weights: Vector, *, is_earlier: bool = False) -> None:
    as_numpy(workspace.networks).view(np.float32).reshape(2, -1)[int(is_earlier)] = weights.ravel()


@inline
def assess_position(workspace: ScriptWorkspace, world: World) -> float:
    """Player 0's chance to win. The judge keeps each player's outputs."""
    refresh_regions(workspace.regions, world)
    return assess(workspace.judge, world, workspace.context.paths.distances, workspace.regions)


@inline
def summary_of(workspace: ScriptWorkspace) -> Summary:
    """Of the player whose turn it is."""
    return workspace.summaries[workspace.player]


@inline
def type_for(workspace: ScriptWorkspace, role: int) -> int:
    return workspace.context.roles.factions[summary_of(workspace).oldest_type].types[role]


@inline
def steps(workspace: ScriptWorkspace, world: World, cell: int, goal: int) -> int:
    """The walking distance. It is cheapest when the goal is the cell that is asked about most."""
    return distance(workspace.context.paths.distances, world, cell, goal)


@cache
def _frames_into_range(unit_type: UnitType) -> NDArray[np.int64]:
    offsets = np.indices((WIDEST_REACH + 1, WIDEST_REACH + 1)).reshape(2, -1).T
    in_range = offsets[(offsets**2).sum(axis=1) <= unit_type.attack_range**2]
    moves = abs(offsets[:, None] - in_range).sum(axis=2).min(axis=1).reshape(WIDEST_REACH + 1, -1)
    all_round = np.pad(moves, (WIDEST_REACH, 0), "reflect").ravel()
    return np.asarray(all_round * (unit_type.move_time if unit_type.can_move else MAX_NUMBER))
