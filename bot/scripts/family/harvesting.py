"""Who harvests, and where. The workers nearest a base's harvest route are its harvesters."""

from bot.scripts.family.features import Intent
from bot.scripts.family.plan import Strategy
from bot.scripts.family.staff import MAX_COST, NO_WAY, Home, Staff, steps
from bot.scripts.family.walking import head_for
from engine.jit import inline, kernel
from engine.kernels.distances import PILE_TOLL
from engine.kernels.packing import harvest, return_load
from engine.kernels.regions import borders_on, region_of
from engine.kernels.tiles import EMPTY, MOBILE, PILE, has_mark, piece_at
from engine.kernels.world import (
    HARVEST,
    MOVE,
    NOBODY,
    NONE,
    PRODUCE,
    Piece,
    World,
    cell_manhattan,
    kind_of,
    member,
)

_LONGEST_RECALL = 12
"""Workers further off the route than this are left to what they are doing."""
_LOAD_BONUS = 6
_TOWN_RADIUS = 6
_STEPS_PER_EXTRA_HARVESTER = 10

# What speaks against a pile. A step from there to the base costs 1.
_STEP_COST = 2
_DIGGING_COST = 3
"""For each load that is left in it, and each step from there to the enemy."""
_TAKEN_PENALTY = 4
_WALLED_IN_PENALTY = 40


@kernel
def assign_crews(world: World, staff: Staff, strategy: Strategy) -> None:
    briefing, side = staff.briefing, world.sides[staff.briefing.player]
    briefing.harvesters_wanted = 0
    for number in range(briefing.home_count):
        _join_town(world, staff, strategy, number)
    for index in range(side.count):
        piece = member(world, side, index)
        if kind_of(world, piece).can_harvest:
            _assign(world, staff, piece)
        elif piece.kind == staff.context.roles.barracks:
            number = nearest_home(world, staff, piece.cell)
            if number != NONE:
                briefing.homes[number].barracks += 1


@inline
def town_of(staff: Staff, number: int) -> Home:
    return staff.briefing.homes[staff.briefing.homes[number].town]


@kernel
def is_harvester(world: World, staff: Staff, worker: Piece) -> bool:
    """Older workers win ties, so that the crew stays the same."""
    briefing, side = staff.briefing, world.sides[worker.owner]
    number, detour = briefing.home_of[worker.slot], briefing.detour_of[worker.slot]
    if number == NONE or (
        detour > _LONGEST_RECALL and briefing.workers > briefing.harvesters_wanted
    ):
        return False
    ahead = 0
    for index in range(side.count):
        other = member(world, side, index)
        its_home = briefing.home_of[other.slot] if kind_of(world, other).can_harvest else NONE
        if its_home != NONE and briefing.homes[its_home].town == briefing.homes[number].town:
            lead = detour - briefing.detour_of[other.slot]
            ahead += lead > 0 or (lead == 0 and other.serial < worker.serial)
    return ahead < town_of(staff, number).quota


@kernel
def harvest_intent(world: World, staff: Staff, worker: Piece, home: int, digs: bool) -> Intent:
    """Its order is `NONE` when there is nothing to harvest or nowhere to take a load."""
    goal = home if worker.resources != 0 else _choose_pile(world, staff, worker, home, digs)
    if goal in (NONE, worker.cell) or worker.resources < 0:
        return Intent(NONE, NONE)
    if cell_manhattan(world, worker.cell, goal) > 1:
        return head_for(world, staff, worker, goal, 1)
    return Intent(return_load(goal) if worker.resources > 0 else harvest(goal), goal)


@kernel
def nearest_home(world: World, staff: Staff, cell: int) -> int:
    """The number of the nearest base that can be walked to, or `NONE`."""
    best, least, region = NONE, NO_WAY, region_of(staff.regions, cell)
    for number in range(staff.briefing.home_count):
        home = staff.briefing.homes[number].cell
        way = steps(staff, world, cell, home)
        if way < least and region_of(staff.regions, home) == region:
            best, least = number, way
    return best


@kernel
def nearest_pile(world: World, staff: Staff, cell: int) -> int:
    """The cell of the nearest pile that can be walked to, or `NONE`."""
    known, piles = staff.nearest_piles[cell], world.sides[NOBODY]
    if known.version != staff.regions.version:
        known.version, known.cell, least = staff.regions.version, NONE, NO_WAY
        for index in range(piles.count):
            pile = member(world, piles, index)
            way = steps_to_pile(staff, world, cell, pile)
            if way < least and can_harvest_from(world, staff, cell, pile):
                known.cell, least = pile.cell, way
    return known.cell


@inline
def steps_to_pile(staff: Staff, world: World, cell: int, pile: Piece) -> int:
    """By the cell's field, since a map can have far more piles than are worth a field each."""
    way = steps(staff, world, pile.cell, cell) - PILE_TOLL
    return max(way, cell_manhattan(world, cell, pile.cell))


@inline
def can_harvest_from(world: World, staff: Staff, cell: int, pile: Piece) -> bool:
    is_pile = has_mark(world, pile.cell, PILE)
    return is_pile and borders_on(staff.regions, world, pile.cell, region_of(staff.regions, cell))


@inline
def _join_town(world: World, staff: Staff, strategy: Strategy, number: int) -> None:
    briefing, home = staff.briefing, staff.briefing.homes[number]
    home.pile, home.town, home.quota = nearest_pile(world, staff, home.cell), number, 0
    for earlier in range(number):
        if steps(staff, world, briefing.homes[earlier].cell, home.cell) <= _TOWN_RADIUS:
            home.town = briefing.homes[earlier].town
    if home.town != number:
        town_of(staff, number).crew += home.crew
    if home.pile != NONE:
        extra = cell_manhattan(world, home.cell, home.pile) // _STEPS_PER_EXTRA_HARVESTER
        wanted = strategy.harvesters + min(extra, strategy.harvesters - 1)
        town_of(staff, number).quota += wanted
        briefing.harvesters_wanted += wanted


@inline
def _assign(world: World, staff: Staff, worker: Piece) -> None:
    briefing = staff.briefing
    number = briefing.home_of[worker.slot] = nearest_home(world, staff, worker.cell)
    if number == NONE:
        return
    home = briefing.homes[number]
    detour = steps(staff, world, worker.cell, home.cell)
    if home.pile != NONE:
        detour += steps(staff, world, worker.cell, home.pile) - steps(
            staff, world, home.cell, home.pile
        )
    if worker.resources > 0 or worker.action == HARVEST:
        detour = min(detour, 0) - _LOAD_BONUS
    briefing.detour_of[worker.slot] = NO_WAY if worker.action == PRODUCE else detour
    town_of(staff, number).crew += detour <= _LONGEST_RECALL


@inline
def _choose_pile(world: World, staff: Staff, worker: Piece, home: int, digs: bool) -> int:
    piles, best, least = world.sides[NOBODY], NONE, MAX_COST
    for index in range(piles.count):
        pile = member(world, piles, index)
        if _STEP_COST * cell_manhattan(world, worker.cell, pile.cell) >= least:
            continue
        way = steps_to_pile(staff, world, worker.cell, pile)
        cost = _STEP_COST * way
        if digs:
            beyond = steps_to_pile(staff, world, staff.sight.foe, pile)
            cost += _DIGGING_COST * (beyond + pile.resources)
        elif home != NONE:
            cost += steps_to_pile(staff, world, home, pile)
        if cost < least and way > 1:
            cost += _crowding(world, staff, worker, pile)
        if cost < least and can_harvest_from(world, staff, worker.cell, pile):
            best, least = pile.cell, cost
    return best


@inline
def _crowding(world: World, staff: Staff, worker: Piece, pile: Piece) -> int:
    penalty, region = _WALLED_IN_PENALTY, region_of(staff.regions, worker.cell)
    for direction in range(4):
        cell = pile.cell + world.steps[direction]
        if region_of(staff.regions, cell) != region:
            continue
        if has_mark(world, cell, EMPTY):
            return 0
        if has_mark(world, cell, MOBILE):
            occupant = piece_at(world, cell)
            if occupant.action == MOVE:
                return 0
            if kind_of(world, occupant).can_harvest:
                penalty = _TAKEN_PENALTY
    return penalty
