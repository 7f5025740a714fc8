"""Counting both sides at the start of a turn, and deciding whether the army attacks."""

from bot.scripts.family.plan import SOLDIER_CLASSES, Strategy
from bot.scripts.family.staff import MAX_HOMES, Briefing, Staff
from engine.jit import inline, kernel
from engine.kernels.packing import action_of, product_of, target_of
from engine.kernels.tiles import has_mark, owned_by, piece_at
from engine.kernels.world import (
    ATTACK,
    MOVE,
    NOBODY,
    NONE,
    PRODUCE,
    RETURN,
    Piece,
    World,
    kind_of,
    member,
)

LONGEST_WAIT = 10

_SOON = 45
_LATE_GAME = 0.65
_CRUSHING_RATIO = 3.0
_CRUSHING_LEAD = 5.0


@kernel
def brief(world: World, staff: Staff, strategy: Strategy, player: int) -> None:
    briefing, side = staff.briefing, world.sides[player]
    _clear(briefing, world, player)
    _count_enemies(world, staff)
    for index in range(side.count):
        piece = member(world, side, index)
        briefing.power += staff.power_of_kind[piece.kind]
        _count_kind(world, staff, piece.kind)
        _note_piece(world, staff, piece)
        _note_order(world, staff, piece)
    has_run_dry = world.sides[NOBODY].count == 0 or briefing.home_count + briefing.bases_rising == 0
    is_late = world.time > _LATE_GAME * staff.frame_limit
    is_crushing = briefing.power > _CRUSHING_RATIO * briefing.enemy_power + _CRUSHING_LEAD
    briefing.is_desperate = is_crushing or (strategy.all_in != 0 and (has_run_dry or is_late))
    briefing.is_attacking = briefing.is_desperate or (
        briefing.soldiers >= strategy.attack_size
        and briefing.power * 100 >= strategy.attack_odds * briefing.enemy_power
    )


@inline
def note_new_order(world: World, staff: Staff, piece: Piece, order: int) -> None:
    """Keep the briefing true for the pieces that decide later in the turn."""
    briefing = staff.briefing
    if action_of(order) == ATTACK:
        victim = piece_at(world, target_of(order))
        briefing.incoming[victim.slot] += kind_of(world, piece).min_damage
    elif action_of(order) == PRODUCE:
        _count_kind(world, staff, product_of(order))
        if product_of(order) == briefing.project:
            briefing.project = briefing.builder = NONE


@inline
def hp_left(staff: Staff, enemy: Piece) -> int:
    """After the blows that are on their way."""
    return max(enemy.hp, 1) - staff.briefing.incoming[enemy.slot]


@inline
def will_be_hit(victim: Piece, landing: int) -> bool:
    """Whether it is still on its cell when a blow lands. On a tie the older order goes first."""
    return victim.action != MOVE or victim.due > landing


@inline
def _clear(briefing: Briefing, world: World, player: int) -> None:
    briefing.player, briefing.has_economy, briefing.outpost = player, False, NONE
    briefing.workers = briefing.soldiers = briefing.barracks = 0
    briefing.bases_rising = briefing.home_count = 0
    briefing.power = briefing.enemy_power = 0.0
    briefing.next_income, briefing.barracks_free_soon = world.time + LONGEST_WAIT, 0
    for soldier_class in range(SOLDIER_CLASSES):
        briefing.trained[soldier_class] = 0


@inline
def _count_enemies(world: World, staff: Staff) -> None:
    enemies = world.sides[1 - staff.briefing.player]
    for index in range(enemies.count):
        enemy = member(world, enemies, index)
        staff.briefing.incoming[enemy.slot] = 0
        staff.briefing.enemy_power += staff.power_of_kind[enemy.kind]


@inline
def _count_kind(world: World, staff: Staff, kind: int) -> None:
    briefing = staff.briefing
    briefing.workers += world.kinds[kind].can_harvest
    briefing.barracks += kind == staff.context.roles.barracks
    for soldier_class in range(SOLDIER_CLASSES):
        briefing.trained[soldier_class] += kind == staff.soldier_kinds[soldier_class]


@inline
def _note_piece(world: World, staff: Staff, piece: Piece) -> None:
    briefing, kind = staff.briefing, kind_of(world, piece)
    briefing.soldiers += kind.can_attack & (not kind.can_harvest)
    if kind.can_move and not kind.is_stockpile:
        return
    briefing.outpost = piece.cell
    if kind.is_stockpile and briefing.home_count < MAX_HOMES:
        home = briefing.homes[briefing.home_count]
        home.cell, home.crew, home.barracks = piece.cell, int(piece.action == PRODUCE), 0
        briefing.home_count += 1
    if piece.kind == staff.context.roles.barracks:
        briefing.barracks_free_soon += piece.action != PRODUCE or piece.due - world.time < _SOON


@inline
def _note_order(world: World, staff: Staff, piece: Piece) -> None:
    briefing = staff.briefing
    if piece.action < RETURN:
        return
    if piece.action == RETURN:
        briefing.next_income = min(briefing.next_income, piece.due)
    elif piece.action == PRODUCE:
        _count_kind(world, staff, piece.product)
        briefing.bases_rising += world.kinds[piece.product].is_stockpile
        if piece.product == staff.context.roles.barracks:
            briefing.barracks_free_soon += piece.due - world.time < _SOON
    elif piece.action == ATTACK and has_mark(world, piece.target, owned_by(1 - piece.owner)):
        victim = piece_at(world, piece.target)
        if will_be_hit(victim, piece.due):
            briefing.incoming[victim.slot] += kind_of(world, piece).min_damage
