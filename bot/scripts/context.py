"""What scripts work with besides the world: roles, paths, an RNG and room for a turn's orders."""

from bot.scripts.roles import Roles, assign_roles
from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, as_numpy
from engine.kernels.issuing import issue_legal
from engine.kernels.paths import Paths
from engine.kernels.rng import Rng, seed_rng
from engine.kernels.starting import make_claims, withdraw_claims
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import UnitRecord, World
from engine.limits import MAX_UNITS
from engine.table import Table

_WORK_OF_ORDER = 200
"""The work of one order, besides scanning the other units."""
_LEAST_ORDERS = 16


class UnitCounts(Record):
    """One player's units, counted once for all its scripts."""

    bases: int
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
    rng: Rng
    counts: UnitCounts
    orders: Orders
    paths: Paths


def new_context(table: Table, *seed: object) -> Context:
    """A context for the games on one map."""
    context = Context.new()
    set_up_context(context, table, *seed)
    return context


def set_up_context(context: Context, table: Table, *seed: object) -> None:
    assign_roles(context.roles, table)
    seed_rng(context.rng, "scripts", *seed)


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
def give(world: World, orders: Orders, unit: UnitRecord, order: int) -> None:
    """Choose an order that is legal and fits. Its claims hold until `hide_orders`."""
    make_claims(world, unit, order)
    given = orders.given[orders.count]
    given.slot, given.order = unit.slot, order
    orders.count += 1


@inline
def hide_orders(world: World, orders: Orders, first: int) -> None:
    """End a player's turn, whose orders start at index `first`."""
    for index in range(first, orders.count):
        given = orders.given[index]
        withdraw_claims(world, world.units[given.slot], given.order)


@kernel
def issue_given(world: World, orders: Orders) -> None:
    for index in range(orders.count):
        given = orders.given[index]
        issue_legal(world, world.units[given.slot], given.order)
    orders.count = 0
