"""Which building comes next, who builds it, and where."""

from bot.scripts.family.features import Intent
from bot.scripts.family.harvesting import can_harvest_from, nearest_pile, steps_to_pile
from bot.scripts.family.plan import EAGERLY, ONLY_TO_REBUILD, Strategy
from bot.scripts.family.staff import MAX_COST, NO_WAY, Staff, steps
from bot.scripts.family.walking import head_for
from engine.jit import inline, kernel
from engine.kernels.legality import can_afford, makes
from engine.kernels.packing import produce, wait
from engine.kernels.regions import region_of
from engine.kernels.tiles import EMPTY, MOBILE, OCCUPIED, UNCLAIMED, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    PRODUCE,
    Piece,
    World,
    cell_at,
    cell_manhattan,
    kind_of,
    member,
    spendable,
)

_SITE_RADIUS = 3
_BUILDER_RADIUS = 7
_FAR_PILE = 7
"""A pile further than this from every base is worth a base of its own."""
_MAX_BASES = 4
_WORTHWHILE_PILES = 14
_SAFE_LEAD = 4
_EARLY_START = 2
"""A settler sets out when the stock is this much short of a base."""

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
def choose_project(world: World, staff: Staff, strategy: Strategy) -> None:
    """Set the briefing's project, which the stock is saved for, and its builder if it can start."""
    briefing, roles = staff.briefing, staff.context.roles
    briefing.project = briefing.builder = NONE
    wants_barracks = _wants_barracks(world, staff, strategy)
    if _may_expand(staff, strategy, wants_barracks):
        _plan_base(world, staff, strategy)
    if briefing.project == NONE and wants_barracks:
        _plan_barracks(world, staff, strategy)
    if briefing.project != NONE:
        short = world.kinds[briefing.project].cost - spendable(world.sides[briefing.player])
        if short > (_EARLY_START if briefing.project == roles.depot and briefing.home_count else 0):
            briefing.builder = NONE


@kernel
def build_intent(world: World, staff: Staff, strategy: Strategy, worker: Piece) -> Intent:
    """Its order is `NONE` when there is no site."""
    briefing = staff.briefing
    if cell_manhattan(world, worker.cell, briefing.project_place) > _BUILDER_RADIUS:
        return head_for(world, staff, worker, briefing.project_place, 1)
    site = _choose_site(world, staff, strategy, worker)
    if site == NONE:
        return Intent(NONE, NONE)
    if cell_manhattan(world, worker.cell, site) > 1:
        return head_for(world, staff, worker, site, 1)
    if not can_afford(world, worker.owner, briefing.project):
        return Intent(wait(briefing.next_income - world.time), NONE)
    return Intent(produce(site, briefing.project), NONE)


@inline
def _wants_barracks(world: World, staff: Staff, strategy: Strategy) -> bool:
    briefing, barracks = staff.briefing, staff.context.roles.barracks
    if barracks == NONE or briefing.barracks >= strategy.barracks:
        return False
    if briefing.workers < strategy.workers_before_barracks:
        return False
    spare = spendable(world.sides[briefing.player]) - world.kinds[barracks].cost
    if briefing.barracks == 0 and briefing.harvesters_wanted > 0:
        return strategy.stock_before_barracks == 0 or spare >= strategy.stock_before_barracks
    return spare >= strategy.stock_before_barracks


@inline
def _may_expand(staff: Staff, strategy: Strategy, wants_barracks: bool) -> bool:
    briefing = staff.briefing
    if staff.context.roles.depot == NONE or briefing.bases_rising > 0 or briefing.workers == 0:
        return False
    if briefing.home_count == 0:
        return True
    return (
        strategy.expansion != ONLY_TO_REBUILD
        and briefing.home_count < _MAX_BASES
        and not (wants_barracks and briefing.barracks == 0)
    )


@inline
def _plan_base(world: World, staff: Staff, strategy: Strategy) -> None:
    briefing, depot = staff.briefing, staff.context.roles.depot
    for number in range(briefing.home_count):
        home = briefing.homes[number]
        is_fed = home.pile != NONE and steps(staff, world, home.cell, home.pile) <= _FAR_PILE
        if is_fed and (strategy.expansion != EAGERLY or briefing.barracks < strategy.barracks):
            return
    if briefing.home_count == 0 and not can_afford(world, briefing.player, depot):
        return
    origin = _settlers_origin(world, staff)
    place = NONE if origin == NONE else _unserved_pile(world, staff, origin)
    if place != NONE:
        briefing.project, briefing.project_place = depot, place
        briefing.builder = _nearest_builder(world, staff, depot, place)


@inline
def _settlers_origin(world: World, staff: Staff) -> int:
    """The cell of the oldest base, or else of the oldest worker that could build one."""
    if staff.briefing.home_count > 0:
        return staff.briefing.homes[0].cell
    settler = _nearest_builder(world, staff, staff.context.roles.depot, NONE)
    return NONE if settler == NONE else world.pieces[settler].cell


@inline
def _unserved_pile(world: World, staff: Staff, origin: int) -> int:
    """The nearest pile that no base is near, if enough is left in all such piles."""
    briefing, piles = staff.briefing, world.sides[NOBODY]
    best, least, total = NONE, NO_WAY, 0
    for index in range(piles.count):
        pile, is_served = member(world, piles, index), False
        for number in range(briefing.home_count):
            is_served |= steps_to_pile(staff, world, briefing.homes[number].cell, pile) <= _FAR_PILE
        way = steps_to_pile(staff, world, origin, pile)
        is_free = not is_served and can_harvest_from(world, staff, origin, pile)
        if is_free and not (briefing.home_count > 0 and _is_contested(world, staff, pile, way)):
            total += pile.resources
            if way < least:
                best, least = pile.cell, way
    return best if total >= _WORTHWHILE_PILES else NONE


@inline
def _is_contested(world: World, staff: Staff, pile: Piece, own_way: int) -> bool:
    """Whether an enemy building is about as near to the pile as we are."""
    enemies = world.sides[1 - staff.briefing.player]
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        is_building = not kind_of(world, enemy).can_move
        if is_building and steps_to_pile(staff, world, enemy.cell, pile) <= own_way + _SAFE_LEAD:
            return True
    return False


@kernel
def _nearest_builder(world: World, staff: Staff, building: int, place: int) -> int:
    """Without a place, the oldest."""
    side, best, least = world.sides[staff.briefing.player], NONE, NO_WAY
    for index in range(side.count):
        piece = member(world, side, index)
        if _can_build(world, piece, building):
            way = 0 if place == NONE else steps(staff, world, piece.cell, place)
            if way < least:
                best, least = piece.slot, way
    return best


@inline
def _can_build(world: World, piece: Piece, building: int) -> bool:
    kind = kind_of(world, piece)
    return kind.can_harvest and piece.action != PRODUCE and makes(kind, building)


@inline
def _plan_barracks(world: World, staff: Staff, strategy: Strategy) -> None:
    """The builder goes by age, which does not change as it walks."""
    briefing, barracks = staff.briefing, staff.context.roles.barracks
    side, least = world.sides[briefing.player], NO_WAY
    for index in range(side.count):
        piece = member(world, side, index)
        if not _can_build(world, piece, barracks):
            continue
        number = briefing.home_of[piece.slot]
        place = piece.cell if number == NONE else briefing.homes[number].cell
        if cell_manhattan(world, piece.cell, place) > _BUILDER_RADIUS:
            continue
        cost = _HOMELESS_COST if number == NONE else _RIVAL_COST * briefing.homes[number].barracks
        cost += _CUT_OFF_COST * (not _has_way_to_enemy(world, staff, place))
        if cost < least or (cost == least and strategy.youngest_builds):
            briefing.project, briefing.project_place = barracks, place
            briefing.builder, least = piece.slot, cost


@inline
def _has_way_to_enemy(world: World, staff: Staff, cell: int) -> bool:
    enemies = world.sides[1 - staff.briefing.player]
    for index in range(enemies.count):
        if steps(staff, world, member(world, enemies, index).cell, cell) < NO_WAY:
            return True
    return False


@inline
def _choose_site(world: World, staff: Staff, strategy: Strategy, worker: Piece) -> int:
    place, region = staff.briefing.project_place, region_of(staff.regions, worker.cell)
    x, y = world.column[place], world.row[place]
    best, least = NONE, MAX_COST
    for row in range(max(y - _SITE_RADIUS, 0), min(y + _SITE_RADIUS + 1, world.height)):
        for column in range(max(x - _SITE_RADIUS, 0), min(x + _SITE_RADIUS + 1, world.width)):
            site = cell_at(world, column, row)
            if has_mark(world, site, UNCLAIMED) and region_of(staff.regions, site) == region:
                cost = _site_cost(world, staff, strategy, worker, site)
                if cost < least:
                    best, least = site, cost
    return best


@inline
def _site_cost(world: World, staff: Staff, strategy: Strategy, worker: Piece, site: int) -> int:
    place = staff.briefing.project_place
    from_place = steps(staff, world, site, place)
    cost = _STEP_COST * steps(staff, world, site, worker.cell) + _cramping(world, site)
    if staff.briefing.project == staff.context.roles.depot:
        return cost + _HAULING_COST * from_place
    if staff.sight.foe_distance < NO_WAY:
        cost += strategy.barracks_forward * steps(staff, world, site, staff.sight.foe)
    pile = nearest_pile(world, staff, place)
    if pile != NONE and steps(staff, world, site, pile) + from_place <= steps(
        staff, world, place, pile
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
