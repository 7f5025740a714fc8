"""Which units are unrestricted, and which are too far from them to matter."""

from bot.scripts.context import timer_of
from bot.strategy.fight.workspace import FightSearch
from bot.strategy.script.neighbours import is_about_to_arm, list_side_near
from bot.strategy.script.roster import next_cell
from bot.strategy.script.summary import refresh_summaries
from bot.strategy.script.workspace import ScriptWorkspace
from engine.compiler.jit import entry, inline, kernel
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
    manhattan,
    member,
    type_of,
)

_FAR = 2**30
_SOON = 10
_BYSTANDER_DISTANCE = 12


@kernel
def find_unrestricted(fight: FightSearch, workspace: ScriptWorkspace, world: World) -> None:
    """The idle units that are closest to a fight, and then those that will soon be idle."""
    side, free_from = world.sides[fight.player], workspace.bandits.free_from
    fight.unit_count = 0
    refresh_summaries(world, workspace)
    for index in range(side.count if fight.settings.max_unrestricted > 0 else 0):
        unit = member(world, side, index)
        free_from[unit.slot] = world.time + 1
        if unit.action == IDLE or unit.due <= world.time + _SOON:
            urgency = _steps_out_of_range(fight, workspace, world, unit)
            if count_work(timer_of(workspace.context), workspace.found.count):
                fight.unit_count = 0
                return
            if urgency <= fight.settings.contact_margin:
                free_from[unit.slot] += fight.settings.search_frames
                _insert(fight, unit.slot, urgency + _FAR * (unit.action != IDLE))
    for index in range(fight.unit_count):
        free_from[fight.units[index].slot] = world.time


@entry
def freeze_bystanders(fight: FightSearch, world: World, timer: Timer) -> None:
    """They would only cost time and add noise."""
    frames = 2 * (fight.settings.search_frames + fight.settings.playout_frames)
    for slot in range(world.slots_used):
        unit = world.units[slot]
        is_free = unit.alive and unit.owner != NOBODY and unit.action != PRODUCE
        if is_free and _distance_from_fight(fight, world, unit) > _BYSTANDER_DISTANCE:
            if count_work(timer, world.slots_used):
                return
            issue_legal(world, unit, wait(frames))


@inline
def _steps_out_of_range(
    fight: FightSearch, workspace: ScriptWorkspace, world: World, unit: UnitRecord
) -> int:
    found, least = workspace.found, _FAR
    radius = workspace.sight + fight.settings.contact_margin
    list_side_near(world, workspace, 1 - unit.owner, unit.cell, radius)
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
