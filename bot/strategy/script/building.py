"""Which building comes next, who builds it, and where."""

from bot.scripts.roles import BARRACKS, BASE
from bot.strategy.position import FAR_PILE
from bot.strategy.script.features import Intent
from bot.strategy.script.harvesting import can_harvest_from, nearest_pile, steps_to_pile
from bot.strategy.script.plan import BEFORE_BARRACKS, EAGERLY, ONLY_TO_REBUILD, Strategy
from bot.strategy.script.summary import frames_until_income
from bot.strategy.script.walking import head_for
from bot.strategy.script.workspace import (
    MAX_COST,
    NO_WAY,
    ScriptWorkspace,
    steps,
    summary_of,
    type_for,
)
from engine.compiler.jit import inline, kernel
from engine.kernels.legality import can_afford, makes
from engine.kernels.packing import produce, wait
from engine.kernels.regions import region_of
from engine.kernels.tiles import EMPTY, MOBILE, OCCUPIED, UNCLAIMED, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    PRODUCE,
    UnitRecord,
    World,
    cell_at,
    cell_manhattan,
    member,
    spendable,
    type_of,
)

_SITE_RADIUS = 3
_BUILDER_RADIUS = 7
_MAX_BASES = 8
_MAX_BARRACKS = 10
_SURPLUS, _SURPLUS_PER_BARRACKS = 9, 4
"""With so much left after paying for one, more barracks are built than the strategy wants."""
_WORTHWHILE_PILES = 14
_SAFE_LEAD = 4
_EARLY_START = 2
"""A builder sets out when the stock is this much short of a base."""
_STEPS_PER_LOAD = 10
"""A builder walks about this far while a harvester brings in a load."""

# What speaks against a place for the next barracks.
_HOMELESS_COST = 1
_RIVAL_COST = 2
"""For each barracks that the base has already."""
_CUT_OFF_COST = 100

# What speaks against a site at that place.
_STEP_COST = 4
_HAULING_COST = 12
"""For each step between a new base and its pile."""
_CRAMPED_COST = 14
_BOXED_IN_COST = 56
_LANE_COST = 12


@kernel
def choose_project(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    """Set the summary's project, which the stock is saved for, and its builder if it can start."""
    summary = summary_of(workspace)
    summary.project, summary.builder, summary.saved = NONE, NONE, 0
    wants_barracks = _wants_barracks(world, workspace, strategy)
    if _may_expand(workspace, strategy, wants_barracks):
        _plan_base(world, workspace, strategy)
    if summary.project == NONE and wants_barracks:
        _plan_barracks(world, workspace, strategy)
    if summary.project == NONE:
        return
    summary.saved, allowance = world.types[summary.project].cost, 0
    if summary.project == type_for(workspace, BASE) and summary.home_count > 0:
        summary.saved, allowance = (
            summary.saved - _income_on_the_way(world, workspace),
            _EARLY_START,
        )
    if summary.saved - allowance > spendable(world.sides[workspace.player]):
        summary.builder = NONE


@inline
def _income_on_the_way(world: World, workspace: ScriptWorkspace) -> int:
    """Until the builder arrives, and at most the project's price."""
    summary = summary_of(workspace)
    if summary.builder == NONE:
        return 0
    way = steps(workspace, world, world.units[summary.builder].cell, summary.project_place)
    harvesters = min(summary.harvesters_wanted, summary.workers - 1)
    return min(way * harvesters // _STEPS_PER_LOAD, world.types[summary.project].cost)


@kernel
def build_intent(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, worker: UnitRecord
) -> Intent:
    """Its order is `NONE` when there is no site."""
    summary = summary_of(workspace)
    if cell_manhattan(world, worker.cell, summary.project_place) > _BUILDER_RADIUS:
        return head_for(world, workspace, worker, summary.project_place, 1)
    site = _choose_site(world, workspace, strategy, worker)
    if site == NONE:
        return Intent(NONE, NONE)
    if cell_manhattan(world, worker.cell, site) > 1:
        return head_for(world, workspace, worker, site, 1)
    if not can_afford(world, worker.owner, summary.project):
        return Intent(wait(frames_until_income(world, workspace)), NONE)
    return Intent(produce(site, summary.project), NONE)


@inline
def _wants_barracks(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> bool:
    summary, barracks = summary_of(workspace), type_for(workspace, BARRACKS)
    if barracks == NONE or strategy.barracks == summary.barracks == 0:
        return False
    spare = spendable(world.sides[workspace.player]) - world.types[barracks].cost
    if summary.may_add_barracks and spare >= _SURPLUS + _SURPLUS_PER_BARRACKS * summary.barracks:
        return summary.barracks < _MAX_BARRACKS
    if summary.barracks >= strategy.barracks or summary.workers < strategy.workers_before_barracks:
        return False
    if summary.barracks == 0 and summary.harvesters_wanted > 0:
        return strategy.stock_before_barracks == 0 or spare >= strategy.stock_before_barracks
    return spare >= strategy.stock_before_barracks


@inline
def _may_expand(workspace: ScriptWorkspace, strategy: Strategy, wants_barracks: bool) -> bool:
    summary = summary_of(workspace)
    if type_for(workspace, BASE) == NONE or summary.bases_rising > 0 or summary.workers == 0:
        return False
    if summary.home_count == 0:
        return True
    if strategy.expansion == ONLY_TO_REBUILD or summary.home_count >= _MAX_BASES:
        return False
    return strategy.expansion == BEFORE_BARRACKS or not (wants_barracks and summary.barracks == 0)


@inline
def _plan_base(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    summary, base_type = summary_of(workspace), type_for(workspace, BASE)
    for number in range(summary.home_count if strategy.expansion != BEFORE_BARRACKS else 0):
        home = summary.homes[number]
        is_fed = home.pile != NONE and steps(workspace, world, home.cell, home.pile) <= FAR_PILE
        if is_fed and (strategy.expansion != EAGERLY or summary.barracks < strategy.barracks):
            return
    if summary.home_count == 0 and not can_afford(world, workspace.player, base_type):
        return
    origin = _builders_origin(world, workspace)
    place = NONE if origin == NONE else _unserved_pile(world, workspace, origin)
    if place != NONE:
        summary.project, summary.project_place = base_type, place
        summary.builder = _nearest_builder(world, workspace, base_type, place)


@inline
def _builders_origin(world: World, workspace: ScriptWorkspace) -> int:
    """The cell of the oldest base, or else of the oldest worker that could build one."""
    if summary_of(workspace).home_count > 0:
        return summary_of(workspace).homes[0].cell
    builder = _nearest_builder(world, workspace, type_for(workspace, BASE), NONE)
    return NONE if builder == NONE else world.units[builder].cell


@inline
def _unserved_pile(world: World, workspace: ScriptWorkspace, origin: int) -> int:
    """The nearest pile that no base is near, if enough is left in all such piles."""
    summary, piles = summary_of(workspace), world.sides[NOBODY]
    best, least, total = NONE, NO_WAY, 0
    for index in range(piles.count):
        pile, is_served = member(world, piles, index), False
        for number in range(summary.home_count):
            is_served |= (
                steps_to_pile(workspace, world, summary.homes[number].cell, pile) <= FAR_PILE
            )
        way = steps_to_pile(workspace, world, origin, pile)
        is_free = not is_served and can_harvest_from(world, workspace, origin, pile)
        if is_free and not (summary.home_count > 0 and _is_contested(world, workspace, pile, way)):
            total += pile.resources
            if way < least:
                best, least = pile.cell, way
    return best if total >= _WORTHWHILE_PILES else NONE


@inline
def _is_contested(world: World, workspace: ScriptWorkspace, pile: UnitRecord, own_way: int) -> bool:
    """Whether an enemy building is about as near to the pile as we are."""
    enemies = world.sides[1 - workspace.player]
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        is_building = not type_of(world, enemy).can_move
        if (
            is_building
            and steps_to_pile(workspace, world, enemy.cell, pile) <= own_way + _SAFE_LEAD
        ):
            return True
    return False


@kernel
def _nearest_builder(world: World, workspace: ScriptWorkspace, building: int, place: int) -> int:
    """Without a place, the oldest."""
    side, best, least = world.sides[workspace.player], NONE, NO_WAY
    for index in range(side.count):
        unit = member(world, side, index)
        if _can_build(world, unit, building):
            way = 0 if place == NONE else steps(workspace, world, unit.cell, place)
            if way < least:
                best, least = unit.slot, way
    return best


@inline
def _can_build(world: World, unit: UnitRecord, building: int) -> bool:
    unit_type = type_of(world, unit)
    return unit_type.can_harvest and unit.action != PRODUCE and makes(unit_type, building)


@inline
def _plan_barracks(world: World, workspace: ScriptWorkspace, strategy: Strategy) -> None:
    """The builder goes by age, which does not change as it walks."""
    summary, barracks = summary_of(workspace), type_for(workspace, BARRACKS)
    side, least = world.sides[workspace.player], NO_WAY
    for index in range(side.count):
        unit = member(world, side, index)
        if not _can_build(world, unit, barracks):
            continue
        number = summary.home_of[unit.slot]
        place = unit.cell if number == NONE else summary.homes[number].cell
        if cell_manhattan(world, unit.cell, place) > _BUILDER_RADIUS:
            continue
        cost = _HOMELESS_COST if number == NONE else _RIVAL_COST * summary.homes[number].barracks
        cost += _CUT_OFF_COST * (not _has_way_to_enemy(world, workspace, place))
        if cost < least or (cost == least and strategy.youngest_builds):
            summary.project, summary.project_place = barracks, place
            summary.builder, least = unit.slot, cost


@inline
def _has_way_to_enemy(world: World, workspace: ScriptWorkspace, cell: int) -> bool:
    enemies = world.sides[1 - workspace.player]
    for index in range(enemies.count):
        if steps(workspace, world, member(world, enemies, index).cell, cell) < NO_WAY:
            return True
    return False


@inline
def _choose_site(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, worker: UnitRecord
) -> int:
    place, region = summary_of(workspace).project_place, region_of(workspace.regions, worker.cell)
    x, y = world.column[place], world.row[place]
    best, least = NONE, MAX_COST
    for row in range(max(y - _SITE_RADIUS, 0), min(y + _SITE_RADIUS + 1, world.height)):
        for column in range(max(x - _SITE_RADIUS, 0), min(x + _SITE_RADIUS + 1, world.width)):
            site = cell_at(world, column, row)
            if has_mark(world, site, UNCLAIMED) and region_of(workspace.regions, site) == region:
                cost = _site_cost(world, workspace, strategy, worker, site)
                if cost < least:
                    best, least = site, cost
    return best


@inline
def _site_cost(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, worker: UnitRecord, site: int
) -> int:
    place = summary_of(workspace).project_place
    from_place = steps(workspace, world, site, place)
    cost = _STEP_COST * steps(workspace, world, site, worker.cell) + _cramping(world, site)
    if summary_of(workspace).project == type_for(workspace, BASE):
        return cost + _HAULING_COST * from_place
    if workspace.aim.enemy_distance < NO_WAY:
        cost += strategy.barracks_forward * steps(workspace, world, site, workspace.aim.enemy_cell)
    pile = nearest_pile(world, workspace, place)
    if pile != NONE and steps(workspace, world, site, pile) + from_place <= steps(
        workspace, world, place, pile
    ):
        cost += _LANE_COST
    return cost + from_place


@inline
def _cramping(world: World, site: int) -> int:
    """Buildings and piles need their sides free, and so does the new building."""
    cost, exits, openings = 0, 0, 0
    for direction in range(4):
        cell, turn = site + world.steps[direction], world.steps[(direction + 1) & 3]
        if _is_open(world, cell):
            exits += 1
            openings += not (_is_open(world, cell + turn) and _is_open(world, site + turn))
        else:
            cost += _CRAMPED_COST if has_mark(world, cell, OCCUPIED) else 1
    cuts_a_way = openings > 1
    return cost + _BOXED_IN_COST * (exits < 2) + _CRAMPED_COST * cuts_a_way


@inline
def _is_open(world: World, cell: int) -> bool:
    return has_mark(world, cell, EMPTY | MOBILE)
