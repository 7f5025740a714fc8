"""Choosing an order near the enemy, by a network that was learnt in self-play."""

import math

from bot.strategy.script.bandits import is_unrestricted
from bot.strategy.script.features import Intent, describe_order, describe_situation
from bot.strategy.script.network import FIGHTER_CLASSES, add_candidate, value_of, weigh_situation
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.trajectory import explore
from bot.strategy.script.unrestricted import search_fight_order
from bot.strategy.script.workspace import EnemyScan, ScriptWorkspace, summary_of
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import attack, move, wait
from engine.kernels.rng import uniform
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import NONE, UnitRecord, World, type_of

LONGEST_HOLD = 8

_GLANCE_FRAMES = 4
"""How soon a holding unit looks again at enemies whose orders it cannot see yet."""
_INTENT_BONUS = 0.05
"""What the intended order gains beyond the network's short sight, at a caution of 100%."""
_ALL_IN_FACTOR = 3.0
_LEAST_CAUTION = 10
"""Stands in for none, when the search weighs a reckless unit's orders."""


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
    choice.fighter_class = fighter_class
    _list_candidates(world, workspace, unit, intent.order)
    describe_situation(world, workspace, unit, choice.situation)
    weigh_situation(network, choice, workspace.activations)
    bonus = _INTENT_BONUS * 100 / max(plan.strategy.caution, _LEAST_CAUTION)
    bonus *= _ALL_IN_FACTOR if summary_of(workspace).is_all_in else 1.0
    for index in range(choice.candidate_count):
        describe_order(world, workspace, unit, intent, choice.candidates[index])
    best, highest = intent.order, -math.inf
    for index in range(choice.candidate_count):
        candidate = choice.candidates[index]
        candidate.value = value_of(network, candidate, workspace.activations) + bonus * (index == 0)
        value = candidate.value + plan.noise * uniform(rng)
        if value > highest:
            best, highest = candidate.order, value
    if plan.explores:
        return explore(workspace.trajectory, choice, world.time, unit.owner, rng)
    if is_unrestricted(workspace.bandits, unit, world.time):
        return search_fight_order(world, workspace, unit, hold(world, workspace.scan), best)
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
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, intended: int
) -> None:
    choice, scan = workspace.choice, workspace.scan
    choice.candidates[0].order, choice.candidate_count = intended, 1
    add_candidate(choice, hold(world, scan))
    if scan.victim != NONE:
        add_candidate(choice, attack(world.units[scan.victim].cell))
    for direction in range(4 if type_of(world, unit).can_move else 0):
        cell = unit.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            add_candidate(choice, move(cell))
