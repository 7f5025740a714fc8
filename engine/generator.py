"""Fair random maps: each is the same for both players when turned half round."""

import math
import random
from dataclasses import replace

import numpy as np
from scipy import ndimage

from engine.errors import InputError
from engine.maps import from_drawing
from engine.state import State, check_size
from engine.table import Table

STYLES = ("open", "walled", "resource-walls")
NAMED_STYLES = (*STYLES, "towns", "armies", "scattered", "rooms", "fronts")
"""A seed picks one of the first; the others must be named."""
MIN_SIDE = 8

_HOME_RADIUS = 2
_STOCKS = (5, 5, 5, 5, 10, 20)
_PILE_SIZES = (10, 20, 25, 40)
_PILE_REACHES = (2, 3, 3, 5, 8, 16)
_WALLED_SHARE = 0.4
_BARRIER_PILE_SIZE = 5
_LARGEST_ARMY = 14
_EXTRA_UNITS = ("", "", "", "", "w", "ww", "k", "k", "kw", "l", "r", "h")
_NO_WORKER_SHARE = 0.1
_MIDDLE_WALL_SHARE = 0.4
"""How often one is tried. On an even height it has two rows."""
_BLOCKED_DOOR_SHARE = 0.15

Cell = tuple[int, int]


def generate_map(
    width: int, height: int, seed: int, table: Table, style: str | None = None
) -> State:
    """The same arguments always give the same map. Without a style, the seed picks one."""
    check_size(width, height)
    if min(width, height) < MIN_SIDE:
        raise InputError(f"a generated map is at least {MIN_SIDE}x{MIN_SIDE}, not {width}x{height}")
    style = style or STYLES[seed % len(STYLES)]
    if style not in NAMED_STYLES:
        styles = ", ".join(NAMED_STYLES)
        raise InputError(f"no map style is called {style!r}; the styles are {styles}")
    sketch = _Sketch(width, height, random.Random(f"{width}x{height}:{seed}"))
    if style == "armies":
        sketch.add_army()
    elif style == "scattered":
        sketch.add_town_between(1, width - 1)
        sketch.add_clusters()
        sketch.maybe_add_walls()
    elif style == "rooms":
        sketch.add_town_between(1, width - 1)
        sketch.add_clusters()
        sketch.vary_start()
        sketch.add_rooms()
    elif style == "fronts":
        sketch.add_fronts()
    else:
        sketch.add_home()
        sketch.add_far_piles()
    if style == "towns":
        sketch.add_towns()
    if style == "walled":
        sketch.add_walls()
    barrier = sketch.add_barrier() if style == "resource-walls" else set()
    drawing, stock = "\n".join(map("".join, sketch.symbols)), sketch.stock
    state = from_drawing(drawing, table, (stock, stock))
    sizes = sketch.pile_sizes | dict.fromkeys(barrier, _BARRIER_PILE_SIZE)
    units = (
        unit._replace(resources=sizes[unit.x, unit.y])
        if unit.player < 0 and (unit.x, unit.y) in sizes
        else unit
        for unit in state.units
    )
    return replace(state, units=tuple(units))


class _Sketch:
    def __init__(self, width: int, height: int, rng: random.Random) -> None:
        self.width, self.height, self.rng = width, height, rng
        self.symbols = np.full((height, width), ".")
        self.base = (rng.randint(2, max(2, width // 5)), rng.randint(1, max(1, height // 4)))
        self.stock = 5
        self.pile_sizes: dict[Cell, int] = {}

    def add_town_between(self, left: int, right: int) -> None:
        """A base anywhere in these columns of one half, any stock, and piles that may be far."""
        rng, self.stock = self.rng, self.rng.choice(_STOCKS)
        x, y = self.base = rng.randrange(left, right), rng.randrange(1, self.height // 2 - 1)
        self._put(self.base, "b")
        self._put(rng.choice(((x - 1, y), (x + 1, y), (x, y - 1))), "w")
        reach = rng.choice(_PILE_REACHES)
        self._add_cluster(x + rng.randint(-reach, reach), y + rng.randint(-reach, 0))

    def add_clusters(self) -> None:
        for _ in range(self.rng.randint(0, min(self.width * self.height // 200, 5))):
            self._add_cluster(self.rng.randrange(self.width), self.rng.randrange(self.height))

    def maybe_add_walls(self) -> None:
        if self.rng.random() < _WALLED_SHARE:
            self.add_walls()

    def vary_start(self) -> None:
        """Perhaps no worker, and perhaps more units."""
        rng, (x, y) = self.rng, self.base
        if rng.random() < _NO_WORKER_SHARE:
            self.symbols[np.isin(self.symbols, ("w", "W"))] = "."
        for symbol in rng.choice(_EXTRA_UNITS):
            cell = x + rng.choice((-2, 2)), y + rng.randint(-1, 1)
            if self._is_empty(cell):
                self._put(cell, symbol)

    def add_rooms(self) -> None:
        """Long walls with doors, so that near things may be a long walk apart."""
        rng, doors = self.rng, []
        if rng.random() < _MIDDLE_WALL_SHARE:
            doors.append(
                self._add_wall_with_door([(x, self.height // 2) for x in range(self.width)])
            )
        for _ in range(rng.randint(1, 1 + self.width // 8)):
            x, y = rng.randrange(2, self.width - 2), rng.randrange(2, self.height - 2)
            row, column = [(i, y) for i in range(self.width)], [(x, i) for i in range(self.height)]
            line = rng.choice((row, column))[:: rng.choice((1, -1))]
            doors.append(self._add_wall_with_door(line[: rng.randint(len(line) // 2, len(line))]))
        # Last, since no wall is built once piles part the map.
        for door in doors:
            for cell in filter(self._is_empty, door if rng.random() < _BLOCKED_DOOR_SHARE else ()):
                self._put(cell, "$")
                self.pile_sizes |= dict.fromkeys((cell, self._opposite(cell)), _BARRIER_PILE_SIZE)

    def _add_wall_with_door(self, line: list[Cell]) -> list[Cell]:
        """Return the door, if the wall stands. It also leads through the wall's opposite."""
        first = self.rng.randrange(len(line))
        door = line[first : first + self.rng.randint(1, 1 + len(line) // 5)]
        facing = [self._opposite(cell) for cell in door]
        wall = [
            cell
            for cell in line
            if self._is_empty(cell)
            and cell not in door
            and all(math.dist(cell, each) > 1 for each in facing)
        ]
        return door if self._try_to_put(dict.fromkeys(wall, "#")) else []

    def add_fronts(self) -> None:
        """A wall down the middle, and a town for each player on either side of it."""
        middle = self.width // 2
        self.add_town_between(1, middle - 2)
        self.add_town_between(middle + 2, self.width - 1)
        for y in range(self.height):
            self._put((middle, y), "#")

    def _add_cluster(self, x: int, y: int) -> None:
        size, rng = self.rng.choice(_PILE_SIZES), self.rng
        for _ in range(rng.randint(2, 2 + self.width // 8)):
            column = min(max(x + rng.randint(-1, 1), 0), self.width - 1)
            cell = column, min(max(y + rng.randint(-1, 1), 0), self.height - 1)
            if self._is_empty(cell) and cell != self._opposite(cell):
                self._try_to_put({cell: "$"})
                self.pile_sizes |= dict.fromkeys((cell, self._opposite(cell)), size)

    def add_home(self) -> None:
        x, y = self.base
        self._put((x, y), "b")
        self._put((x - 1, y), "w")
        for row in range(y - 1, y - 1 + (1 if self.width < 12 else self.rng.randint(2, 3))):
            self._put((x - 2, row), "$")

    def add_towns(self) -> None:
        """More bases, each with a worker and a pile behind it, and maybe barracks and soldiers."""
        rng, depth = self.rng, max(self.height // 2 - 1, 3)
        row = rng.randrange(2, depth)
        for _ in range(rng.randint(2, 7)):
            x, y = rng.randrange(self.width), rng.choice((row, row, rng.randrange(2, depth)))
            town = {(x, y - 2): "$", (x, y - 1): "w", (x, y): "b"}
            if all(map(self._is_empty, town)):
                self._try_to_put(town)
        for symbol in rng.choices("kkwlhr", k=rng.choice((0, 0, 1, 2, 4))):
            if self._is_empty(cell := (rng.randrange(self.width), rng.randrange(depth))):
                self._put(cell, symbol)

    def add_army(self) -> None:
        """Of a random mix, with nothing to harvest or build."""
        cells = [(x, y) for x in range(self.width) for y in range(self.height // 3)]
        count = self.rng.randint(3, min(len(cells) // 2, _LARGEST_ARMY))
        army = self.rng.choices("wlhr", [self.rng.random() ** 2 for _ in range(4)], k=count)
        for cell, symbol in zip(self.rng.sample(cells, count), army, strict=True):
            self._put(cell, symbol)

    def add_far_piles(self) -> None:
        for _ in range(self.rng.randint(0, min(self.width * self.height // 128, 12))):
            self._try_obstacle(self._random_line(longest=2), "$")

    def add_walls(self) -> None:
        for _ in range(min(2 + self.width * self.height // 64, 40)):
            self._try_obstacle(self._random_line(max(self.width, self.height) // 3), "#")

    def add_barrier(self) -> set[Cell]:
        """A line of small piles across the middle, which must be dug through or shot across."""
        line = {(self.width // 2, y) for y in range(self.height)}
        for cell in line:
            self._put(cell, "$")
        return line | {self._opposite(cell) for cell in line}

    def _random_line(self, longest: int) -> list[Cell]:
        x, y = self.rng.randrange(self.width), self.rng.randrange(self.height)
        dx, dy = self.rng.choice([(1, 0), (0, 1)])
        line = ((x + dx * step, y + dy * step) for step in range(self.rng.randint(2, longest)))
        return [cell for cell in line if self._is_empty(cell) and not self._is_near_home(cell)]

    def _try_obstacle(self, cells: list[Cell], symbol: str) -> None:
        self._try_to_put(dict.fromkeys(cells, symbol))

    def _try_to_put(self, symbols: dict[Cell, str]) -> bool:
        before = self.symbols.copy()
        for cell, symbol in symbols.items():
            self._put(cell, symbol)
        if not (is_connected := self._is_connected()):
            self.symbols = before
        return is_connected

    def _is_connected(self) -> bool:
        _, regions = ndimage.label((self.symbols != "#") & (self.symbols != "$"))
        return bool(regions == 1)

    def _put(self, cell: Cell, symbol: str) -> None:
        (x, y), (far_x, far_y) = cell, self._opposite(cell)
        self.symbols[y, x], self.symbols[far_y, far_x] = symbol, symbol.upper()

    def _opposite(self, cell: Cell) -> Cell:
        return self.width - 1 - cell[0], self.height - 1 - cell[1]

    def _is_empty(self, cell: Cell) -> bool:
        x, y = cell
        return 0 <= x < self.width and 0 <= y < self.height and self.symbols[y, x] == "."

    def _is_near_home(self, cell: Cell) -> bool:
        return any(
            max(abs(cell[0] - x), abs(cell[1] - y)) <= _HOME_RADIUS
            for x, y in (self.base, self._opposite(self.base))
        )
