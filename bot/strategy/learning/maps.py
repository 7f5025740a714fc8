"""The generated maps that training uses when it is given none."""

import random

from engine.generator import generate_map
from engine.state import State
from engine.table import Table

FIRST_SEED = 1000
"""Maps with lower seeds are kept out of training, for judging."""

SMALL_SIDES = (8, 8, 8, 9, 10, 10, 12, 12, 14, 16, 16, 16, 16, 20, 24)
"""Where games are short, and much of a game is fighting."""
ALL_SIDES = (*SMALL_SIDES, 32, 32, 48, 64)

_STYLES = {"open": 7, "walled": 3, "resource-walls": 2, "towns": 3, "armies": 1}
_WIDEST_TOWNS = 16
"""Wider maps with many bases fill with crowds, whose games are very slow."""


def draw_map(rng: random.Random, sides: tuple[int, ...], table: Table) -> State:
    side, (style,) = rng.choice(sides), rng.choices(list(_STYLES), list(_STYLES.values()))
    style = "open" if style == "towns" and side > _WIDEST_TOWNS else style
    return generate_map(side, side, rng.randrange(FIRST_SEED, 10**9), table, style)
