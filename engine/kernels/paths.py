"""The next step towards a goal: a short A* round other units, guided by a distance field."""

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array
from engine.kernels.distances import Distances, distance_in, field_towards
from engine.kernels.tiles import EMPTY, MOBILE, UNCLAIMED, has_mark, unit_at
from engine.kernels.world import MAX_CELLS, MOVE, NONE, World, cell_manhattan, cell_squared_distance

_LOOKAHEAD = 8
"""A way counts as found once it is this much nearer the goal."""
_CROWD_RADIUS = 8
"""Standing units block the way up to this distance; further off, they are taken to move on."""
_MAX_EXPANSIONS = 12 * _LOOKAHEAD
_STACK_SIZE = 4 * _MAX_EXPANSIONS + 4


class OpenCell(Record):
    """A cell to look at, and the first step of the way to it."""

    cell: int
    first_step: int
    distance: int


class Stack(Record):
    count: int
    leads: Array[OpenCell] = array(OpenCell, _STACK_SIZE)


class Paths(Record):
    first_direction: int
    """Breaks ties between equally good ways."""
    detour: int
    """After a search that found no way: the step that gets nearest, or `NONE`."""
    searches: int
    stacks: Array[Stack] = array(Stack, 2)
    seen_in_search: Array[int] = array(int, MAX_CELLS)
    distances: Distances


@kernel
def first_step(paths: Paths, world: World, start: int, goal: int, range_squared: int) -> int:
    """The free neighbour on a short way into range of the goal, or `NONE`.

    Each step changes A*'s estimate by 0 or 2, so two stacks do the work of a priority queue.
    """
    field = field_towards(paths.distances, world, goal)
    nearest = distance_in(paths.distances, world, field, goal, start)
    enough = nearest - _LOOKAHEAD
    paths.searches += 1
    paths.detour = NONE
    now, later = paths.stacks[0], paths.stacks[1]
    now.count = later.count = 0
    _push(now, start, NONE, nearest)
    expansions = _MAX_EXPANSIONS
    while expansions > 0 and now.count + later.count > 0:
        if now.count == 0:
            now, later = later, now
        now.count -= 1
        lead = now.leads[now.count]
        cell, step, left = lead.cell, lead.first_step, lead.distance
        if paths.seen_in_search[cell] == paths.searches:
            continue
        paths.seen_in_search[cell] = paths.searches
        expansions -= 1
        if step != NONE and (left <= enough or _has_arrived(world, cell, goal, range_squared)):
            return step
        if left < nearest:
            nearest, paths.detour = left, step
        for turn in range(4):
            beside = cell + world.steps[(paths.first_direction + turn) & 3]
            if _is_passable(paths, world, start, beside, step == NONE):
                onward = distance_in(paths.distances, world, field, goal, beside)
                _push(
                    now if onward < left else later,
                    beside,
                    beside if step == NONE else step,
                    onward,
                )
    return NONE


@inline
def _has_arrived(world: World, cell: int, goal: int, range_squared: int) -> bool:
    return cell_squared_distance(world, cell, goal) <= range_squared


@inline
def _is_passable(paths: Paths, world: World, start: int, cell: int, is_first: bool) -> bool:
    if is_first:
        return has_mark(world, cell, UNCLAIMED)
    if has_mark(world, cell, EMPTY):
        return paths.seen_in_search[cell] != paths.searches
    if not has_mark(world, cell, MOBILE):
        return False
    is_far = cell_manhattan(world, start, cell) > _CROWD_RADIUS
    return is_far or unit_at(world, cell).action == MOVE


@inline
def _push(stack: Stack, cell: int, step: int, distance: int) -> None:
    lead = stack.leads[stack.count]
    lead.cell, lead.first_step, lead.distance = cell, step, distance
    stack.count += 1
