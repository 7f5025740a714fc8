"""The generated maps that training uses when it is given none."""

import random

from engine.generator import generate_map
from engine.state import State
from engine.table import Table

FIRST_SEED = 1000
"""Maps with lower seeds are kept out of training, for judging."""

SMALL_SIDES = (8, 8, 8, 9, 10, 11, 12, 12, 14, 16, 16, 18)
"""Where most of a game is fighting."""

ALL_SIDES = (8, 8, 9, 10, 12, 12, 14, 16, 16, 16, 16, 20, 24, 24, 32, 48)

_STYLES = {"open": 7, "walled": 3, "resource-walls": 2, "towns": 5, "armies": 3}


def draw_map(rng: random.Random, sides: tuple[int, ...], table: Table) -> State:
    side, (style,) = rng.choice(sides), rng.choices(list(_STYLES), list(_STYLES.values()))
    return generate_map(side, side, rng.randrange(FIRST_SEED, 10**9), table, style)
