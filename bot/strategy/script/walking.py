"""Getting somewhere through a crowd."""

from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import LONGEST_HOLD, hold
from bot.strategy.script.steering import best_directions
from bot.strategy.script.workspace import ScriptWorkspace, steps
from engine.compiler.jit import inline, kernel
from engine.kernels.packing import move, wait
from engine.kernels.rng import below
from engine.kernels.tiles import (
    EMPTY,
    MOBILE,
    UNCLAIMED,
    direction_count,
    directions_owned,
    directions_with,
    has_mark,
    nth_neighbour,
    owned_by,
    surroundings,
    unit_at,
)
from engine.kernels.world import NONE, UnitRecord, World, type_of

_ONE_IN_SIDESTEPS = 4
_ONE_IN_PAUSES = 3
_LOADED_WAIT = 2
"""A loaded worker that is stuck looks again soon, to take a gap before it closes."""


@kernel
def head_for(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, goal: int, range_squared: int
) -> Intent:
    """A step on the way; failing that, one that gets nearer; now and then, one aside."""
    distances, rng = workspace.context.paths.distances, workspace.context.rng
    if not type_of(world, unit).can_move:
        return Intent(hold(world, workspace.scan), NONE)
    directions = best_directions(
        workspace.offsets, distances, world, unit.cell, goal, range_squared
    )
    step = _any_neighbour(world, workspace, unit, directions)
    if step == NONE and _should_step_aside(world, workspace, unit):
        step = any_free_neighbour(world, workspace, unit)
    elif (
        step != NONE
        and _is_dodging(world, workspace, unit, step, goal)
        and below(rng, _ONE_IN_PAUSES) == 0
    ):
        return Intent(wait(1 + below(rng, LONGEST_HOLD)), goal)
    if step != NONE:
        return Intent(move(step), goal)
    return Intent(wait(_LOADED_WAIT) if unit.resources > 0 else hold(world, workspace.scan), goal)


@inline
def any_free_neighbour(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> int:
    free = directions_with(surroundings(world, unit.cell), UNCLAIMED)
    return _any_neighbour(world, workspace, unit, free)


@inline
def _any_neighbour(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, directions: int
) -> int:
    if directions == 0:
        return NONE
    index = below(workspace.context.rng, direction_count(directions))
    return nth_neighbour(world, unit.cell, directions, index)


@kernel
def touches_loaded_friend(world: World, unit: UnitRecord) -> bool:
    for direction in range(4):
        cell = unit.cell + world.steps[direction]
        if has_mark(world, cell, owned_by(unit.owner)) and unit_at(world, cell).resources > 0:
            return True
    return False


@inline
def _should_step_aside(world: World, workspace: ScriptWorkspace, unit: UnitRecord) -> bool:
    if not _touches_friend(surroundings(world, unit.cell), unit):
        return False
    gives_way = unit.resources == 0 and touches_loaded_friend(world, unit)
    return gives_way or below(workspace.context.rng, _ONE_IN_SIDESTEPS) == 0


@inline
def _is_dodging(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, step: int, goal: int
) -> bool:
    """Backing away in a crowd. Units that always did so at once could dance for ever."""
    around = surroundings(world, unit.cell)
    is_crowded = directions_with(around, EMPTY) != directions_with(around, UNCLAIMED)
    if not (is_crowded or _touches_friend(around, unit)):
        return False
    return steps(workspace, world, step, goal) > steps(workspace, world, unit.cell, goal)


@inline
def _touches_friend(around: int, unit: UnitRecord) -> bool:
    return directions_owned(around, unit.owner) & directions_with(around, MOBILE) != 0
