"""Getting somewhere through a crowd."""

from bot.strategy.script.features import Intent
from bot.strategy.script.fighting import LONGEST_HOLD, hold
from bot.strategy.script.steering import best_directions
from bot.strategy.script.workspace import ScriptWorkspace, steps
from engine.compiler.jit import inline, kernel
from engine.compiler.records import either
from engine.compiler.vectors import lowest_bit
from engine.kernels.packing import move, wait
from engine.kernels.rng import below
from engine.kernels.tiles import (
    EMPTY,
    HORIZONTAL,
    LEAVING,
    MOBILE,
    UNCLAIMED,
    VERTICAL,
    direction_count,
    directions_owned,
    directions_with,
    has_mark,
    nth_neighbour,
    owned_by,
    surroundings,
    unit_at,
)
from engine.kernels.world import MOVE, NONE, UnitRecord, World, type_of

_ONE_IN_SIDESTEPS = 4
_ONE_IN_PAUSES = 3
_LOADED_WAIT = 5
"""A loaded worker that is stuck looks again soon, to take a gap before it closes."""


@kernel
def head_for(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, goal: int, range_squared: int
) -> Intent:
    """A step on the way; failing that, a wait for it to clear, or now and then a step aside."""
    distances, rng = workspace.context.paths.distances, workspace.context.rng
    if not type_of(world, unit).can_move:
        return Intent(hold(world, workspace.scan), NONE)
    ways = best_directions(workspace.offsets, distances, world, unit.cell, goal, range_squared)
    step = _any_neighbour(world, workspace, unit, _preferred(world, unit, goal, ways))
    left = steps(workspace, world, unit.cell, goal)
    if step == NONE or steps(workspace, world, step, goal) > left:
        frames = _frames_until_clear(world, workspace, unit, goal, left)
        if frames != NONE:
            return Intent(wait(frames), goal)
        if step == NONE and _should_step_aside(world, workspace, unit):
            step = any_free_neighbour(world, workspace, unit)
        elif step != NONE and _is_crowded(world, unit) and below(rng, _ONE_IN_PAUSES) == 0:
            # Units that always backed away at once could dance for ever.
            return Intent(wait(1 + below(rng, LONGEST_HOLD)), goal)
    if step != NONE:
        return Intent(move(step), goal)
    return Intent(wait(_LOADED_WAIT) if unit.resources > 0 else hold(world, workspace.scan), goal)


@inline
def _preferred(world: World, unit: UnitRecord, goal: int, ways: int) -> int:
    """Of equally short ways: one clear of traffic, and then one that keeps both axes open."""
    if direction_count(ways) < 2:
        return ways
    clear, rest = 0, ways
    while rest != 0:
        direction = lowest_bit(rest)
        rest ^= 1 << direction
        around = surroundings(world, unit.cell + world.steps[direction])
        is_alone = direction_count(_towards_friends(around, unit)) <= 1
        clear |= int(is_alone & (not _has_claim(around))) << direction
    ways = either(clear != 0, clear, ways)
    dx, dy = abs(world.column[goal] - unit.x), abs(world.row[goal] - unit.y)
    longer = ways & (HORIZONTAL * (dx >= dy) | VERTICAL * (dy >= dx))
    return either(longer != 0, longer, ways)


@inline
def _frames_until_clear(
    world: World, workspace: ScriptWorkspace, unit: UnitRecord, goal: int, left: int
) -> int:
    """Until a unit has left a neighbouring cell that is nearer the goal, or `NONE`."""
    for direction in range(4):
        cell = unit.cell + world.steps[direction]
        if has_mark(world, cell, LEAVING) and steps(workspace, world, cell, goal) < left:
            other = unit_at(world, cell)
            frames = (
                other.due - world.time if other.action == MOVE else type_of(world, other).move_time
            )
            return min(frames, LONGEST_HOLD)
    return NONE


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
def _is_crowded(world: World, unit: UnitRecord) -> bool:
    around = surroundings(world, unit.cell)
    return _has_claim(around) or _touches_friend(around, unit)


@inline
def _has_claim(around: int) -> bool:
    return directions_with(around, EMPTY) != directions_with(around, UNCLAIMED)


@inline
def _touches_friend(around: int, unit: UnitRecord) -> bool:
    return _towards_friends(around, unit) != 0


@inline
def _towards_friends(around: int, unit: UnitRecord) -> int:
    return directions_owned(around, unit.owner) & directions_with(around, MOBILE)
