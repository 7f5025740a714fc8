"""Choosing an order near the enemy, by a network that was learnt in self-play."""

import math

from bot.strategy.script.bandits import is_unrestricted
from bot.strategy.script.features import Intent, describe_orders
from bot.strategy.script.network import (
    ATTACK_LANE,
    FIGHTER_CLASSES,
    HOLD_LANE,
    INTENT_LANE,
    add_candidate,
    value_of,
    weigh_situation,
)
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.situation import describe_situation
from bot.strategy.script.trajectory import explore
from bot.strategy.script.unrestricted import search_fight_order
from bot.strategy.script.workspace import EnemyScan, ScriptWorkspace, summary_of
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.kernels.packing import attack, move, target_of, wait
from engine.kernels.rng import uniform
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import NONE, UnitRecord, World, type_of

LONGEST_HOLD = 8

_GLANCE_FRAMES = 4
"""How soon a holding unit looks again at enemies whose orders it cannot see yet."""
_INTENT_BONUS = 0.05
"""What the intended order gains beyond the network's short sight, at a caution of 100%."""
_ALL_IN_FACTOR = 3.0
_CAUTION_FOR_NONE = 10
"""Stands in for a caution of 0, when the search weighs a reckless unit's orders."""


@kernel
def choose_fight_order(
    world: World,
    workspace: ScriptWorkspace,
    plan: ScriptPlan,
    unit: UnitRecord,
    fighter_class: int,
    intent: Intent,
) -> int:
    """The best of the intended order, an attack, holding and the four moves."""
    choice, rng = workspace.choice, workspace.context.rng
    network = workspace.networks[plan.is_earlier * FIGHTER_CLASSES + fighter_class]
    choice.fighter_class, held = fighter_class, hold(world, workspace.scan)
    _list_candidates(world, workspace, unit, intent.order, held)
    is_searched = is_unrestricted(workspace.bandits, unit, world.time)
    if choice.candidate_count == 1 and not is_searched:
        return intent.order
    describe_situation(world, workspace, unit, choice.situation)
    weigh_situation(network, choice, workspace.situation_sums)
    describe_orders(world, workspace, unit, intent, target_of(held))
    bonus = _INTENT_BONUS * 100 / (plan.strategy.caution or _CAUTION_FOR_NONE)
    bonus *= _ALL_IN_FACTOR if summary_of(workspace).is_all_in else 1.0
    best, highest = intent.order, -math.inf
    for index in range(choice.candidate_count):
        candidate = choice.candidates[index]
        candidate.value = value_of(network, choice, candidate.lane, workspace.situation_sums)
        candidate.value += bonus * (index == 0)
        value = candidate.value + plan.noise * uniform(rng)
        best, highest = either(value > highest, candidate.order, best), max(value, highest)
    if plan.explores:
        return explore(workspace.trajectory, choice, world.time, unit.owner, rng)
    if is_searched:
        return search_fight_order(world, workspace, unit, held, best)
    return best


@kernel
def hold(world: World, scan: EnemyScan) -> int:
    """A wait that ends when the next enemy nearby has finished its order."""
    frames = LONGEST_HOLD
    for index in range(scan.threat_count):
        left = scan.threats[index].ready - world.time
        frames = min(frames, left if left > 0 else _GLANCE_FRAMES)
    return wait(frames)


@inline
def _list_candidates(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, intended: int, held: int
) -> None:
    choice, victim, first = workspace.choice, workspace.scan.victim, workspace.choice.candidates[0]
    first.order, first.lane, choice.candidate_count = intended, INTENT_LANE, 1
    add_candidate(choice, held, HOLD_LANE, True)
    if victim != NONE:
        add_candidate(choice, attack(world.units[victim].cell), ATTACK_LANE, True)
    for direction in range(4 if type_of(world, unit).can_move else 0):
        cell = unit.cell + world.steps[direction]
        first.lane = either(move(cell) == intended, direction, first.lane)
        add_candidate(choice, move(cell), direction, has_mark(world, cell, UNCLAIMED))
