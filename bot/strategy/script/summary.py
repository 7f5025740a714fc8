"""Counting both sides at the start of a turn, and deciding whether the army attacks."""

from bot.scripts.roles import BARRACKS, SOLDIER_ROLES
from bot.strategy.script.plan import Strategy
from bot.strategy.script.workspace import MAX_HOMES, ScriptWorkspace, TurnSummary, type_for
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import action_of, product_of, target_of
from engine.kernels.tiles import has_mark, owned_by, unit_at
from engine.kernels.world import (
    ATTACK,
    MOVE,
    NOBODY,
    NONE,
    PRODUCE,
    RETURN,
    UnitRecord,
    World,
    member,
    type_of,
)

LONGEST_WAIT = 10

_SOON = 45
_LATE_GAME = 0.65
_CRUSHING_RATIO = 3.0
_CRUSHING_LEAD = 5.0


@kernel
def summarise_turn(
    world: World, workspace: ScriptWorkspace, strategy: Strategy, player: int
) -> None:
    summary, side = workspace.summary, world.sides[player]
    _clear(summary, world, player)
    _count_enemies(world, workspace)
    for index in range(side.count):
        unit = member(world, side, index)
        summary.power += workspace.power_of_type[unit.type]
        _count_type(world, workspace, unit.type)
        _note_unit(world, workspace, unit)
        _note_order(world, workspace, unit)
    has_run_dry = world.sides[NOBODY].count == 0 or summary.home_count + summary.bases_rising == 0
    is_late = world.time > _LATE_GAME * workspace.frame_limit
    is_crushing = summary.power > _CRUSHING_RATIO * summary.enemy_power + _CRUSHING_LEAD
    summary.is_all_in = is_crushing or (strategy.all_in != 0 and (has_run_dry or is_late))
    summary.is_attacking = summary.is_all_in or (
        summary.soldiers >= strategy.attack_size
        and summary.power * 100 >= strategy.attack_odds * summary.enemy_power
    )


@inline
def note_new_order(world: World, workspace: ScriptWorkspace, unit: UnitRecord, order: int) -> None:
    """Keep the summary true for the units that decide later in the turn."""
    summary = workspace.summary
    if action_of(order) == ATTACK:
        victim = unit_at(world, target_of(order))
        summary.incoming[victim.slot] += type_of(world, unit).min_damage
    elif action_of(order) == PRODUCE:
        _count_type(world, workspace, product_of(order))
        if product_of(order) == summary.project:
            summary.project = summary.builder = NONE


@inline
def hp_left(workspace: ScriptWorkspace, enemy: UnitRecord) -> int:
    """After the hits that are on their way."""
    return max(enemy.hp, 1) - workspace.summary.incoming[enemy.slot]


@inline
def will_be_hit(victim: UnitRecord, landing: int) -> bool:
    """Whether it is still on its cell when a hit lands. On a tie the older order goes first."""
    return victim.action != MOVE or victim.due > landing


@inline
def _clear(summary: TurnSummary, world: World, player: int) -> None:
    summary.player, summary.has_economy, summary.outpost = player, False, NONE
    summary.workers = summary.soldiers = summary.barracks = 0
    summary.bases_rising = summary.home_count = 0
    summary.power = summary.enemy_power = 0.0
    summary.next_income, summary.barracks_free_soon = world.time + LONGEST_WAIT, 0
    for role in range(SOLDIER_ROLES):
        summary.trained[role] = 0


@inline
def _count_enemies(world: World, workspace: ScriptWorkspace) -> None:
    enemies = world.sides[1 - workspace.summary.player]
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        workspace.summary.incoming[enemy.slot] = 0
        workspace.summary.enemy_power += workspace.power_of_type[enemy.type]


@inline
def _count_type(world: World, workspace: ScriptWorkspace, unit_type: int) -> None:
    summary = workspace.summary
    summary.workers += world.types[unit_type].can_harvest
    summary.barracks += unit_type == type_for(workspace, BARRACKS)
    for role in range(SOLDIER_ROLES):
        summary.trained[role] += unit_type == type_for(workspace, role)


@inline
def _note_unit(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    summary, unit_type = workspace.summary, type_of(world, unit)
    summary.soldiers += unit_type.can_attack & (not unit_type.can_harvest)
    if unit_type.can_move and not unit_type.is_stockpile:
        return
    summary.outpost = unit.cell
    if unit_type.is_stockpile and summary.home_count < MAX_HOMES:
        home = summary.homes[summary.home_count]
        home.cell, home.workers, home.barracks = unit.cell, int(unit.action == PRODUCE), 0
        summary.home_count += 1
    if unit.type == type_for(workspace, BARRACKS):
        summary.barracks_free_soon += unit.action != PRODUCE or unit.due - world.time < _SOON


@inline
def _note_order(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> None:
    summary = workspace.summary
    if unit.action < RETURN:
        return
    if unit.action == RETURN:
        summary.next_income = min(summary.next_income, unit.due)
    elif unit.action == PRODUCE:
        _count_type(world, workspace, unit.product)
        summary.bases_rising += world.types[unit.product].is_stockpile
        if unit.product == type_for(workspace, BARRACKS):
            summary.barracks_free_soon += unit.due - world.time < _SOON
    elif unit.action == ATTACK and has_mark(world, unit.target, owned_by(1 - unit.owner)):
        victim = unit_at(world, unit.target)
        if will_be_hit(victim, unit.due):
            summary.incoming[victim.slot] += type_of(world, unit).min_damage
