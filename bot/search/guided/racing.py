"""Racing each unrestricted unit's orders against the standing ones, on shared seeds."""

import math

from bot.scripts.context import timer_of
from bot.scripts.family.staff import Staff
from bot.search.guided.contact import find_unrestricted, send_bystanders_to_sleep
from bot.search.guided.playout import play_heat, take_own_turn
from bot.search.guided.skirmish import MAX_OPTIONS, Option, Skirmish
from engine.jit import entry, inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.dice import random_seed
from engine.kernels.legality import fits, list_legal_orders
from engine.kernels.packing import action_of, wait
from engine.kernels.regions import follow_piles
from engine.kernels.world import MOVE, NONE, PRODUCE, WAIT, World

_SHORT_WAITS = (2, 6)
_HEATS_GROWTH = 3
_HEATS_BEFORE_PRUNING = 2
_PRIOR_VARIANCE = 0.2
"""Stands in for the spread that the first few heats cannot show."""


@entry
def open_skirmish(skirmish: Skirmish, staff: Staff, real: World, root: World, player: int) -> None:
    """Leave the plan's orders in the context, and in `root` the world that playouts start from."""
    timer = timer_of(staff.context)
    skirmish.player, skirmish.unit_count = player, 0
    _give_orders(skirmish, staff, real, root)
    find_unrestricted(skirmish, real, timer)
    if skirmish.unit_count > 0:
        _note_scripted_orders(skirmish, staff)
        send_bystanders_to_sleep(skirmish, root, timer)
        _start_sweep(skirmish, root, skirmish.first_heats)
    skirmish.is_done = skirmish.unit_count == 0 or timer.is_expired


@entry
def race(skirmish: Skirmish, staff: Staff, root: World, world: World, playouts: int) -> None:
    """Go on for that many playouts, or until `is_done`."""
    for _ in range(playouts):
        if skirmish.is_done:
            return
        if skirmish.standing_count == skirmish.heat:
            skirmish.standing_values[skirmish.heat] = play_heat(skirmish, staff, root, world)
            skirmish.standing_count += 1
        else:
            _try_next_option(skirmish, staff, root, world)
        if timer_of(staff.context).is_expired:
            return  # The playout was cut short, so its heat is never counted.
        _move_on(skirmish, root)


@entry
def close_skirmish(skirmish: Skirmish, staff: Staff, real: World, world: World) -> None:
    """Leave in the context the plan's orders for all units that have no chosen one."""
    if not skirmish.is_done and skirmish.heat >= skirmish.first_heats:
        _adopt_best(skirmish)
    _give_orders(skirmish, staff, real, world)


@inline
def _give_orders(skirmish: Skirmish, staff: Staff, real: World, world: World) -> None:
    copy_world(world, real)
    follow_piles(staff.regions, world)
    staff.context.orders.count = 0
    take_own_turn(skirmish, staff, world)


@inline
def _note_scripted_orders(skirmish: Skirmish, staff: Staff) -> None:
    orders = staff.context.orders
    for index in range(skirmish.unit_count):
        for given in range(orders.count):
            if orders.given[given].slot == skirmish.units[index].slot:
                skirmish.units[index].scripted = orders.given[given].order


@kernel
def _start_sweep(skirmish: Skirmish, root: World, heats: int) -> None:
    skirmish.heats_in_sweep, skirmish.standing_count = heats, 0
    for heat in range(heats):
        skirmish.seeds[heat] = random_seed(skirmish.dice)
    _study(skirmish, root, 0)


@kernel
def _study(skirmish: Skirmish, root: World, index: int) -> None:
    """List the unit's other orders. Building is left to the plan, whose view is longer."""
    skirmish.studied, skirmish.heat, skirmish.next_option, skirmish.option_count = index, 0, 0, 0
    piece, choices = root.pieces[skirmish.units[index].slot], skirmish.choices
    for frames in _SHORT_WAITS:
        _add_option(skirmish, wait(frames))
    if skirmish.units[index].chosen != NONE:
        _add_option(skirmish, NONE)
    list_legal_orders(root, piece, choices)
    for choice in range(choices.count - 1, -1, -1):
        order = choices.orders[choice]
        if action_of(order) not in (WAIT, PRODUCE) and fits(root, piece, order):
            _add_option(skirmish, order)


@inline
def _add_option(skirmish: Skirmish, order: int) -> None:
    """Not an order that stands already, or one whose cell another chosen order leads to."""
    unit = skirmish.units[skirmish.studied]
    if order in (unit.chosen, unit.scripted) or skirmish.option_count == MAX_OPTIONS:
        return
    for index in range(skirmish.unit_count):
        if action_of(order) == MOVE and skirmish.units[index].chosen == order:
            return
    option = skirmish.options[skirmish.option_count]
    option.order, option.is_live, option.gain, option.squared_gain = order, True, 0.0, 0.0
    skirmish.option_count += 1


@inline
def _try_next_option(skirmish: Skirmish, staff: Staff, root: World, world: World) -> None:
    unit, option = skirmish.units[skirmish.studied], skirmish.options[skirmish.next_option]
    standing, unit.chosen = unit.chosen, option.order
    option.values[skirmish.heat] = play_heat(skirmish, staff, root, world)
    unit.chosen = standing
    skirmish.next_option += 1


@inline
def _move_on(skirmish: Skirmish, root: World) -> None:
    """To the next live option; or the next heat, unit or sweep."""
    if _find_live_option(skirmish):
        return
    _close_heat(skirmish)
    if skirmish.heat < skirmish.heats_in_sweep and _find_live_option(skirmish):
        return
    _adopt_best(skirmish)
    if skirmish.studied + 1 < skirmish.unit_count:
        _study(skirmish, root, skirmish.studied + 1)
    elif skirmish.heats_in_sweep < skirmish.max_heats:
        _start_sweep(
            skirmish, root, min(_HEATS_GROWTH * skirmish.heats_in_sweep, skirmish.max_heats)
        )
    else:
        skirmish.is_done = True


@inline
def _find_live_option(skirmish: Skirmish) -> bool:
    while skirmish.next_option < skirmish.option_count:
        if skirmish.options[skirmish.next_option].is_live:
            return True
        skirmish.next_option += 1
    return False


@inline
def _close_heat(skirmish: Skirmish) -> None:
    """Count the heat, and drop the options that are unlikely to prove worth a change."""
    heat = skirmish.heat
    skirmish.heat, skirmish.next_option = heat + 1, 0
    may_prune = skirmish.heat >= max(_HEATS_BEFORE_PRUNING, skirmish.heats_in_sweep // 4)
    for index in range(skirmish.option_count):
        option = skirmish.options[index]
        if option.is_live:
            gain = option.values[heat] - skirmish.standing_values[heat]
            option.gain += gain
            option.squared_gain += gain * gain
            option.is_live = not may_prune or _bound(option, skirmish.heat, 1.0) > skirmish.margin


@inline
def _bound(option: Option, heats: int, errors: float) -> float:
    """The mean gain, plus so many standard errors."""
    mean = option.gain / heats
    variance = max(option.squared_gain / heats - mean * mean, 0.0) + _PRIOR_VARIANCE / heats**2
    return mean + errors * math.sqrt(variance / heats)


@kernel
def _adopt_best(skirmish: Skirmish) -> None:
    best, highest = NONE, skirmish.margin
    for index in range(skirmish.option_count):
        option = skirmish.options[index]
        # The script's own order needs no proof to come back.
        gain = _bound(option, skirmish.heat, 0.0 if option.order == NONE else -skirmish.confidence)
        if option.is_live and gain > highest:
            best, highest = index, gain
    if best != NONE:
        option = skirmish.options[best]
        skirmish.units[skirmish.studied].chosen = option.order
        skirmish.standing_count = skirmish.heat
        for heat in range(skirmish.heat):
            skirmish.standing_values[heat] = option.values[heat]
