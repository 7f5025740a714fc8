"""The maps that training draws from."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from engine.generator import generate_map
from engine.state import State
from engine.table import Table

FIRST_SEED = 1000
"""Maps with lower seeds are kept out of training, for judging."""

SMALL_SIDES = (8, 8, 8, 9, 10, 10, 12, 12, 14, 16, 16, 16, 16, 16, 16, 20, 24, 24)
"""Where games are short."""
ALL_SIDES = (*SMALL_SIDES, 24, 32, 32, 32, 48, 64)

_STYLES = {
    "open": 4,
    "walled": 1.5,
    "resource-walls": 1.5,
    "towns": 3,
    "armies": 0.7,
    "scattered": 6,
    "rooms": 5,
    "fronts": 0.7,
}
_WIDEST_TOWNS = 16
"""Wider maps with many bases fill with crowds, whose games are very slow."""


@dataclass(frozen=True, kw_only=True)
class MapSource:
    given: Sequence[State]
    generated_share: float
    table: Table

    def draw(self, rng: random.Random) -> State:
        is_generated = rng.random() < self.generated_share
        return generated_map(rng, ALL_SIDES, self.table) if is_generated else rng.choice(self.given)


def generated_map(rng: random.Random, sides: tuple[int, ...], table: Table) -> State:
    side, (style,) = rng.choice(sides), rng.choices(list(_STYLES), list(_STYLES.values()))
    style = "scattered" if style == "towns" and side > _WIDEST_TOWNS else style
    return generate_map(side, side, rng.randrange(FIRST_SEED, 10**9), table, style)
