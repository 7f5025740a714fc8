"""The threats and the friends round a unit."""

from bot.scripts.family.briefing import hp_left
from bot.scripts.family.staff import MAX_NEIGHBOURS, REACH_SIDE, Sight, Staff
from engine.jit import inline, kernel
from engine.kernels.world import (
    ATTACK,
    MOVE,
    PRODUCE,
    Piece,
    Side,
    World,
    cell_manhattan,
    kind_of,
    manhattan,
    member,
)
from engine.records import either

_THREAT_MARGIN = 3
"""Enemies count as threats from this many steps outside either unit's range."""
_BIRTH_NOTICE = 25
_FRIEND_RADIUS = 4


@inline
def next_cell(piece: Piece) -> int:
    return either(piece.action == MOVE, piece.target, piece.cell)


@inline
def squared_length(dx: int, dy: int) -> int:
    return dx * dx + dy * dy


@inline
def frames_into_range(staff: Staff, kind: int, dx: int, dy: int) -> int:
    column, row = min(abs(dx), REACH_SIDE - 1), min(abs(dy), REACH_SIDE - 1)
    return staff.reaches[kind].frames[row * REACH_SIDE + column]


@inline
def is_about_to_arm(world: World, piece: Piece) -> bool:
    """Whether an armed unit will soon appear beside it, ready to strike."""
    is_due = piece.action == PRODUCE and piece.due - world.time <= _BIRTH_NOTICE
    return is_due and world.kinds[piece.product].can_attack


@inline
def note_threats(world: World, staff: Staff, piece: Piece, enemy: Piece, is_open: bool) -> None:
    """List the enemy and what it is making, if near. `is_open` says that it can walk over."""
    sight, kind = staff.sight, kind_of(world, enemy)
    if is_about_to_arm(world, enemy):
        product = world.kinds[enemy.product]
        if is_open or product.attack_range > 1:
            _add_threat(world, sight, piece, enemy, enemy.product, enemy.target, product.hp)
    if kind.can_attack and (is_open or kind.attack_range > 1):
        hp = hp_left(staff, enemy)
        _add_threat(world, sight, piece, enemy, enemy.kind, next_cell(enemy), hp)
        sight.enemy_power += _power(world, staff, enemy)
        sight.damage_due += kind.min_damage * (
            enemy.action == ATTACK and enemy.target == piece.cell
        )


@inline
def note_friends(world: World, staff: Staff, piece: Piece) -> float:
    """List the armed friends close by, and return their power with the unit's own."""
    sight, side, power = staff.sight, world.sides[piece.owner], 0.0
    sight.friend_count = 0
    for index in range(side.count):
        other = member(world, side, index)
        gap = manhattan(piece, other)
        if gap <= _FRIEND_RADIUS and kind_of(world, other).can_attack:
            power += _power(world, staff, other)
            if gap > 0:
                _add_friend(world, sight, other)
    return power


@kernel
def power_near(world: World, staff: Staff, side: Side, cell: int, radius: int) -> float:
    power = 0.0
    for index in range(side.count):
        piece = member(world, side, index)
        power += staff.power_of_kind[piece.kind] * (
            cell_manhattan(world, piece.cell, cell) <= radius
        )
    return power


@inline
def _power(world: World, staff: Staff, piece: Piece) -> float:
    return staff.power_of_kind[piece.kind] * (
        0.5 + 0.5 * piece.hp / max(kind_of(world, piece).hp, 1)
    )


@inline
def _add_threat(
    world: World, sight: Sight, piece: Piece, enemy: Piece, kind: int, cell: int, hp: int
) -> None:
    reach = max(world.kinds[kind].attack_range, kind_of(world, piece).attack_range) + _THREAT_MARGIN
    if cell_manhattan(world, piece.cell, cell) <= reach and sight.threat_count < MAX_NEIGHBOURS:
        threat = sight.threats[sight.threat_count]
        threat.x, threat.y, threat.kind, threat.hp = (
            world.column[cell],
            world.row[cell],
            kind,
            max(hp, 1),
        )
        threat.ready, threat.is_moving = max(enemy.due, world.time), cell != enemy.cell
        sight.threat_count += 1


@inline
def _add_friend(world: World, sight: Sight, piece: Piece) -> None:
    if sight.friend_count < MAX_NEIGHBOURS:
        friend, cell = sight.friends[sight.friend_count], next_cell(piece)
        friend.range_squared = kind_of(world, piece).range_squared
        friend.kind, friend.ready = piece.kind, max(piece.due, world.time)
        friend.x, friend.y = world.column[cell], world.row[cell]
        sight.friend_count += 1
