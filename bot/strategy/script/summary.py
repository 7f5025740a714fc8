"""Counting both sides, which is done again only when they change, and deciding to attack."""

from bot.scripts.roles import BARRACKS, SOLDIER_ROLES
from bot.strategy.script.material import is_soldier
from bot.strategy.script.plan import ScriptPlan, Strategy
from bot.strategy.script.roster import fill_roster
from bot.strategy.script.workspace import (
    MAX_FRONTS,
    MAX_HOMES,
    ScriptWorkspace,
    Summary,
    summary_of,
    type_for,
)
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import action_of, product_of, target_of
from engine.kernels.regions import refresh_regions, region_of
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
    spendable,
    type_of,
)

_LONGEST_WAIT = 10
_SOON = 45
_LATE_GAME = 0.65
_CRUSHING_RATIO = 3.0
_CRUSHING_LEAD = 5.0


@inline
def start_turn(world: World, workspace: ScriptWorkspace, plan: ScriptPlan, player: int) -> None:
    refresh_regions(workspace.regions, world)
    refresh_summaries(world, workspace)
    workspace.player, workspace.has_incoming = player, False
    summary, enemy_power = workspace.summaries[player], workspace.summaries[1 - player].power
    has_run_dry = world.sides[NOBODY].count == 0 or summary.home_count + summary.bases_rising == 0
    is_late = world.time > _LATE_GAME * workspace.judge.survey.frame_limit
    strategy, summary.may_add_barracks = plan.strategy, not plan.bounds_barracks
    summary.is_crushing = summary.power > _CRUSHING_RATIO * enemy_power + _CRUSHING_LEAD
    summary.is_finishing = summary.is_crushing and is_late
    summary.is_all_in = summary.is_crushing or (strategy.all_in != 0 and (has_run_dry or is_late))
    summary.is_attacking = summary.is_all_in or _is_ready(
        strategy, summary.soldiers, summary.power, enemy_power
    )


@inline
def front_attacks(workspace: ScriptWorkspace, strategy: Strategy, unit: UnitRecord) -> bool:
    """Where walls part a player's armies, each that faces an enemy decides for itself."""
    own, enemy = summary_of(workspace), workspace.summaries[1 - unit.owner]
    if own.front_count == 1 or own.is_all_in:
        return own.is_attacking
    region = region_of(workspace.regions, unit.cell)
    ours, theirs = _front_in(own, region), _front_in(enemy, region)
    if ours == own.front_count or theirs == enemy.front_count:
        return own.is_attacking
    front = own.fronts[ours]
    return _is_ready(strategy, front.soldiers, front.power, enemy.fronts[theirs].power)


@inline
def _is_ready(strategy: Strategy, soldiers: int, power: float, enemy_power: float) -> bool:
    return soldiers >= strategy.attack_size and power * 100 >= strategy.attack_odds * enemy_power


@inline
def _front_in(summary: Summary, region: int) -> int:
    """Its number, or the count of fronts."""
    number = 0
    while number < summary.front_count and summary.fronts[number].region != region:
        number += 1
    return number


@inline
def refresh_summaries(world: World, workspace: ScriptWorkspace) -> None:
    if workspace.piles_version != workspace.regions.version:
        workspace.piles_version = workspace.regions.version
        fill_roster(workspace.rosters[NOBODY], world, world.sides[NOBODY])
    for player in range(2):
        summary, side = workspace.summaries[player], world.sides[player]
        youngest = member(world, side, side.count - 1).serial if side.count > 0 else NONE
        is_same = summary.unit_count == side.count and summary.youngest == youngest
        if not (is_same and summary.regions_version == workspace.regions.version):
            summary.unit_count, summary.youngest = side.count, youngest
            summary.regions_version = workspace.regions.version
            _count_side(world, workspace, player)


@inline
def note_new_order(world: World, workspace: ScriptWorkspace, unit: UnitRecord, order: int) -> None:
    """Keep the summary true for the units that decide later in the turn."""
    summary = summary_of(workspace)
    if action_of(order) == ATTACK:
        victim = unit_at(world, target_of(order))
        workspace.incoming[victim.slot] += type_of(world, unit).min_damage
    elif action_of(order) == RETURN:
        summary.next_income = min(summary.next_income, world.time + type_of(world, unit).move_time)
    elif action_of(order) == PRODUCE:
        _count_type(world, workspace, summary, product_of(order))
        # The order may never be issued, so the next turn counts again.
        summary.unit_count, summary.planned_stock = NONE, spendable(world.sides[unit.owner])
        if product_of(order) == summary.project:
            summary.project, summary.builder, summary.saved = NONE, NONE, 0


@kernel
def add_up_incoming(world: World, workspace: ScriptWorkspace) -> None:
    side, enemies = world.sides[workspace.player], world.sides[1 - workspace.player]
    workspace.has_incoming = True
    for index in range(enemies.count):
        workspace.incoming[enemies.slots[index]] = 0
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == ATTACK and has_mark(world, unit.target, owned_by(1 - unit.owner)):
            victim = unit_at(world, unit.target)
            if will_be_hit(victim, unit.due):
                workspace.incoming[victim.slot] += type_of(world, unit).min_damage


@inline
def hp_left(workspace: ScriptWorkspace, enemy: UnitRecord) -> int:
    """After the hits that are on their way."""
    return max(enemy.hp, 1) - workspace.incoming[enemy.slot]


@inline
def will_be_hit(victim: UnitRecord, landing: int) -> bool:
    """Whether it is still on its cell when a hit lands. On a tie the older order goes first."""
    return victim.action != MOVE or victim.due > landing


@kernel
def frames_until_income(world: World, workspace: ScriptWorkspace) -> int:
    summary, side = summary_of(workspace), world.sides[workspace.player]
    if summary.next_income <= world.time:
        summary.next_income = world.time + _LONGEST_WAIT
        for index in range(side.count):
            unit = member(world, side, index)
            if unit.action == RETURN:
                summary.next_income = min(summary.next_income, unit.due)
    return summary.next_income - world.time


@inline
def barracks_free_soon(world: World, workspace: ScriptWorkspace) -> int:
    side, barracks, count = world.sides[workspace.player], type_for(workspace, BARRACKS), 0
    for index in range(side.count if summary_of(workspace).barracks > 0 else 0):
        unit = member(world, side, index)
        if unit.action == PRODUCE:
            is_concerned = (unit.type == barracks) | (unit.product == barracks)
            count += is_concerned & (unit.due - world.time < _SOON)
        else:
            count += unit.type == barracks
    return count


@kernel
def _count_side(world: World, workspace: ScriptWorkspace, player: int) -> None:
    summary, side = workspace.summaries[player], world.sides[player]
    _clear(summary)
    summary.oldest_type = member(world, side, 0).type if side.count > 0 else 0
    workspace.summaries[1 - player].contested_region = NONE
    fill_roster(workspace.rosters[player], world, side)
    for index in range(side.count):
        unit = member(world, side, index)
        summary.power += workspace.judge.survey.power_of_type[unit.type]
        _count_type(world, workspace, summary, unit.type)
        _note_unit(world, summary, unit)
        _join_front(world, workspace, summary, unit)
        if unit.action == PRODUCE:
            _count_type(world, workspace, summary, unit.product)
            summary.bases_rising += world.types[unit.product].is_stockpile


@inline
def _clear(summary: Summary) -> None:
    summary.outpost = summary.next_income = summary.roles_until = NONE
    summary.workers = summary.soldiers = summary.barracks = summary.front_count = 0
    summary.bases_rising = summary.home_count = summary.homes_digest = 0
    summary.power = 0.0
    for role in range(SOLDIER_ROLES):
        summary.trained[role] = 0


@inline
def _count_type(world: World, workspace: ScriptWorkspace, summary: Summary, unit_type: int) -> None:
    summary.workers += world.types[unit_type].can_harvest
    types = workspace.context.roles.factions[summary.oldest_type].types
    summary.barracks += unit_type == types[BARRACKS]
    for role in range(SOLDIER_ROLES):
        summary.trained[role] += unit_type == types[role]


@inline
def _join_front(
    world: World, workspace: ScriptWorkspace, summary: Summary, unit: UnitRecord
) -> None:
    region = region_of(workspace.regions, unit.cell)
    number = _front_in(summary, region)
    if number == MAX_FRONTS:
        return
    front = summary.fronts[number]
    if number == summary.front_count:
        front.region, front.soldiers, front.power = region, 0, 0.0
        summary.front_count += 1
    front.soldiers += is_soldier(type_of(world, unit))
    front.power += workspace.judge.survey.power_of_type[unit.type]


@inline
def _note_unit(world: World, summary: Summary, unit: UnitRecord) -> None:
    unit_type = type_of(world, unit)
    summary.seniority[unit.slot] = summary.soldiers
    summary.soldiers += is_soldier(unit_type)
    if unit_type.can_move and not unit_type.is_stockpile:
        return
    summary.outpost = unit.cell
    if unit_type.is_stockpile and summary.home_count < MAX_HOMES:
        home = summary.homes[summary.home_count]
        home.cell, home.is_training = unit.cell, unit.action == PRODUCE
        summary.home_count += 1
        summary.homes_digest = (summary.homes_digest * 65_599 + unit.cell) & (2**40 - 1)
