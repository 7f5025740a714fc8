"""Choosing an order near the enemy: by the policy, or by a search's bandit where there is one."""

import math

from bot.strategy.script.bandits import (
    SAMPLING,
    find_bandit,
    gumbel,
    is_unrestricted,
    pull_arm,
    scramble,
)
from bot.strategy.script.dense_features import choose_dense_order
from bot.strategy.script.observing import observe
from bot.strategy.script.plan import TRAINED_NOISE, ScriptPlan
from bot.strategy.script.policy import (
    ARM_COUNT,
    GLANCE_ARM,
    HOLD_ARM,
    URGENCIES,
    VALUE,
    Observation,
    evaluate,
)
from bot.strategy.script.trajectory import add_step
from bot.strategy.script.workspace import Intent, ScriptWorkspace, summary_of
from engine.compiler.jit import inline, kernel
from engine.compiler.records import widen
from engine.kernels.starting import duration
from engine.kernels.world import NONE, UnitRecord, World, type_of

_CAUTIONS = (150, 80, 45, 1)
"""Below each, an intent is one degree more urgent."""
_KEY_MARGIN = 2
"""Threats this far beyond both ranges, and friends this near, tell one bandit from another."""


@kernel
def choose_fight_order(
    world: World,
    workspace: ScriptWorkspace,
    plan: ScriptPlan,
    unit: UnitRecord,
    intent: Intent,
    home: int,
) -> int:
    """A move, an attack, a wait or the work intended."""
    table, log, caution = workspace.bandits, workspace.log, plan.strategy.caution
    # An enemy that is believed to take no care is simulated so.
    is_searched = is_unrestricted(table, unit, world.time) and (
        caution > 0 or unit.owner == table.player
    )
    if caution == 0 and not is_searched:
        return intent.order
    step = log.steps[log.step_count]
    observe(world, workspace, unit, intent, home, _urgency(workspace, caution), step.seen)
    if workspace.is_dense[plan.fighter] and not is_searched and table.mode != SAMPLING:
        return choose_dense_order(world, workspace, plan, unit, intent)
    evaluate(workspace.policies[plan.fighter], step.seen, workspace.activations)
    step.estimate, step.bandit = workspace.activations.outputs.lanes[VALUE], NONE
    if is_searched:
        step.bandit = find_bandit(table, _key(world, workspace, unit, step.seen), world.time)
    if step.bandit == NONE:
        step.arm = _draw_arm(workspace, step.seen, plan.noise / TRAINED_NOISE)
        # Glances would make simulations a third slower, and change little.
        if step.arm == GLANCE_ARM and (table.mode == SAMPLING or not log.is_on):
            step.arm = HOLD_ARM
    else:
        pull_arm(table, step, workspace.activations, workspace.context.rng)
    order = step.seen.orders[step.arm]
    add_step(log, world, unit, duration(world, unit, order))
    return order


@inline
def _urgency(workspace: ScriptWorkspace, caution: int) -> int:
    urgency = int(summary_of(workspace).is_all_in)
    for threshold in _CAUTIONS:
        urgency += caution < threshold
    return min(urgency, URGENCIES - 1)


@inline
def _draw_arm(workspace: ScriptWorkspace, seen: Observation, temperature: float) -> int:
    best, highest = NONE, -math.inf
    for arm in range(ARM_COUNT):
        if seen.orders[arm] != NONE:
            logit = float(workspace.activations.outputs.lanes[arm])
            value = logit + temperature * gumbel(workspace.context.rng)
            if best == NONE or value > highest:
                best, highest = arm, value
    return best


@inline
def _key(world: World, workspace: ScriptWorkspace, unit: UnitRecord, seen: Observation) -> int:
    """A sum of hashes, so that the order in which the neighbours are listed does not matter."""
    scan = workspace.scan
    key = scramble((unit.cell << 40) + (world.time << 8) + (unit.hp & 0xFF))
    own_reach = type_of(world, unit).attack_range + _KEY_MARGIN
    for index in range(scan.count):
        entry, inputs = scan.neighbours[index], seen.neighbours[index]
        is_enemy = index < scan.enemy_count
        reach = own_reach + world.types[entry.type].attack_range if is_enemy else _KEY_MARGIN
        if entry.gap <= reach or index == scan.nearest_threat:
            key += scramble(((entry.cell << 16) + widen(inputs.doing) << 16) + widen(inputs.hits))
    return key
