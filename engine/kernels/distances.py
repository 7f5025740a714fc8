"""Walking distances, looked up in fields that are made on demand.

Every cell belongs to a nearby *anchor*, and only anchors have fields, so memory is bounded on any
map. Up to 32x32 each cell is its own anchor and distances are exact; beyond, they are a close lower
bound, or the Manhattan distance where a vast maze has used up the anchors.
Piles can be dug away, so a field leads through them at a toll.
"""

import numpy as np

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, widen
from engine.kernels.tiles import OCCUPIED, PILE, WALL_TILE, has_mark, unit_at
from engine.kernels.timer import Timer, count_work
from engine.kernels.world import MAX_CELLS, NOBODY, NONE, World, cell_manhattan, member

UNREACHABLE = 2**15 - 1
PILE_TOLL = 24
"""Even, so that a distance keeps the parity that it has on a grid."""

FLOOR, WALL, DIGGABLE = range(3)

_MAX_ANCHORS = 4096
_POOL_SIZE = 80 * 2**20
_EXACT_AREA = 32 * 32


class Anchor(Record):
    cell: int
    has_field: bool


class Distances(Record):
    timer: Timer
    """Once it has expired no field is made, and the Manhattan distance stands in."""
    piles_digest: int
    """A digest of the piles that the fields were made for; 0 before the first update."""
    anchor_count: int
    anchors: Array[Anchor] = array(Anchor, _MAX_ANCHORS)
    ground: Array[int] = array(np.int8, MAX_CELLS)
    anchor_of: Array[int] = array(np.int16, MAX_CELLS)
    from_anchor: Array[int] = array(np.int16, MAX_CELLS)
    queue: Array[int] = array(np.int32, MAX_CELLS)
    toll_queue: Array[int] = array(np.int32, MAX_CELLS)
    pool: Array[int] = array(np.int16, _POOL_SIZE)


@kernel
def update_distances(distances: Distances, world: World) -> None:
    """Start afresh if the piles have changed. One record serves one terrain."""
    digest = _digest_of_piles(world)
    if digest == distances.piles_digest:
        return
    distances.piles_digest = digest
    distances.anchor_count = 0
    for cell in range(world.cell_count):
        distances.ground[cell] = ground_at(world, cell)
        distances.anchor_of[cell], distances.from_anchor[cell] = 0, UNREACHABLE
    radius = _anchor_radius(world)
    room = min(_MAX_ANCHORS, _POOL_SIZE // world.cell_count)
    for cell in range(world.cell_count):
        lacks_anchor = distances.ground[cell] != WALL and distances.from_anchor[cell] == UNREACHABLE
        if lacks_anchor and distances.anchor_count < room:
            _add_anchor(distances, world, cell, radius if distances.ground[cell] == FLOOR else 0)


@inline
def field_towards(distances: Distances, world: World, goal: int) -> int:
    """A handle for measuring many distances to one goal."""
    number = widen(distances.anchor_of[goal])
    if not distances.anchors[number].has_field:
        if distances.timer.is_expired:
            return NONE
        _make_field(distances, world, number)
    return number * world.cell_count


@inline
def distance_in(distances: Distances, world: World, field: int, goal: int, cell: int) -> int:
    if field == NONE:
        return cell_manhattan(world, cell, goal)
    by_anchor = widen(distances.pool[field + cell]) - widen(distances.from_anchor[goal])
    if distances.from_anchor[goal] == 0:
        return by_anchor
    return max(by_anchor, cell_manhattan(world, cell, goal))


@inline
def distance(distances: Distances, world: World, cell: int, goal: int) -> int:
    return distance_in(distances, world, field_towards(distances, world, goal), goal, cell)


@inline
def _digest_of_piles(world: World) -> int:
    piles = world.sides[NOBODY]
    digest = 1
    for index in range(piles.count):
        digest += member(world, piles, index).cell ** 3 + 1
    return digest


@inline
def ground_at(world: World, cell: int) -> int:
    if has_mark(world, cell, PILE):
        return DIGGABLE
    tile = unit_at(world, cell).beneath if has_mark(world, cell, OCCUPIED) else world.tiles[cell]
    return WALL if tile == WALL_TILE else FLOOR


@inline
def _anchor_radius(world: World) -> int:
    """Keeps the number of anchors near a thousand."""
    area = world.width * world.height
    return 0 if area <= _EXACT_AREA else int(np.ceil(np.sqrt(area / _EXACT_AREA)))


@kernel
def _add_anchor(distances: Distances, world: World, centre: int, radius: int) -> None:
    number = distances.anchor_count
    distances.anchor_count += 1
    distances.anchors[number].cell, distances.anchors[number].has_field = centre, False
    distances.anchor_of[centre], distances.from_anchor[centre] = number, 0
    distances.queue[0] = centre
    head, tail = 0, 1
    while head < tail and distances.from_anchor[distances.queue[head]] < radius:
        cell = widen(distances.queue[head])
        head += 1
        steps = distances.from_anchor[cell] + 1
        for direction in range(4):
            beside = cell + world.steps[direction]
            if distances.ground[beside] == FLOOR and steps < distances.from_anchor[beside]:
                distances.anchor_of[beside], distances.from_anchor[beside] = number, steps
                distances.queue[tail] = beside
                tail += 1


@kernel
def _make_field(distances: Distances, world: World, number: int) -> None:
    """Dijkstra's method with two step costs: one sorted queue for each."""
    field, anchor = number * world.cell_count, distances.anchors[number]
    anchor.has_field = True
    count_work(distances.timer, world.cell_count)
    pool, queue, toll_queue = distances.pool, distances.queue, distances.toll_queue
    for cell in range(world.cell_count):
        pool[field + cell] = UNREACHABLE
    if distances.anchor_count == 0:
        return
    pool[field + anchor.cell], queue[0] = 0, anchor.cell
    head, tail, toll_head, toll_tail = 0, 1, 0, 0
    while head < tail or toll_head < toll_tail:
        cell = widen(queue[head]) if head < tail else widen(NONE)
        if toll_head < toll_tail and (
            cell == NONE or pool[field + toll_queue[toll_head]] < pool[field + cell]
        ):
            cell = widen(toll_queue[toll_head])
            toll_head += 1
        else:
            head += 1
        steps = min(widen(pool[field + cell]) + 1, UNREACHABLE - PILE_TOLL - 1)
        for direction in range(4):
            beside = cell + world.steps[direction]
            if pool[field + beside] != UNREACHABLE:
                continue
            if distances.ground[beside] == FLOOR:
                pool[field + beside], queue[tail] = steps, beside
                tail += 1
            elif distances.ground[beside] == DIGGABLE:
                pool[field + beside], toll_queue[toll_tail] = steps + PILE_TOLL, beside
                toll_tail += 1
