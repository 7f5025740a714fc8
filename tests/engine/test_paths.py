import pytest

from engine.compiled_state import CompiledState
from engine.generator import generate_map
from engine.kernels.distances import PILE_TOLL, UNREACHABLE, distance, update_distances
from engine.kernels.paths import Paths
from engine.maps import from_drawing
from engine.table import builtin_table


def measurer(state):
    world, distances = CompiledState(state).world, Paths.new().distances
    update_distances(distances, world)

    def cell(x, y):
        return (y + 1) * (state.width + 1) + x + 1

    return lambda start, goal: distance(distances, world, cell(*start), cell(*goal))


def true_distances(state, goal):
    found, frontier = {}, {goal}
    while frontier:
        found |= dict.fromkeys(frontier, max(found.values(), default=-1) + 1)
        beside = {
            (x + dx, y + dy) for x, y in frontier for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
        }
        on_map = {(x, y) for x, y in beside if 0 <= x < state.width and 0 <= y < state.height}
        frontier = {cell for cell in on_map - found.keys() if not state.is_wall(*cell)}
    return found


@pytest.mark.parametrize(("side", "slack"), [(24, 0), (64, 4)])
def test_distances_are_exact_on_small_maps_and_a_close_bound_on_large(side, slack):
    walled = generate_map(side, side, 1, builtin_table(), "walled")
    state = from_drawing(str(walled).split("\n", 1)[1].replace("$", "."))
    measure = measurer(state)
    for goal in [(unit.x, unit.y) for unit in state.units]:
        for start, steps in list(true_distances(state, goal).items())[::7]:
            assert steps - slack <= measure(start, goal) <= steps


def test_piles_take_a_toll_and_walls_part():
    measure = measurer(from_drawing("w $ . # W"))
    assert measure((0, 0), (2, 0)) == 2 + PILE_TOLL
    assert measure((0, 0), (4, 0)) == UNREACHABLE
