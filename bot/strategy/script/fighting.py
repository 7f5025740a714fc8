"""Choosing an order near the enemy, by a network, or by a search's bandits where there are any."""

import math

from bot.strategy.bandits import (
    ARM_COUNT,
    GLANCE_ARM,
    GLANCE_FRAMES,
    HOLD_ARM,
    FightBandit,
    arm_of,
    choose_arm,
    find_bandit,
    is_unrestricted,
    scramble,
)
from bot.strategy.script.features import Intent, describe_order, describe_situation
from bot.strategy.script.neighbours import note_friends
from bot.strategy.script.network import FightChoice, value_of, weigh_situation
from bot.strategy.script.plan import ScriptPlan
from bot.strategy.script.workspace import EnemyScan, ScriptWorkspace
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import attack, move, wait
from engine.kernels.rng import uniform
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import NONE, UnitRecord, World, type_of
from engine.limits import MAX_SIDE

LONGEST_HOLD = 8

_BLIND_HOLD = 4
"""How soon a holding unit looks again at enemies whose orders it cannot see yet."""
_INTENT_BONUS = 0.05
"""What the intended order gains beyond the network's short sight, at a caution of 100%."""
_ALL_IN_FACTOR = 3.0
_LEAST_SEARCHED_CAUTION = 20
_GLANCE_PENALTY = 0.05
"""The network values only the full hold. A short wait starts this far behind it."""
_KEY_MARGIN = 2
"""Threats this far beyond both ranges, and friends this near, tell one bandit from another."""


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
    choice, table, caution = workspace.choice, workspace.bandits, plan.strategy.caution
    # An enemy that is believed to take no care is simulated so.
    is_searched = is_unrestricted(table, unit, world.time) and (
        caution > 0 or unit.owner == table.player
    )
    if caution == 0 and not is_searched:
        return intent.order
    choice.slot, choice.fighter_class = unit.slot, fighter_class
    _list_candidates(world, workspace, unit, intent.order)
    workspace.scan.friend_power = note_friends(world, workspace, unit)
    bonus = _INTENT_BONUS * 100 / (caution if caution > 0 else _LEAST_SEARCHED_CAUTION)
    bonus *= _ALL_IN_FACTOR if workspace.summary.is_all_in else 1.0
    if is_searched:
        bandit = find_bandit(table, _key(world, workspace.scan, unit), world.time)
        if bandit != NONE:
            return _pull_arm(world, workspace, unit, intent, bandit, bonus)
    if caution == 0:
        return intent.order
    _value_candidates(world, workspace, unit, intent)
    best, highest = intent.order, -math.inf
    for index in range(choice.candidate_count):
        value = choice.candidates[index].value + bonus * (index == 0)
        value += plan.noise * uniform(workspace.context.rng)
        if value > highest:
            best, highest = choice.candidates[index].order, value
    return best


@kernel
def _value_candidates(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, intent: Intent
) -> None:
    choice = workspace.choice
    network = workspace.networks[choice.fighter_class]
    describe_situation(world, workspace, unit, choice.situation)
    weigh_situation(network, choice, workspace.activations)
    for index in range(choice.candidate_count):
        candidate = choice.candidates[index]
        describe_order(world, workspace, unit, intent, candidate.order, candidate.features)
        candidate.value = value_of(network, candidate, workspace.activations)


@kernel
def _pull_arm(
    world: World,
    workspace: ScriptWorkspace,
    unit: UnitRecord,
    intent: Intent,
    bandit: int,
    bonus: float,
) -> int:
    """The network runs only for a bandit that lacks a prior."""
    table, choice = workspace.bandits, workspace.choice
    pull, arms = table.pulls[table.pull_count], 0
    table.pull_count += 1
    pull.bandit, pull.slot, pull.player, pull.frame = bandit, unit.slot, unit.owner, world.time
    for arm in range(ARM_COUNT):
        pull.orders[arm] = NONE
    pull.orders[GLANCE_ARM] = wait(GLANCE_FRAMES)
    for index in range(choice.candidate_count - 1, -1, -1):
        order = choice.candidates[index].order
        pull.orders[arm_of(unit, order)] = order
        arms |= 1 << arm_of(unit, order)
    if arms & ~table.bandits[bandit].known_arms:
        _value_candidates(world, workspace, unit, intent)
        _set_priors(table.bandits[bandit], choice, unit)
    pull.arm = choose_arm(table, pull, arm_of(unit, intent.order), bonus, workspace.context.rng)
    return pull.orders[pull.arm]


@inline
def _set_priors(bandit: FightBandit, choice: FightChoice, unit: UnitRecord) -> None:
    for index in range(choice.candidate_count - 1, -1, -1):
        candidate = choice.candidates[index]
        arm = arm_of(unit, candidate.order)
        bandit.priors[arm] = candidate.value
        bandit.known_arms |= 1 << arm
    if not bandit.known_arms >> GLANCE_ARM & 1:
        bandit.priors[GLANCE_ARM] = bandit.priors[HOLD_ARM] - _GLANCE_PENALTY


@inline
def _key(world: World, scan: EnemyScan, unit: UnitRecord) -> int:
    """A sum of hashes, so that the order in which the neighbours are listed does not matter."""
    key = _hash_unit(unit.x, unit.y, world.time, unit.hp)
    own_reach = type_of(world, unit).attack_range + _KEY_MARGIN
    for index in range(scan.threat_count):
        threat = scan.threats[index]
        gap = abs(threat.x - unit.x) + abs(threat.y - unit.y)
        if gap <= own_reach + world.types[threat.type].attack_range:
            key += _hash_unit(threat.x, threat.y, threat.ready, -2 * threat.hp - threat.is_moving)
    for index in range(scan.friend_count):
        friend = scan.friends[index]
        if abs(friend.x - unit.x) + abs(friend.y - unit.y) <= _KEY_MARGIN:
            key += _hash_unit(friend.x, friend.y, friend.ready, 0)
    return key


@inline
def _hash_unit(x: int, y: int, frame: int, detail: int) -> int:
    return scramble(((x * MAX_SIDE + y) << 32) + ((frame & 0xFFFF) << 16) + (detail & 0xFFFF))


@kernel
def hold(world: World, scan: EnemyScan) -> int:
    """A wait that ends when the next enemy nearby has finished its order."""
    frames = LONGEST_HOLD
    for index in range(scan.threat_count):
        left = scan.threats[index].ready - world.time
        frames = min(frames, left if left > 0 else _BLIND_HOLD)
    return wait(frames)


@inline
def _list_candidates(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, intended: int
) -> None:
    choice, scan = workspace.choice, workspace.scan
    choice.candidates[0].order, choice.candidate_count = intended, 1
    _add_candidate(choice, hold(world, scan))
    if scan.victim != NONE:
        _add_candidate(choice, attack(world.units[scan.victim].cell))
    for direction in range(4 if type_of(world, unit).can_move else 0):
        cell = unit.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            _add_candidate(choice, move(cell))


@inline
def _add_candidate(choice: FightChoice, order: int) -> None:
    if order != choice.candidates[0].order:
        choice.candidates[choice.candidate_count].order = order
        choice.candidate_count += 1
