"""The fifteen terms from which the hybrid agent's tasks make their evaluations.

A task is only data here: weights, how units are counted, and goals that are fixed at the root.
"""

from bot.scripts.context import Context
from bot.scripts.roles import (
    BARRACKS,
    BASE,
    HEAVY,
    LIGHT,
    RANGED,
    ROLE_COUNT,
    SOLDIER_ROLES,
    WORKER,
    Roles,
)
from bot.search.objective import PER_OWN, SUMMED, TERM_COUNT, Force, Objective, Term
from engine.compiler.jit import inline, kernel
from engine.kernels.distances import UNREACHABLE, distance
from engine.kernels.world import PRODUCE, Side, UnitRecord, World, cell_manhattan, member, type_of

_TERMS_OF_UNITS = (
    (WORKER, Term.OWN_WORKER.value, Term.ENEMY_WORKER.value),
    (LIGHT, Term.OWN_LIGHT.value, Term.ENEMY_LIGHT.value),
    (RANGED, Term.OWN_RANGED.value, Term.ENEMY_RANGED.value),
    (HEAVY, Term.OWN_HEAVY.value, Term.ENEMY_HEAVY.value),
)


@kernel
def task_value(world: World, objective: Objective, context: Context, player: int) -> float:
    """The weighted sum. Each term's own value is left in `objective.values`."""
    side, roles = world.sides[player], context.roles
    _count(world, roles, side, objective.own)
    _count(world, roles, world.sides[1 - player], objective.enemy)
    promised = _count_production(world, objective, roles, side) if objective.is_building else 0
    _value_economy(objective, side.stock - promised)
    _value_buildings(objective)
    _value_units(objective)
    objective.values[Term.CLOSENESS.value] = _closeness(world, objective, context, side)
    total = objective.offset
    for term in range(TERM_COUNT):
        total += objective.weights[term] * objective.values[term]
    return total


@kernel
def _count(world: World, roles: Roles, side: Side, force: Force) -> None:
    force.carried = 0
    for role in range(ROLE_COUNT):
        force.number[role], force.health[role] = 0, 0.0
    for index in range(side.count):
        unit = member(world, side, index)
        role = roles.of_type[unit.type]
        force.carried += unit.resources
        force.number[role] += 1
        force.health[role] += unit.hp / max(type_of(world, unit).hp, 1)


@inline
def _count_production(world: World, objective: Objective, roles: Roles, side: Side) -> int:
    """Count what takes longer to make than a playout lasts as present, and return its cost."""
    cost = 0
    for index in range(side.count):
        unit = member(world, side, index)
        if unit.action == PRODUCE:
            role = roles.of_type[unit.product]
            if role in (BASE, BARRACKS, HEAVY):
                objective.own.number[role] += 1
                objective.own.health[role] += 1.0
                cost += world.types[unit.product].cost
    return cost


@inline
def _value_economy(objective: Objective, stock: int) -> None:
    objective.values[Term.STOCK.value] = min(1.0, _ratio(float(stock), objective.stock_target))
    objective.values[Term.CARRIED.value] = _ratio(
        float(objective.own.carried), objective.own.number[WORKER]
    )


@inline
def _value_buildings(objective: Objective) -> None:
    objective.values[Term.OWN_BASE.value] = _own_buildings(objective, BASE, objective.base_target)
    objective.values[Term.OWN_BARRACKS.value] = _own_buildings(
        objective, BARRACKS, objective.barracks_target
    )
    objective.values[Term.ENEMY_BASE.value] = _enemy_buildings(objective, BASE)
    objective.values[Term.ENEMY_BARRACKS.value] = _enemy_buildings(objective, BARRACKS)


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
    for role, own_term, enemy_term in _TERMS_OF_UNITS:
        objective.values[own_term] = _units(objective, own, enemy, role)
        objective.values[enemy_term] = _units(objective, enemy, own, role)


@inline
def _units(objective: Objective, force: Force, rival: Force, role: int) -> float:
    if objective.counting == SUMMED:
        return force.health[role]
    rivals = 0 if objective.counting == PER_OWN else rival.number[role]
    return _ratio(force.health[role], force.number[role] + rivals)


@inline
def _closeness(world: World, objective: Objective, context: Context, side: Side) -> float:
    roles, distances = context.roles, context.paths.distances
    span, total, count = world.width + world.height, 0, 0
    for index in range(side.count if objective.home_count > 0 else 0):
        unit = member(world, side, index)
        role = roles.of_type[unit.type]
        if role == WORKER or (role < SOLDIER_ROLES and not objective.workers_only):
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
