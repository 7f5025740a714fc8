"""The fifteen terms from which the hybrid agent's tasks make their evaluations.

A task is only data here: weights, how units are counted, and goals that are fixed at the root.
"""

from bot.search.objective import (
    BARRACKS,
    BASE,
    CARRIED,
    CLOSENESS,
    ENEMY_BARRACKS,
    ENEMY_BASE,
    ENEMY_WORKER,
    HEAVY,
    OWN_BARRACKS,
    OWN_BASE,
    OWN_WORKER,
    PER_OWN,
    ROLE_COUNT,
    STOCK,
    SUMMED,
    TERM_COUNT,
    WORKER,
    Force,
    Objective,
)
from engine.compiler.jit import inline, kernel
from engine.kernels.distances import UNREACHABLE, Distances, distance
from engine.kernels.world import PRODUCE, Side, UnitRecord, World, cell_manhattan, member, type_of


@kernel
def task_value(world: World, objective: Objective, distances: Distances, player: int) -> float:
    """The weighted sum. Each term's own value is left in `objective.values`."""
    side = world.sides[player]
    _count(world, objective, side, objective.own)
    _count(world, objective, world.sides[1 - player], objective.enemy)
    promised = _count_production(world, objective, side) if objective.is_building else 0
    _value_economy(objective, side.stock - promised)
    _value_buildings(objective)
    _value_units(objective)
    objective.values[CLOSENESS] = _closeness(world, objective, distances, side)
    total = objective.offset
    for term in range(TERM_COUNT):
        total += objective.weights[term] * objective.values[term]
    return total


@kernel
def _count(world: World, objective: Objective, side: Side, force: Force) -> None:
    force.carried = 0
    for role in range(ROLE_COUNT):
        force.number[role], force.health[role] = 0, 0.0
    for index in range(side.count):
        unit = member(world, side, index)
        role = objective.role_of_type[unit.type]
        force.carried += unit.resources
        force.number[role] += 1
        force.health[role] += unit.hp / max(type_of(world, unit).hp, 1)


@inline
def _count_production(world: World, objective: Objective, side: Side) -> int:
    """Count what takes longer to make than a playout lasts as present, and return its cost."""
    cost = 0
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == PRODUCE:
            role = objective.role_of_type[unit.product]
            if role <= BARRACKS or role == HEAVY:
                objective.own.number[role] += 1
                objective.own.health[role] += 1.0
                cost += world.types[unit.product].cost
    return cost


@inline
def _value_economy(objective: Objective, stock: int) -> None:
    objective.values[STOCK] = min(1.0, _ratio(float(stock), objective.stock_target))
    objective.values[CARRIED] = _ratio(float(objective.own.carried), objective.own.number[WORKER])


@inline
def _value_buildings(objective: Objective) -> None:
    objective.values[OWN_BASE] = _own_buildings(objective, BASE, objective.base_target)
    objective.values[OWN_BARRACKS] = _own_buildings(objective, BARRACKS, objective.barracks_target)
    objective.values[ENEMY_BASE] = _enemy_buildings(objective, BASE)
    objective.values[ENEMY_BARRACKS] = _enemy_buildings(objective, BARRACKS)


@inline
def _own_buildings(objective: Objective, role: int, target: int) -> float:
    if objective.is_building and objective.own.number[role] > target:
        return 0.0
    return min(1.0, objective.own.health[role] / target) if target > 0 else 1.0


@inline
def _enemy_buildings(objective: Objective, role: int) -> float:
    health = objective.enemy.health[role]
    return health if objective.counting == SUMMED else _ratio(health, objective.enemy.number[role])


@inline
def _value_units(objective: Objective) -> None:
    own, enemy = objective.own, objective.enemy
    for role in range(WORKER, ROLE_COUNT):
        step = 2 * (role - WORKER)
        objective.values[OWN_WORKER + step] = _units(objective, own, enemy, role)
        objective.values[ENEMY_WORKER + step] = _units(objective, enemy, own, role)


@inline
def _units(objective: Objective, force: Force, rival: Force, role: int) -> float:
    if objective.counting == SUMMED:
        return force.health[role]
    rivals = 0 if objective.counting == PER_OWN else rival.number[role]
    return _ratio(force.health[role], force.number[role] + rivals)


@inline
def _closeness(world: World, objective: Objective, distances: Distances, side: Side) -> float:
    span, total, count = world.width + world.height, 0, 0
    for index in range(side.count if objective.home_count > 0 else 0):
        unit = member(world, side, index)
        role = objective.role_of_type[unit.type]
        if role == WORKER or (role > WORKER and not objective.workers_only):
            goal = _goal(world, objective, unit, role)
            steps = distance(distances, world, unit.cell, goal) if objective.walks else UNREACHABLE
            is_cut_off = steps > UNREACHABLE // 2
            total += span - (cell_manhattan(world, unit.cell, goal) if is_cut_off else steps)
            count += 1
    return _ratio(float(total), span * count)


@inline
def _goal(world: World, objective: Objective, unit: UnitRecord, role: int) -> int:
    best, least = 0, cell_manhattan(world, unit.cell, objective.homes[0].cell)
    for index in range(1, objective.home_count):
        gap = cell_manhattan(world, unit.cell, objective.homes[index].cell)
        if gap < least:
            best, least = index, gap
    home = objective.homes[best]
    if role != WORKER:
        return home.for_army
    return home.for_loaded if unit.resources > 0 else home.for_empty


@inline
def _ratio(amount: float, whole: int) -> float:
    return amount / whole if whole > 0 else 0.0
