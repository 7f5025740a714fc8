"""Which orders a piece may be given."""

from engine.jit import inline, kernel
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
    Kind,
    Piece,
    World,
    cell_squared_distance,
    enemies_of,
    kind_of,
    member,
    spendable,
    squared_distance,
)
from engine.limits import MAX_TYPES, MAX_UNITS
from engine.records import Array, Record, array

LISTED_WAIT = 10
"""The frames of the one wait that a list of legal orders offers, as in microRTS."""
MAX_CHOICES = MAX_UNITS + 4 * (MAX_TYPES + 2) + 1


class Choices(Record):
    """The orders open to one piece."""

    count: int
    orders: Array[int] = array(int, MAX_CHOICES)


@inline
def offer(choices: Choices, order: int) -> None:
    choices.orders[choices.count] = order
    choices.count += 1


@kernel
def is_legal(world: World, piece: Piece, order: int) -> bool:
    """Legality ignores orders under way. Only an attack may aim further than a neighbour."""
    kind, action, cell = kind_of(world, piece), action_of(order), target_of(order)
    if action == MOVE:
        return kind.can_move and has_mark(world, cell, EMPTY)
    if action == HARVEST:
        return kind.can_harvest and piece.resources == 0 and has_mark(world, cell, PILE)
    if action == RETURN:
        is_own = has_mark(world, cell, owned_by(piece.owner)) and has_mark(world, cell, STOCKPILE)
        return kind.can_harvest and piece.resources > 0 and is_own
    if action == PRODUCE:
        affordable = world.kinds[product_of(order)].cost <= world.sides[piece.owner].stock
        return affordable and makes(kind, product_of(order)) and has_mark(world, cell, EMPTY)
    if action == ATTACK:
        in_range = cell_squared_distance(world, piece.cell, cell) <= kind.range_squared
        return kind.can_attack and in_range and has_mark(world, cell, owned_by(1 - piece.owner))
    return True


@inline
def makes(kind: Kind, product: int) -> bool:
    found = False
    for index in range(kind.product_count):
        found |= kind.products[index] == product
    return found


@inline
def fits(world: World, piece: Piece, order: int) -> bool:
    """Whether a legal order needs no cell and no resources that orders under way have claimed."""
    action = action_of(order)
    if not claims_cell(action):
        return True
    if action == PRODUCE and not can_afford(world, piece.owner, product_of(order)):
        return False
    return has_mark(world, target_of(order), UNCLAIMED)


@inline
def can_afford(world: World, player: int, product: int) -> bool:
    return world.kinds[product].cost <= spendable(world.sides[player])


@kernel
def list_legal_orders(world: World, piece: Piece, choices: Choices) -> None:
    kind = kind_of(world, piece)
    choices.count = 0
    if kind.can_attack:
        _offer_attacks(world, piece, choices)
    for direction in range(4):
        cell = piece.cell + world.steps[direction]
        if has_mark(world, cell, EMPTY):
            _offer_uses_of_cell(world, piece, cell, choices)
        elif kind.can_harvest:
            errand = harvest(cell) if piece.resources == 0 else return_load(cell)
            if is_legal(world, piece, errand):
                offer(choices, errand)
    offer(choices, wait(LISTED_WAIT))


@inline
def _offer_attacks(world: World, piece: Piece, choices: Choices) -> None:
    enemies = enemies_of(world, piece)
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        if squared_distance(piece, enemy) <= kind_of(world, piece).range_squared:
            offer(choices, attack(enemy.cell))


@inline
def _offer_uses_of_cell(world: World, piece: Piece, cell: int, choices: Choices) -> None:
    kind = kind_of(world, piece)
    if kind.can_move:
        offer(choices, move(cell))
    for index in range(kind.product_count):
        product = kind.products[index]
        if world.kinds[product].cost <= world.sides[piece.owner].stock:
            offer(choices, produce(cell, product))
