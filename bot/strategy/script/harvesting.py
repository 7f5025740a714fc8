"""Who harvests, and where. The workers nearest a base's harvest route are its harvesters."""

from bot.scripts.roles import BARRACKS
from bot.strategy.script.features import Intent
from bot.strategy.script.neighbours import list_side_near
from bot.strategy.script.plan import Strategy
from bot.strategy.script.walking import head_for
from bot.strategy.script.workspace import (
    MAX_COST,
    NO_WAY,
    Home,
    ScriptWorkspace,
    Summary,
    steps,
    summary_of,
    type_for,
)
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.kernels.distances import PILE_TOLL
from engine.kernels.packing import harvest, return_load
from engine.kernels.regions import borders_on, region_of
from engine.kernels.tiles import EMPTY, LEAVING, MOBILE, PILE, UNCLAIMED, has_mark, unit_at
from engine.kernels.world import (
    HARVEST,
    NOBODY,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    manhattan,
    member,
    type_of,
)

_LONGEST_RECALL = 20
"""Workers further off the route than this are left to what they are doing."""
_LOAD_BONUS = 6
_CLUSTER_RADIUS = 9
_DETOUR_SHIFT, _CLUSTER_SHIFT = 32, 52
_STEPS_PER_EXTRA_HARVESTER = 10
_MUCH_NEARER = 5

# What speaks against a pile. A step from there to the base costs 1.
_STEP_COST = 10
_DIGGING_COST = 12
"""For each load that is left in it, and each step from there to the enemy."""
_MOST_LOADS = 1000
_TAKEN_PENALTY = 25
_WALLED_IN_PENALTY = 200


@kernel
def assign_harvesters(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    summary, side = summary_of(workspace), world.sides[workspace.player]
    summary.harvesters_wanted = summary.rank_count = 0
    for number in range(summary.home_count):
        _join_cluster(world, workspace, strategy, number)
    for index in range(side.count):
        unit = member(world, side, index)
        if type_of(world, unit).can_harvest:
            _assign(world, workspace, unit)
        elif unit.type == type_for(workspace, BARRACKS):
            number = nearest_home(world, workspace, unit.cell)
            if number != NONE:
                summary.homes[number].barracks += 1


@inline
def cluster_of(workspace: ScriptWorkspace, number: int) -> Home:
    return summary_of(workspace).homes[summary_of(workspace).homes[number].cluster]


@kernel
def is_harvester(workspace: ScriptWorkspace, worker: UnitRecord) -> bool:
    """Older workers win ties, so that the set of harvesters stays the same."""
    summary = summary_of(workspace)
    number, detour = summary.home_of[worker.slot], summary.detour_of[worker.slot]
    if number == NONE or (detour > _LONGEST_RECALL and summary.workers > summary.harvesters_wanted):
        return False
    rank, ahead = _rank(summary, worker), 0
    first = rank >> _CLUSTER_SHIFT << _CLUSTER_SHIFT
    for index in range(summary.rank_count):
        ahead += (summary.ranks[index] >= first) & (summary.ranks[index] < rank)
    return ahead < cluster_of(workspace, number).quota


@kernel
def harvest_intent(
    world: World, workspace: ScriptWorkspace, worker: UnitRecord, home: int, digs: bool
) -> Intent:
    """Its order is `NONE` when there is nothing to harvest or nowhere to take a load."""
    goal = home if worker.resources != 0 else _choose_pile(world, workspace, worker, home, digs)
    if goal in (NONE, worker.cell) or worker.resources < 0:
        return Intent(NONE, NONE)
    if cell_manhattan(world, worker.cell, goal) > 1:
        return head_for(world, workspace, worker, goal, 1)
    return Intent(return_load(goal) if worker.resources > 0 else harvest(goal), goal)


@inline
def nearest_home(world: World, workspace: ScriptWorkspace, cell: int) -> int:
    """The number of the nearest base that can be walked to, or `NONE`."""
    summary = summary_of(workspace)
    known = summary.nearest_homes[cell]
    is_known = known.regions_version == workspace.regions.version
    if not (is_known and known.homes_digest == summary.homes_digest):
        known.regions_version, known.homes_digest = workspace.regions.version, summary.homes_digest
        known.number = _find_nearest_home(world, workspace, cell)
    return known.number


@kernel
def _find_nearest_home(world: World, workspace: ScriptWorkspace, cell: int) -> int:
    summary, region = summary_of(workspace), region_of(workspace.regions, cell)
    best, least = NONE, NO_WAY
    for number in range(summary.home_count):
        home = summary.homes[number].cell
        way = steps(workspace, world, cell, home)
        if way < least and region_of(workspace.regions, home) == region:
            best, least = number, way
    return best


@kernel
def nearest_pile(world: World, workspace: ScriptWorkspace, cell: int) -> int:
    """The cell of the nearest pile that can be walked to, or `NONE`."""
    known, piles = workspace.nearest_piles[cell], world.sides[NOBODY]
    if known.version != workspace.regions.version:
        known.version, known.cell, least = workspace.regions.version, NONE, NO_WAY
        for index in range(piles.count):
            pile = member(world, piles, index)
            way = steps_to_pile(workspace, world, cell, pile)
            if way < least and can_harvest_from(world, workspace, cell, pile):
                known.cell, least = pile.cell, way
    return known.cell


@inline
def steps_to_pile(workspace: ScriptWorkspace, world: World, cell: int, pile: UnitRecord) -> int:
    """Uses the cell's distance field, since a map can have too many piles for a field each."""
    way = steps(workspace, world, pile.cell, cell) - PILE_TOLL
    return max(way, cell_manhattan(world, cell, pile.cell))


@inline
def can_harvest_from(world: World, workspace: ScriptWorkspace, cell: int, pile: UnitRecord) -> bool:
    is_pile = has_mark(world, pile.cell, PILE)
    return is_pile and borders_on(
        workspace.regions, world, pile.cell, region_of(workspace.regions, cell)
    )


@inline
def _join_cluster(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, number: int
) -> None:
    summary, home = summary_of(workspace), summary_of(workspace).homes[number]
    home.pile, home.cluster, home.quota = nearest_pile(world, workspace, home.cell), number, 0
    home.workers, home.barracks = int(home.is_training), 0
    for earlier in range(number):
        if steps(workspace, world, summary.homes[earlier].cell, home.cell) <= _CLUSTER_RADIUS:
            home.cluster = summary.homes[earlier].cluster
    if home.cluster != number:
        cluster_of(workspace, number).workers += home.workers
    if home.pile != NONE:
        extra = cell_manhattan(world, home.cell, home.pile) // _STEPS_PER_EXTRA_HARVESTER
        wanted = strategy.harvesters + max(min(extra, strategy.harvesters - 1), 0)
        if extra > 0 and _is_served_better(world, summary, home):
            wanted = min(wanted, 1)
        cluster_of(workspace, number).quota += wanted
        summary.harvesters_wanted += wanted


@inline
def _is_served_better(world: World, summary: Summary, home: Home) -> bool:
    """Whether another base is much nearer to its pile."""
    limit, found = cell_manhattan(world, home.cell, home.pile) - _MUCH_NEARER, False
    for number in range(summary.home_count):
        found |= cell_manhattan(world, summary.homes[number].cell, home.pile) < limit
    return found


@inline
def _assign(world: World, workspace: ScriptWorkspace, worker: UnitRecord) -> None:
    summary = summary_of(workspace)
    number = summary.home_of[worker.slot] = nearest_home(world, workspace, worker.cell)
    if number == NONE:
        return
    home = summary.homes[number]
    detour = steps(workspace, world, worker.cell, home.cell)
    if home.pile != NONE:
        detour += steps(workspace, world, worker.cell, home.pile) - steps(
            workspace, world, home.cell, home.pile
        )
    if worker.resources > 0 or worker.action == HARVEST:
        detour = min(detour, 0) - _LOAD_BONUS
    summary.detour_of[worker.slot] = NO_WAY if worker.action == PRODUCE else detour
    cluster_of(workspace, number).workers += detour <= _LONGEST_RECALL
    summary.ranks[summary.rank_count] = _rank(summary, worker)
    summary.rank_count += 1


@inline
def _rank(summary: Summary, worker: UnitRecord) -> int:
    """Sorts by cluster, then by detour, then by age."""
    cluster = summary.homes[summary.home_of[worker.slot]].cluster
    detour = max(summary.detour_of[worker.slot] + NO_WAY, 0)
    return (cluster << _CLUSTER_SHIFT) + (detour << _DETOUR_SHIFT) + worker.serial


@inline
def _choose_pile(
    world: World, workspace: ScriptWorkspace, worker: UnitRecord, home: int, digs: bool
) -> int:
    """The base's own pile is tried first, since it rules most others out."""
    found, least, hauls = workspace.found, MAX_COST, home != NONE and not digs
    best = nearest_pile(world, workspace, home) if hauls else NONE
    if best != NONE:
        least = _pile_cost(world, workspace, worker, unit_at(world, best), home, digs, least)
        best = best if least < MAX_COST else NONE
    list_side_near(world, workspace, NOBODY, worker.cell, (least - 1) // _STEP_COST)
    for index in range(found.count):
        pile = world.units[found.slots[index]]
        bound = _STEP_COST * manhattan(worker, pile)
        bound += cell_manhattan(world, home, pile.cell) if hauls else 0
        if (bound < least) & (pile.cell != best):
            cost = _pile_cost(world, workspace, worker, pile, home, digs, least)
            best, least = either(cost < least, pile.cell, best), min(cost, least)
    return best


@inline
def _pile_cost(
    world: World,
    workspace: ScriptWorkspace,
    worker: UnitRecord,
    pile: UnitRecord,
    home: int,
    digs: bool,
    to_beat: int,
) -> int:
    """`MAX_COST` unless it is below `to_beat`."""
    way = steps_to_pile(workspace, world, worker.cell, pile)
    cost = _STEP_COST * way
    if digs:
        beyond = steps_to_pile(workspace, world, workspace.aim.enemy_cell, pile)
        cost += _DIGGING_COST * (beyond + min(pile.resources, _MOST_LOADS))
    elif home != NONE:
        cost += steps_to_pile(workspace, world, home, pile)
    if cost < to_beat and way > 1:
        cost += _crowding(world, workspace, worker, pile)
    is_better = cost < to_beat and can_harvest_from(world, workspace, worker.cell, pile)
    return cost if is_better else MAX_COST


@inline
def _crowding(
    world: World, workspace: ScriptWorkspace, worker: UnitRecord, pile: UnitRecord
) -> int:
    penalty, region = _WALLED_IN_PENALTY, region_of(workspace.regions, worker.cell)
    for direction in range(4):
        cell = pile.cell + world.steps[direction]
        if region_of(workspace.regions, cell) != region:
            continue
        if has_mark(world, cell, UNCLAIMED | LEAVING):
            return 0
        has_worker = (
            has_mark(world, cell, MOBILE) and type_of(world, unit_at(world, cell)).can_harvest
        )
        if has_worker or has_mark(world, cell, EMPTY):
            penalty = _TAKEN_PENALTY
    return penalty
