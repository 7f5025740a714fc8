"""The single orders that the classic scripts are made of. "Nearest" is by Manhattan distance."""

from bot.scripts.context import Context
from engine.compiler.jit import inline, kernel
from engine.kernels.legality import LISTED_WAIT, can_afford, makes
from engine.kernels.packing import attack, move, produce, wait
from engine.kernels.paths import first_step
from engine.kernels.tiles import UNCLAIMED, has_mark
from engine.kernels.world import (
    NOBODY,
    NONE,
    Side,
    UnitRecord,
    World,
    cell_manhattan,
    enemies_of,
    member,
    squared_distance,
    type_of,
)

FAR = 2**40
ANY = -1
"""A mask of marks that matches every unit."""


@inline
def rest() -> int:
    return wait(LISTED_WAIT)


@kernel
def nearest(world: World, side: Side, cell: int, marks: int) -> int:
    """The slot of the side's nearest unit with one of the marks, the first on ties, or `NONE`."""
    x, y = world.column[cell], world.row[cell]
    best, least = NONE, FAR
    for index in range(side.count):
        other = member(world, side, index)
        steps = abs(other.x - x) + abs(other.y - y)
        if steps < least and has_mark(world, other.cell, marks):
            best, least = other.slot, steps
    return best


@inline
def nearest_enemy(world: World, unit: UnitRecord) -> int:
    return nearest(world, enemies_of(world, unit), unit.cell, ANY)


@inline
def can_hit(world: World, attacker: UnitRecord, victim: UnitRecord) -> bool:
    unit_type = type_of(world, attacker)
    return unit_type.can_attack and squared_distance(attacker, victim) <= unit_type.range_squared


@inline
def damage_rate(world: World, unit: UnitRecord) -> float:
    """Damage for each frame spent attacking."""
    unit_type = type_of(world, unit)
    return (
        unit_type.can_attack
        * (unit_type.min_damage + unit_type.max_damage)
        / (2 * unit_type.attack_time)
    )


@kernel
def walk(world: World, context: Context, unit: UnitRecord, goal: int, range_squared: int) -> int:
    """A step into range of the goal, or a rest if there is no way."""
    if not type_of(world, unit).can_move:
        return rest()
    step = first_step(context.paths, world, unit.cell, goal, range_squared)
    return rest() if step == NONE else move(step)


@kernel
def attack_nearest(world: World, context: Context, unit: UnitRecord) -> int:
    slot = nearest_enemy(world, unit)
    if slot == NONE or not type_of(world, unit).can_attack:
        return rest()
    enemy = world.units[slot]
    if can_hit(world, unit, enemy):
        return attack(enemy.cell)
    return walk(world, context, unit, enemy.cell, type_of(world, unit).range_squared)


@inline
def can_make(world: World, maker: UnitRecord, product: int) -> bool:
    return makes(type_of(world, maker), product) and can_afford(world, maker.owner, product)


@kernel
def train(world: World, maker: UnitRecord, product: int) -> int:
    """Workers appear on the side nearest a pile, others on the side nearest an enemy."""
    if not can_make(world, maker, product):
        return rest()
    goals = world.sides[NOBODY] if world.types[product].can_harvest else enemies_of(world, maker)
    best, least = NONE, FAR + 1
    for direction in range(4):
        cell = maker.cell + world.steps[direction]
        if has_mark(world, cell, UNCLAIMED):
            goal = nearest(world, goals, cell, ANY)
            steps = FAR if goal == NONE else cell_manhattan(world, cell, world.units[goal].cell)
            if steps < least:
                best, least = cell, steps
    return rest() if best == NONE else produce(best, product)
