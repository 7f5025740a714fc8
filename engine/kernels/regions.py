"""Which cells a unit can walk between, while piles are dug away.

Every stretch of floor and every pile gets a label once. Digging only joins labels, so following a
simulated game costs nothing like the map's area.
"""

import numpy as np

from engine.compiler.jit import inline, kernel
from engine.compiler.records import Array, Record, array, widen
from engine.kernels.distances import DIGGABLE, FLOOR, Distances, ground_at, update_distances
from engine.kernels.tiles import PILE, has_mark
from engine.kernels.world import MAX_CELLS, NOBODY, World
from engine.limits import MAX_UNITS

_NO_LABEL = 0


class Regions(Record):
    version: int
    """Changes whenever the regions or the piles may have."""
    piles_left: int
    label_count: int
    pile_count: int
    pile_cells: Array[int] = array(int, MAX_UNITS)
    label_of: Array[int] = array(np.int32, MAX_CELLS)
    region_of_label: Array[int] = array(np.int32, MAX_CELLS)
    stack: Array[int] = array(np.int32, MAX_CELLS)


@kernel
def update_terrain(regions: Regions, distances: Distances, world: World) -> None:
    """Call for each real state. Simulations from it keep its fields and labels."""
    before = distances.piles_digest
    update_distances(distances, world)
    if distances.piles_digest != before:
        label_regions(regions, world)
    update_regions(regions, world)


@kernel
def label_regions(regions: Regions, world: World) -> None:
    """`update_regions` must come next."""
    regions.label_count, regions.pile_count = 1, 0
    for cell in range(world.cell_count):
        regions.label_of[cell] = _NO_LABEL
    for cell in range(world.cell_count):
        if ground_at(world, cell) == DIGGABLE:
            regions.pile_cells[regions.pile_count] = cell
            regions.pile_count += 1
            regions.label_of[cell] = _new_label(regions)
        elif ground_at(world, cell) == FLOOR and regions.label_of[cell] == _NO_LABEL:
            _flood(regions, world, cell)


@kernel
def update_regions(regions: Regions, world: World) -> None:
    """Join the regions round the piles that this world no longer has."""
    regions.version += 1
    regions.piles_left = world.sides[NOBODY].count
    for label in range(regions.label_count):
        regions.region_of_label[label] = label
    for index in range(regions.pile_count):
        if not has_mark(world, regions.pile_cells[index], PILE):
            _join_neighbours(regions, world, regions.pile_cells[index])
    for label in range(regions.label_count):
        regions.region_of_label[label] = _root(regions, label)


@inline
def refresh_regions(regions: Regions, world: World) -> None:
    """Within one game, the number of piles tells whether any has gone."""
    if regions.piles_left != world.sides[NOBODY].count:
        update_regions(regions, world)


@inline
def region_of(regions: Regions, cell: int) -> int:
    return widen(regions.region_of_label[regions.label_of[cell]])


@inline
def borders_on(regions: Regions, world: World, cell: int, region: int) -> bool:
    touches = False
    for direction in range(4):
        touches |= region_of(regions, cell + world.steps[direction]) == region
    return touches


@inline
def _new_label(regions: Regions) -> int:
    regions.label_count += 1
    return regions.label_count - 1


@inline
def _flood(regions: Regions, world: World, first: int) -> None:
    label, stack, height = _new_label(regions), regions.stack, 1
    regions.label_of[first], stack[0] = label, first
    while height > 0:
        height -= 1
        cell = widen(stack[height])
        for direction in range(4):
            beside = cell + world.steps[direction]
            if ground_at(world, beside) == FLOOR and regions.label_of[beside] == _NO_LABEL:
                regions.label_of[beside], stack[height] = label, beside
                height += 1


@inline
def _join_neighbours(regions: Regions, world: World, cell: int) -> None:
    for direction in range(4):
        beside = cell + world.steps[direction]
        if regions.label_of[beside] != _NO_LABEL and not has_mark(world, beside, PILE):
            one = _root(regions, widen(regions.label_of[cell]))
            other = _root(regions, widen(regions.label_of[beside]))
            regions.region_of_label[max(one, other)] = min(one, other)


@inline
def _root(regions: Regions, label: int) -> int:
    while regions.region_of_label[label] != label:
        label = widen(regions.region_of_label[label])
    return label
