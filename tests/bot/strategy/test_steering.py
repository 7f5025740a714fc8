"""The search on bitboards, against a plain one."""

import random

import pytest

from bot.agents import load_agent
from bot.strategy.script.steering import best_directions
from bot.strategy.simulator import GameSimulator
from engine.kernels.world import cell_number
from engine.maps import from_drawing
from engine.orders import OFFSETS

LOOKAHEAD, LONGEST_WAY = 5, 24


def neighbours(cell):
    return [(cell[0] + dx, cell[1] + dy) for dx, dy in OFFSETS.values()]


def steps_from(sources, cells):
    steps, wave = dict.fromkeys(sources, 0), list(sources)
    for cell in wave:
        for beside in neighbours(cell):
            if beside in cells and beside not in steps:
                steps[beside] = steps[cell] + 1
                wave.append(beside)
    return steps


def plain_directions(floor, free, start, goal, range_squared):
    left = steps_from([goal], floor)
    in_range = {(x, y) for x, y in free if (x - goal[0]) ** 2 + (y - goal[1]) ** 2 <= range_squared}
    for gain in range(LOOKAHEAD, 0, -1):
        nearer = {cell for cell in free & left.keys() if left[cell] <= left.get(start, -1) - gain}
        steps = steps_from(in_range | nearer, free)
        ways = [steps.get(cell, LONGEST_WAY + 1) for cell in neighbours(start)]
        if min(ways) <= LONGEST_WAY:
            return sum(1 << direction for direction in range(4) if ways[direction] == min(ways))
    return 0


def steering_on(rows):
    state = from_drawing("\n".join(map(" ".join, rows)))
    simulator = GameSimulator(state, load_agent("a3n").values.weights())
    workspace, world = simulator.workspace, simulator.compiled.world

    def directions(start, goal, range_squared):
        cells = (cell_number(state.width, *each) for each in (start, goal))
        distances = workspace.context.paths.distances
        return best_directions(workspace.offsets, distances, world, *cells, range_squared)

    return directions


@pytest.mark.parametrize(("width", "height"), [(1, 9), (5, 3), (8, 8), (15, 16), (16, 16)])
def test_it_finds_every_shortest_way_through_a_crowd(width, height):
    rng = random.Random(width)
    rows = [rng.choices(".#w", (6, 1, 3), k=width) for _ in range(height)]
    rows[0][0], rows[-1][-1] = "w", "W"
    symbols = {(x, y): rows[y][x] for x in range(width) for y in range(height)}
    floor, free, units = ({c for c in symbols if symbols[c] in each} for each in (".wW", ".", "wW"))
    directions = steering_on(rows)
    for _ in range(150):
        case = rng.choice(sorted(units)), rng.choice(sorted(floor)), rng.choice((1, 9))
        assert directions(*case) == plain_directions(floor, free, *case)


@pytest.mark.parametrize(("width", "height"), [(30, 17), (70, 70), (256, 256)])
def test_on_open_ground_it_heads_for_any_goal_from_any_edge(width, height):
    rng = random.Random(width)
    starts = [(x, y) for x in (0, width // 2, width - 1) for y in (0, height // 2, height - 1)]
    rows = [["w" if (x, y) in starts else "." for x in range(width)] for y in range(height)]
    directions = steering_on(rows)
    for start in starts * 8:
        reach = rng.choice((6, 256))
        goal = tuple(
            rng.randrange(max(at - reach, 0), min(at + reach, side))
            for at, side in zip(start, (width, height), strict=True)
        )
        gaps = [abs(x - goal[0]) + abs(y - goal[1]) for x, y in (start, *neighbours(start))]
        if gaps[0] > 1:
            found = directions(start, goal, 1)
            assert {gaps[1 + way] for way in range(4) if found >> way & 1} == {gaps[0] - 1}
