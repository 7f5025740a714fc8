"""The classic scripts by name and by number. Kernels choose a script by its number."""

from bot.scripts.biased import biased_order
from bot.scripts.combat import cluster, kite, no_overkill
from bot.scripts.context import Context, give, hide_orders, issue_given, must_end_turn
from bot.scripts.roles import BARRACKS, HEAVY, LIGHT, RANGED, type_made_by
from bot.scripts.rushes import rush
from bot.settings import NumberedName
from engine.compiler.jit import entry, kernel
from engine.kernels.advancing import advance_to_decision, is_running
from engine.kernels.distances import update_distances
from engine.kernels.world import IDLE, NONE, UnitRecord, World, cell_at, member, type_of


class Script(NumberedName):
    WORKER_RUSH = "worker-rush"
    LIGHT_RUSH = "light-rush"
    HEAVY_RUSH = "heavy-rush"
    RANGED_RUSH = "ranged-rush"
    NOKAV = "nokav"
    KITER = "kiter"
    CLUSTER = "cluster"
    RANDOM = "random"


SCRIPT_COUNT = len(Script)
_NOKAV, _KITER, _CLUSTER = Script.NOKAV.number, Script.KITER.number, Script.CLUSTER.number
_RANDOM = Script.RANDOM.number
_SOLDIERS = {Script.LIGHT_RUSH: LIGHT, Script.HEAVY_RUSH: HEAVY, Script.RANGED_RUSH: RANGED}
_SOLDIER_OF_RUSH = tuple(_SOLDIERS.get(script, NONE) for script in Script)


@kernel
def script_order(world: World, context: Context, unit: UnitRecord, script: int) -> int:
    """An order that is legal and fits. `count_units` must have run for the unit's owner."""
    if script == _NOKAV:
        return no_overkill(world, context, unit)
    if script == _KITER:
        return kite(world, context, unit)
    if script == _CLUSTER:
        return cluster(world, context, unit)
    if script == _RANDOM:
        return biased_order(world, unit, context.rng)
    role = _SOLDIER_OF_RUSH[script]
    return rush(
        world, context, unit, NONE if role == NONE else type_made_by(context.roles, unit, role)
    )


@kernel
def count_units(world: World, context: Context, player: int) -> None:
    counts, side, enemies = context.counts, world.sides[player], world.sides[1 - player]
    counts.bases = counts.barracks = counts.workers = 0
    counts.first_worker = counts.second_worker = NONE
    mobile = total_x = total_y = 0
    for index in range(side.count):
        unit = member(world, side, index)
        unit_type = type_of(world, unit)
        counts.bases += unit_type.is_stockpile
        counts.barracks += unit.type == type_made_by(context.roles, unit, BARRACKS)
        if unit_type.can_harvest:
            counts.workers += 1
            if counts.workers == 1:
                counts.first_worker = unit.slot
            elif counts.workers == 2:
                counts.second_worker = unit.slot
        if unit_type.can_move:
            mobile, total_x, total_y = mobile + 1, total_x + unit.x, total_y + unit.y
    counts.centre = cell_at(world, total_x // max(mobile, 1), total_y // max(mobile, 1))
    for index in range(enemies.count):
        counts.doomed_by[enemies.slots[index]] = 0


@entry
def choose_orders(world: World, context: Context, player: int, script: int) -> None:
    """Leave the player's orders in `context.orders`."""
    update_distances(context.paths.distances, world)
    context.orders.count = 0
    _take_turn(world, context, player, script)


@entry
def play_out(world: World, context: Context, script0: int, script1: int, frame_limit: int) -> None:
    """The same game that `choose_orders` would play frame by frame."""
    context.orders.count = 0
    while is_running(world, frame_limit):
        update_distances(context.paths.distances, world)
        _take_turn(world, context, 0, script0)
        _take_turn(world, context, 1, script1)
        issue_given(world, context.orders)
        advance_to_decision(world, frame_limit)


@kernel
def _take_turn(world: World, context: Context, player: int, script: int) -> None:
    side, first = world.sides[player], context.orders.count
    if side.idle == 0:
        return
    count_units(world, context, player)
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == IDLE:
            if must_end_turn(world, context, context.orders.count - first):
                break
            give(world, context.orders, unit, script_order(world, context, unit, script))
    hide_orders(world, context.orders, first)
