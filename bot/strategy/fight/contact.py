"""Which units are unrestricted, and which are too far from them to matter."""

from bot.strategy.fight.workspace import FightSearch
from bot.strategy.script.neighbours import is_about_to_arm
from bot.strategy.script.roster import list_near, next_cell
from bot.strategy.script.summary import refresh_summaries
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import inline, kernel
from engine.kernels.issuing import issue_legal
from engine.kernels.packing import wait
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import (
    IDLE,
    NOBODY,
    PRODUCE,
    UnitRecord,
    World,
    cell_manhattan,
    enemies_of,
    manhattan,
    member,
    type_of,
)

_FAR = 2**30
_BYSTANDER_DISTANCE = 12


@kernel
def find_unrestricted(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> None:
    """The units closest to a fight, closest first, that are idle or soon will be."""
    side, soon = world.sides[fight.player], world.time + fight.settings.ponder_frames
    table, fight.unit_count = workspace.bandits, 0
    refresh_summaries(world, workspace)
    for slot in range(world.slots_used):
        table.is_restricted[slot] = False
    for index in range(side.count):
        unit = member(world, side, index)
        if (unit.action == IDLE or unit.due <= soon) and type_of(world, unit).can_move:
            urgency = _steps_out_of_range(workspace, world, unit)
            if urgency <= fight.settings.contact_margin:
                table.is_restricted[unit.slot] = True
                _insert(fight, unit.slot, urgency)
    for index in range(fight.unit_count):
        table.is_restricted[fight.units[index].slot] = False


@kernel
def freeze_bystanders(fight: FightSearch, world: World, timer: Timer) -> None:
    """They would only cost time and add noise."""
    for slot in range(world.slots_used):
        unit = world.units[slot]
        is_free = unit.alive and unit.owner != NOBODY and unit.action != PRODUCE
        if is_free and _distance_from_fight(fight, world, unit) > _BYSTANDER_DISTANCE:
            if count_work(timer, world.slots_used):
                return
            issue_legal(world, unit, wait(fight.settings.playout_frames))


@inline
def _steps_out_of_range(workspace: ScriptWorkspace, world: World, unit: UnitRecord) -> int:
    found, roster, least = workspace.found, workspace.rosters[1 - unit.owner], _FAR
    list_near(roster, world, enemies_of(world, unit), unit.cell, workspace.sight, found)
    for index in range(found.count):
        enemy = world.units[found.slots[index]]
        unit_type, cell = type_of(world, enemy), next_cell(enemy)
        if is_about_to_arm(world, enemy):
            unit_type, cell = world.types[enemy.product], enemy.target
        reach = max(unit_type.attack_range, type_of(world, unit).attack_range)
        if unit_type.can_attack:
            least = min(least, cell_manhattan(world, unit.cell, cell) - reach)
    return least


@inline
def _insert(fight: FightSearch, slot: int, urgency: int) -> None:
    units, place = fight.units, fight.unit_count
    while place > 0 and units[place - 1].urgency > urgency:
        if place < fight.settings.max_unrestricted:
            units[place].slot, units[place].urgency = (
                units[place - 1].slot,
                units[place - 1].urgency,
            )
        place -= 1
    if place < fight.settings.max_unrestricted:
        units[place].slot, units[place].urgency = slot, urgency
        fight.unit_count = min(fight.unit_count + 1, fight.settings.max_unrestricted)


@inline
def _distance_from_fight(fight: FightSearch, world: World, unit: UnitRecord) -> int:
    least = _FAR
    for index in range(fight.unit_count):
        least = min(least, manhattan(unit, world.units[fight.units[index].slot]))
    return least
