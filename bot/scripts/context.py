"""What scripts work with besides the world: roles, paths, dice and room for a turn's orders."""

from bot.scripts.roles import Roles, assign_roles
from engine.jit import inline, kernel
from engine.kernels.dice import Dice, seed_dice
from engine.kernels.issuing import issue_legal
from engine.kernels.paths import Paths
from engine.kernels.starting import stake_claims, withdraw_claims
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import Piece, World
from engine.limits import MAX_UNITS
from engine.records import Array, Record, array, as_numpy
from engine.table import Table

_WORK_OF_ORDER = 200
"""Besides looking at every other unit."""
_LEAST_ORDERS = 16


class Census(Record):
    """One player's pieces, counted once for all its scripts."""

    depots: int
    barracks: int
    workers: int
    first_worker: int
    second_worker: int
    centre: int
    """The cell at the centroid of its mobile units."""
    doomed_by: Array[int] = array(int, MAX_UNITS)
    """The damage that NOKAV has assigned to each enemy slot in this turn."""


class Given(Record):
    slot: int
    order: int


class Orders(Record):
    """Orders that are chosen but not yet issued, so that the other player cannot see them."""

    count: int
    given: Array[Given] = array(Given, MAX_UNITS)


class Context(Record):
    roles: Roles
    authors_rushes: bool
    """Whether the rushes are those of Moraes et al., and not microRTS's."""
    dice: Dice
    census: Census
    orders: Orders
    paths: Paths


def new_context(table: Table, *seed: object) -> Context:
    """A context for the games on one map."""
    context = Context.new()
    set_up_context(context, table, *seed)
    return context


def set_up_context(context: Context, table: Table, *seed: object) -> None:
    assign_roles(context.roles, table)
    seed_dice(context.dice, "scripts", *seed)
    context.paths.lookahead, context.paths.crowd_radius = 8, 8


def listed(orders: Orders) -> list[tuple[int, int]]:
    """The (slot, order) pairs, for Python."""
    return list(as_numpy(orders.given)[: orders.count].tolist())


@inline
def timer_of(context: Context) -> Timer:
    return context.paths.distances.timer


@inline
def must_end_turn(world: World, context: Context, orders_given: int) -> bool:
    """Call before each order. A turn that runs out of time leaves its other units idle."""
    work = _WORK_OF_ORDER + world.sides[0].count + world.sides[1].count
    return count_work(timer_of(context), work) and orders_given >= _LEAST_ORDERS


@inline
def give(world: World, orders: Orders, piece: Piece, order: int) -> None:
    """Choose an order that is legal and fits. Its claims hold until `conceal`."""
    stake_claims(world, piece, order)
    given = orders.given[orders.count]
    given.slot, given.order = piece.slot, order
    orders.count += 1


@inline
def conceal(world: World, orders: Orders, first: int) -> None:
    """End a player's turn, whose orders start at index `first`."""
    for index in range(first, orders.count):
        given = orders.given[index]
        withdraw_claims(world, world.pieces[given.slot], given.order)


@kernel
def issue_given(world: World, orders: Orders) -> None:
    for index in range(orders.count):
        given = orders.given[index]
        issue_legal(world, world.pieces[given.slot], given.order)
    orders.count = 0
