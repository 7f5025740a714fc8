"""Where the fight search takes a decision out of the script's hands."""

from bot.strategy.script.bandits import SHORT_WAIT, find_bandit, pull_arm, scramble
from bot.strategy.script.material import lead_of
from bot.strategy.script.network import add_candidate
from bot.strategy.script.workspace import EnemyScan, ScriptWorkspace
from engine.compiler.jit import inline, kernel
from engine.kernels.legality import can_afford
from engine.kernels.packing import action_of, produce, product_of, target_of, wait
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import NONE, PRODUCE, UnitRecord, World, type_of
from engine.limits import MAX_SIDE

_KEY_MARGIN = 1
"""Threats this far out of range, and friends this near, tell one bandit from another."""
_SHORT_WAIT_PENALTY = 0.2
_OTHER_PRODUCTION_PENALTY = 0.15
"""These stand in for the network, which values neither a short wait nor what a building does."""
_PRODUCTION_DELAY = 4
_NEAR_BUILDING = 5


@kernel
def search_fight_order(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, held: int, scripted: int
) -> int:
    """Choose among the candidates that the network has valued, and a shorter wait than `held`."""
    choice = workspace.choice
    if target_of(held) > SHORT_WAIT:
        value = choice.candidates[int(held != choice.candidates[0].order)].value
        short = choice.candidates[choice.candidate_count]
        short.order, short.value = wait(SHORT_WAIT), value - _SHORT_WAIT_PENALTY
        choice.candidate_count += 1
    return _choose(world, workspace, unit, scripted)


@kernel
def search_production(
    world: World, workspace: ScriptWorkspace, building: UnitRecord, scripted: int
) -> int:
    """Whether to train, and where. What would not end within a playout is left to the script."""
    choice, scan, trains = workspace.choice, workspace.scan, action_of(scripted) == PRODUCE
    product = product_of(scripted) if trains else type_of(world, building).products[0]
    if type_of(world, building).product_count == 0 or not can_afford(
        world, building.owner, product
    ):
        return scripted
    is_slow = world.types[product].produce_time >= workspace.bandits.settings.playout_frames
    if is_slow or (scan.threat_count == 0 and scan.armed_distance > _NEAR_BUILDING):
        return scripted
    choice.candidates[0].order, choice.candidate_count, scan.friend_count = scripted, 1, 0
    add_candidate(choice, wait(_PRODUCTION_DELAY), NONE, trains)
    for direction in range(4):
        cell = building.cell + world.steps[direction]
        add_candidate(choice, produce(cell, product), NONE, has_mark(world, cell, UNCLAIMED))
    for index in range(choice.candidate_count):
        choice.candidates[index].value = -_OTHER_PRODUCTION_PENALTY * (index > 0)
    return _choose(world, workspace, building, scripted)


@kernel
def _choose(world: World, workspace: ScriptWorkspace, unit: UnitRecord, scripted: int) -> int:
    table, rng = workspace.bandits, workspace.context.rng
    number = find_bandit(table, _key(world, workspace.scan, unit), world.time, unit.owner)
    if number == NONE:
        return scripted
    return pull_arm(table, number, workspace.choice, unit, lead_of(world, table.player), rng)


@inline
def _key(world: World, scan: EnemyScan, unit: UnitRecord) -> int:
    """A sum of hashes, so that the order in which the neighbours are listed does not matter."""
    key = _hash_unit(unit.x, unit.y, world.time, 2 * unit.hp + unit.owner + 1)
    for index in range(scan.threat_count):
        threat = scan.threats[index]
        reach = max(type_of(world, unit).attack_range, world.types[threat.type].attack_range)
        if abs(threat.x - unit.x) + abs(threat.y - unit.y) <= reach + _KEY_MARGIN:
            key += _hash_unit(threat.x, threat.y, threat.ready, -2 * threat.hp - threat.is_moving)
    for index in range(scan.friend_count):
        friend = scan.friends[index]
        if abs(friend.x - unit.x) + abs(friend.y - unit.y) <= _KEY_MARGIN:
            key += _hash_unit(friend.x, friend.y, friend.ready, 0)
    return key


@inline
def _hash_unit(x: int, y: int, frame: int, detail: int) -> int:
    return scramble(((x * MAX_SIDE + y) << 32) + ((frame & 0xFFFF) << 16) + (detail & 0xFFFF))
