"""What the script works with besides the world. None of it outlives a real frame, but bandits."""

from typing import NamedTuple

import numpy as np

from bot.scripts.context import Context, set_up_context
from bot.scripts.roles import SOLDIER_ROLES
from bot.strategy.script.bandits import BanditTable
from bot.strategy.script.dense_network import DenseWorkspace, set_up_dense
from bot.strategy.script.initiative import Duels, set_up_duels
from bot.strategy.script.policy import MAX_NEIGHBOURS, SIGHT, Activations, Policy
from bot.strategy.script.roster import Found, Roster
from bot.strategy.script.trajectory import Trajectory
from bot.strategy.value import Judge, set_up_judge
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.compiler.vectors import Vector
from engine.kernels.distances import distance, update_distances
from engine.kernels.regions import Regions, label_regions
from engine.kernels.world import MAX_CELLS, World
from engine.limits import MAX_UNITS
from engine.state import State

NO_WAY = 30_000
"""Distances from here up mean that walls part the two cells."""
MAX_COST = 8 * NO_WAY
"""A site or a pile that costs this much is never chosen."""
MAX_HOMES = 64
UNBORN = 6
"""In place of the action of a neighbour that is still being made."""

_LOOKAHEAD = 5
_CROWD_RADIUS = 5


class Networks(NamedTuple):
    policy: Vector
    value: Vector
    dense: Vector | None = None
    """For each class of fighter: a row for each feature, and then the output's weights."""


class Intent(NamedTuple):
    """What a unit would do if nobody could hurt it."""

    order: int
    goal: int
    """The cell that it is heading for, or `NONE`."""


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
    builder: int
    rank_count: int
    ranks: Array[int] = array(int, MAX_UNITS)
    """Of the workers that have a home."""
    home_of: Array[int] = array(int, MAX_UNITS)
    detour_of: Array[int] = array(int, MAX_UNITS)
    """For each worker's slot: its home, and how far it is from that home's harvest route."""
    nearest_homes: Array[NearestHome] = array(NearestHome, MAX_CELLS)


class Neighbour(Record):
    """A unit nearby, where its order under way leaves it."""

    slot: int
    type: int
    cell: int
    gap: int
    hp: int
    """After the hits that friends have aimed at it."""
    action: int
    target: int
    delay: int
    """The frames until it is idle."""
    is_open: bool
    """Whether it can walk over without a long detour."""
    is_threat: bool


class Scan(Record):
    """What one unit makes of its neighbours."""

    victim: int
    other_victim: int
    """The numbers of the two best enemies that an attack now would hit, or `NONE`."""
    nearest_threat: int
    has_enemy_in_range: bool
    is_at_work: bool
    armed_distance: int
    damage_due: int
    """From attacks on the unit's cell that are under way."""
    hold_frames: int
    enemy_count: int
    count: int
    neighbours: Array[Neighbour] = array(Neighbour, MAX_NEIGHBOURS)
    """Enemies first."""
    entry_of: Array[int] = array(int, MAX_UNITS)
    """An enemy's number among the neighbours, by its slot."""


class Aim(Record):
    target: int
    """The slot of the best enemy to go for, or `NONE`."""
    cost: int
    enemy_cell: int
    enemy_distance: int
    """The cell of the nearest enemy, even beyond piles, and the way there."""


class GivenOrder(Record):
    turn: int
    order: int


class NearestPile(Record):
    version: int
    cell: int


class ScriptWorkspace(Record):
    # Vectors come first, where they are aligned.
    policies: Array[Policy] = array(Policy, 2)
    activations: Activations
    rosters: Array[Roster] = array(Roster, 2)
    duels: Duels

    judge: Judge
    seed: int
    """The seed of all chance in the scripts."""
    sight: int
    player: int
    turn: int
    is_dense: Array[int] = array(np.uint8, 2)
    """Whether the dense networks stand in for each policy, where nothing is searched."""
    aim: Aim
    scan: Scan
    found: Found
    given: Array[GivenOrder] = array(GivenOrder, MAX_UNITS)
    summaries: Array[Summary] = array(Summary, 2)
    dense: DenseWorkspace
    log: Trajectory
    bandits: BanditTable
    regions: Regions
    nearest_piles: Array[NearestPile] = array(NearestPile, MAX_CELLS)
    context: Context


def new_workspace(state: State, networks: Networks) -> ScriptWorkspace:
    """For the games on one map."""
    workspace, types = ScriptWorkspace.new(), state.table.types
    context = workspace.context
    set_up_context(context, state.table)
    context.paths.lookahead, context.paths.crowd_radius = _LOOKAHEAD, _CROWD_RADIUS
    set_up_judge(workspace.judge, state, networks.value)
    # On a diagonal, a range is up to the root of 2 times as many steps.
    workspace.sight = max(SIGHT, *(each.attack_range * 3 // 2 + 3 for each in types))
    set_up_duels(workspace.duels, state.table)
    set_policy(workspace, 0, networks.policy)
    if networks.dense is not None:
        workspace.is_dense[0] = True
        set_up_dense(workspace.dense, state.table, networks.dense)
    return workspace


def set_policy(workspace: ScriptWorkspace, number: int, weights: Vector) -> None:
    as_numpy(workspace.policies)[number : number + 1].view(np.float32)[:] = weights


@kernel
def update_terrain(workspace: ScriptWorkspace, world: World) -> None:
    """Call for each real state. Simulations from it keep its fields and labels."""
    distances = workspace.context.paths.distances
    before = distances.piles_digest
    update_distances(distances, world)
    if distances.piles_digest != before:
        label_regions(workspace.regions, world)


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
