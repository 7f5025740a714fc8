"""Which orders a unit may be given."""

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.packing import (
    action_of,
    attack,
    claims_cell,
    harvest,
    move,
    produce,
    product_of,
    return_load,
    target_of,
    wait,
)
from engine.kernels.tiles import EMPTY, PILE, STOCKPILE, UNCLAIMED, has_mark, owned_by
from engine.kernels.world import (
    ATTACK,
    HARVEST,
    MOVE,
    PRODUCE,
    RETURN,
    TypeRecord,
    UnitRecord,
    World,
    cell_squared_distance,
    enemies_of,
    member,
    spendable,
    squared_distance,
    type_of,
)
from engine.limits import MAX_TYPES, MAX_UNITS

LISTED_WAIT = 10
"""The frames of the one wait that a list of legal orders offers, as in microRTS."""
MAX_CHOICES = MAX_UNITS + 4 * (MAX_TYPES + 2) + 1


class Choices(Record):
    """The orders open to one unit."""

    count: int
    orders: Array[int] = array(int, MAX_CHOICES)


@inline
def offer(choices: Choices, order: int) -> None:
    choices.orders[choices.count] = order
    choices.count += 1


@kernel
def is_legal(world: World, unit: UnitRecord, order: int) -> bool:
    """Legality ignores orders under way. Only an attack may aim further than a neighbour."""
    unit_type, action, cell = type_of(world, unit), action_of(order), target_of(order)
    if action == MOVE:
        return unit_type.can_move and has_mark(world, cell, EMPTY)
    if action == HARVEST:
        return unit_type.can_harvest and unit.resources == 0 and has_mark(world, cell, PILE)
    if action == RETURN:
        is_own = has_mark(world, cell, owned_by(unit.owner)) and has_mark(world, cell, STOCKPILE)
        return unit_type.can_harvest and unit.resources > 0 and is_own
    if action == PRODUCE:
        affordable = world.types[product_of(order)].cost <= world.sides[unit.owner].stock
        return affordable and makes(unit_type, product_of(order)) and has_mark(world, cell, EMPTY)
    if action == ATTACK:
        in_range = cell_squared_distance(world, unit.cell, cell) <= unit_type.range_squared
        return unit_type.can_attack and in_range and has_mark(world, cell, owned_by(1 - unit.owner))
    return True


@inline
def makes(unit_type: TypeRecord, product: int) -> bool:
    found = False
    for index in range(unit_type.product_count):
        found |= unit_type.products[index] == product
    return found


@inline
def fits(world: World, unit: UnitRecord, order: int) -> bool:
    """Whether a legal order needs no cell and no resources that orders under way have claimed."""
    action = action_of(order)
    if not claims_cell(action):
        return True
    if action == PRODUCE and not can_afford(world, unit.owner, product_of(order)):
        return False
    return has_mark(world, target_of(order), UNCLAIMED)


@inline
def can_afford(world: World, player: int, product: int) -> bool:
    return world.types[product].cost <= spendable(world.sides[player])


@kernel
def list_legal_orders(world: World, unit: UnitRecord, choices: Choices) -> None:
    unit_type = type_of(world, unit)
    choices.count = 0
    if unit_type.can_attack:
        _offer_attacks(world, unit, choices)
    for direction in range(4):
        cell = unit.cell + world.steps[direction]
        if has_mark(world, cell, EMPTY):
            _offer_uses_of_cell(world, unit, cell, choices)
        elif unit_type.can_harvest:
            haul = harvest(cell) if unit.resources == 0 else return_load(cell)
            if is_legal(world, unit, haul):
                offer(choices, haul)
    offer(choices, wait(LISTED_WAIT))


@inline
def _offer_attacks(world: World, unit: UnitRecord, choices: Choices) -> None:
    enemies = enemies_of(world, unit)
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        if squared_distance(unit, enemy) <= type_of(world, unit).range_squared:
            offer(choices, attack(enemy.cell))


@inline
def _offer_uses_of_cell(world: World, unit: UnitRecord, cell: int, choices: Choices) -> None:
    unit_type = type_of(world, unit)
    if unit_type.can_move:
        offer(choices, move(cell))
    for index in range(unit_type.product_count):
        product = unit_type.products[index]
        if world.types[product].cost <= world.sides[unit.owner].stock:
            offer(choices, produce(cell, product))
