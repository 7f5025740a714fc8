"""The small deeds that the classic scripts are made of. "Nearest" is by Manhattan distance."""

from bot.scripts.context import Context
from engine.jit import inline, kernel
from engine.kernels.legality import LISTED_WAIT, can_afford, makes
from engine.kernels.packing import attack, move, produce, wait
from engine.kernels.paths import first_step
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    Piece,
    Side,
    World,
    cell_manhattan,
    enemies_of,
    kind_of,
    member,
    squared_distance,
)

FAR = 2**40
ANY = -1
"""In place of marks: every piece has some."""


@inline
def rest() -> int:
    return wait(LISTED_WAIT)


@kernel
def nearest(world: World, side: Side, cell: int, marks: int) -> int:
    """The slot of the side's nearest piece with one of the marks, the first on ties, or `NONE`."""
    x, y = world.column[cell], world.row[cell]
    best, least = NONE, FAR
    for index in range(side.count):
        other = member(world, side, index)
        steps = abs(other.x - x) + abs(other.y - y)
        if steps < least and has_mark(world, other.cell, marks):
            best, least = other.slot, steps
    return best


@inline
def nearest_enemy(world: World, piece: Piece) -> int:
    return nearest(world, enemies_of(world, piece), piece.cell, ANY)


@inline
def can_hit(world: World, attacker: Piece, victim: Piece) -> bool:
    kind = kind_of(world, attacker)
    return kind.can_attack and squared_distance(attacker, victim) <= kind.range_squared


@inline
def damage_rate(world: World, piece: Piece) -> float:
    """Damage for each frame spent attacking."""
    kind = kind_of(world, piece)
    return kind.can_attack * (kind.min_damage + kind.max_damage) / (2 * kind.attack_time)


@kernel
def walk(world: World, context: Context, piece: Piece, goal: int, range_squared: int) -> int:
    """A step into range of the goal, or a rest if there is no way."""
    if not kind_of(world, piece).can_move:
        return rest()
    step = first_step(context.paths, world, piece.cell, goal, range_squared)
    return rest() if step == NONE else move(step)


@kernel
def attack_nearest(world: World, context: Context, piece: Piece) -> int:
    slot = nearest_enemy(world, piece)
    if slot == NONE or not kind_of(world, piece).can_attack:
        return rest()
    enemy = world.pieces[slot]
    if can_hit(world, piece, enemy):
        return attack(enemy.cell)
    return walk(world, context, piece, enemy.cell, kind_of(world, piece).range_squared)


@inline
def can_make(world: World, maker: Piece, product: int) -> bool:
    return makes(kind_of(world, maker), product) and can_afford(world, maker.owner, product)


@kernel
def train(world: World, maker: Piece, product: int) -> int:
    """Workers appear on the side nearest a pile, others on the side nearest an enemy."""
    if not can_make(world, maker, product):
        return rest()
    lures = world.sides[NOBODY] if world.kinds[product].can_harvest else enemies_of(world, maker)
    best, least = NONE, FAR + 1
    for direction in range(4):
        cell = maker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            lure = nearest(world, lures, cell, ANY)
            steps = FAR if lure == NONE else cell_manhattan(world, cell, world.pieces[lure].cell)
            if steps < least:
                best, least = cell, steps
    return rest() if best == NONE else produce(best, product)
