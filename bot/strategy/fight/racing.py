"""Racing each unrestricted unit's orders against the current ones, on common random numbers."""

import math

from bot.scripts.context import timer_of
from bot.strategy.fight.contact import find_unrestricted, freeze_bystanders
from bot.strategy.fight.playout import play_trial, take_own_turn
from bot.strategy.fight.workspace import MAX_OPTIONS, FightSearch, Option, Unrestricted
from bot.strategy.script.playing import enter_game
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
from engine.kernels.copying import copy_world
from engine.kernels.legality import fits, list_legal_orders
from engine.kernels.packing import action_of, target_of, wait
from engine.kernels.rng import random_seed
from engine.kernels.starting import duration
from engine.kernels.world import MOVE, NONE, PRODUCE, WAIT, UnitRecord, World

_SHORT_WAITS = (2, 6)
_TRIALS_GROWTH = 3
_TRIALS_BEFORE_PRUNING = 2
_PRIOR_VARIANCE = 0.2
"""Stands in for the spread that the first few trials cannot show."""


@entry
def open_fight(
    fight: FightSearch, workspace: ScriptWorkspace, real: World, root: World, player: int
) -> None:
    """Leave the plan's orders in the context, and in `root` the world that playouts start from."""
    timer = timer_of(workspace.context)
    fight.player, fight.unit_count = player, 0
    _give_orders(fight, workspace, real, root)
    find_unrestricted(fight, workspace, real)
    if fight.unit_count > 0:
        _note_scripted_orders(fight, workspace)
        freeze_bystanders(fight, root, timer)
        _start_sweep(fight, root, fight.settings.first_trials)
    fight.is_done = fight.unit_count == 0 or timer.is_expired


@entry
def race(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World, playouts: int
) -> None:
    """Go on for that many playouts, or until `is_done`."""
    for _ in range(playouts):
        if fight.is_done:
            return
        if fight.incumbent_count == fight.trial:
            fight.incumbent_values[fight.trial] = play_trial(fight, workspace, root, world)
            fight.incumbent_count += 1
        else:
            _try_next_option(fight, workspace, root, world)
        if timer_of(workspace.context).is_expired:
            return  # The playout was cut short, so its trial is never counted.
        _move_on(fight, root)


@entry
def close_fight(fight: FightSearch, workspace: ScriptWorkspace, real: World, world: World) -> None:
    """Leave in the context the plan's orders for all units that have no chosen one."""
    if not fight.is_done and fight.trial >= fight.settings.first_trials:
        _adopt_best(fight)
    _give_orders(fight, workspace, real, world)


@inline
def _give_orders(fight: FightSearch, workspace: ScriptWorkspace, real: World, world: World) -> None:
    copy_world(world, real)
    enter_game(workspace, world)
    workspace.context.orders.count = 0
    take_own_turn(fight, workspace, world)


@inline
def _note_scripted_orders(fight: FightSearch, workspace: ScriptWorkspace) -> None:
    orders = workspace.context.orders
    for index in range(fight.unit_count):
        fight.units[index].weighed_count = 0
        for given in range(orders.count):
            if orders.given[given].slot == fight.units[index].slot:
                fight.units[index].scripted = orders.given[given].order


@kernel
def _start_sweep(fight: FightSearch, root: World, trials: int) -> None:
    fight.trials_in_sweep, fight.incumbent_count = trials, 0
    for trial in range(trials):
        fight.seeds[trial] = random_seed(fight.rng)
    _start_unit(fight, root, 0)


@kernel
def _start_unit(fight: FightSearch, root: World, index: int) -> None:
    """List the unit's other orders."""
    fight.current, fight.trial, fight.next_option, fight.option_count = index, 0, 0, 0
    unit, choices = root.units[fight.units[index].slot], fight.choices
    for frames in _SHORT_WAITS:
        _add_option(fight, wait(frames))
    if fight.units[index].chosen != NONE:
        _add_option(fight, NONE)
    list_legal_orders(root, unit, choices)
    for choice in range(choices.count - 1, -1, -1):
        order = choices.orders[choice]
        if _is_worth_trying(fight, root, unit, order) and fits(root, unit, order):
            _add_option(fight, order)


@inline
def _is_worth_trying(fight: FightSearch, root: World, unit: UnitRecord, order: int) -> bool:
    """What would not be finished within a playout is left to the plan, whose view is longer."""
    if action_of(order) == PRODUCE:
        return duration(root, unit, order) < fight.settings.playout_frames
    return action_of(order) != WAIT


@inline
def _add_option(fight: FightSearch, order: int) -> None:
    """Not an order that stands already, or one whose cell another chosen order leads to."""
    candidate = fight.units[fight.current]
    if order in (candidate.chosen, candidate.scripted) or fight.option_count == MAX_OPTIONS:
        return
    for index in range(fight.unit_count):
        if index != fight.current and _share_a_cell(order, fight.units[index].chosen):
            return
    option = fight.options[fight.option_count]
    option.order, option.is_live, option.gain, option.squared_gain = order, True, 0.0, 0.0
    option.trials = 0
    fight.option_count += 1


@inline
def _share_a_cell(order: int, other: int) -> bool:
    if NONE in (order, other):
        return False
    both_claim = action_of(order) in (MOVE, PRODUCE) and action_of(other) in (MOVE, PRODUCE)
    return both_claim and target_of(order) == target_of(other)


@inline
def _try_next_option(
    fight: FightSearch, workspace: ScriptWorkspace, root: World, world: World
) -> None:
    candidate, option = fight.units[fight.current], fight.options[fight.next_option]
    incumbent, candidate.chosen = candidate.chosen, option.order
    option.values[fight.trial] = play_trial(fight, workspace, root, world)
    candidate.chosen = incumbent
    fight.next_option += 1


@inline
def _move_on(fight: FightSearch, root: World) -> None:
    """To the next live option; or the next trial, unit or sweep."""
    if _find_live_option(fight):
        return
    _close_trial(fight)
    if fight.trial < fight.trials_in_sweep and _find_live_option(fight):
        return
    _adopt_best(fight)
    if fight.current + 1 < fight.unit_count:
        _start_unit(fight, root, fight.current + 1)
    elif fight.trials_in_sweep < fight.settings.max_trials:
        _start_sweep(
            fight, root, min(_TRIALS_GROWTH * fight.trials_in_sweep, fight.settings.max_trials)
        )
    else:
        fight.is_done = True


@inline
def _find_live_option(fight: FightSearch) -> bool:
    while fight.next_option < fight.option_count:
        if fight.options[fight.next_option].is_live:
            return True
        fight.next_option += 1
    return False


@inline
def _close_trial(fight: FightSearch) -> None:
    """Count the trial, and drop the options that are unlikely to prove worth a change."""
    trial = fight.trial
    fight.trial, fight.next_option = trial + 1, 0
    may_prune = fight.trial >= max(_TRIALS_BEFORE_PRUNING, fight.trials_in_sweep // 4)
    for index in range(fight.option_count):
        option = fight.options[index]
        if option.is_live:
            gain = option.values[trial] - fight.incumbent_values[trial]
            option.trials += 1
            option.gain += gain
            option.squared_gain += gain * gain
            option.is_live = (
                not may_prune or _bound(option, fight.trial, 1.0) > fight.settings.margin
            )


@inline
def _bound(option: Option, trials: int, errors: float) -> float:
    """The mean gain, plus so many standard errors."""
    mean = option.gain / trials
    variance = max(option.squared_gain / trials - mean * mean, 0.0) + _PRIOR_VARIANCE / trials**2
    return mean + errors * math.sqrt(variance / trials)


@kernel
def _adopt_best(fight: FightSearch) -> None:
    _note_weighed(fight)
    best, highest = NONE, fight.settings.margin
    for index in range(fight.option_count):
        option = fight.options[index]
        # The script's own order needs no proof to come back.
        gain = _bound(
            option, fight.trial, 0.0 if option.order == NONE else -fight.settings.confidence
        )
        if option.is_live and gain > highest:
            best, highest = index, gain
    if best != NONE:
        option = fight.options[best]
        fight.units[fight.current].chosen = option.order
        fight.incumbent_count = fight.trial
        for trial in range(fight.trial):
            fight.incumbent_values[trial] = option.values[trial]


@inline
def _note_weighed(fight: FightSearch) -> None:
    """An option's value is the incumbent's plus its gain, since it may have met fewer trials."""
    candidate, mean = fight.units[fight.current], 0.0
    for trial in range(fight.trial):
        mean += fight.incumbent_values[trial] / fight.trial
    candidate.weighed_count = 0
    _add_weighed(candidate, candidate.chosen, fight.trial, mean)
    for index in range(fight.option_count):
        option = fight.options[index]
        _add_weighed(
            candidate, option.order, option.trials, mean + option.gain / max(option.trials, 1)
        )


@inline
def _add_weighed(candidate: Unrestricted, order: int, trials: int, value: float) -> None:
    weighed = candidate.weighed[candidate.weighed_count]
    weighed.order = candidate.scripted if order == NONE else order
    weighed.trials, weighed.value = trials, value
    candidate.weighed_count += 1
