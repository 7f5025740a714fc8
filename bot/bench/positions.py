"""The states that the benchmark runs on."""

import random
from pathlib import Path

from bot.scripts.agent import state_after
from bot.scripts.catalog import Script
from engine.errors import InputError
from engine.game import Game
from engine.generator import generate_map
from engine.maps import from_drawing
from engine.state import State
from engine.table import Table
from protocol.codec import codec_of

_MIDGAME_FRAMES = {8: 125, 16: 400, 32: 700, 64: 1100}
_CROWD_SIDE_PER_ROOT_UNIT = 1.78
"""Twenty units fill an 8x8 map; more units stand as densely."""

AREA_SERIES = [(side, 20) for side in (8, 16, 32, 64, 128)]
UNIT_SERIES = [(128, units) for units in (50, 100, 200)]


def own_positions(table: Table) -> dict[str, State]:
    """Mid-game states of a worker rush against a light rush, on generated maps."""
    positions = {}
    for side, frames in _MIDGAME_FRAMES.items():
        start = generate_map(side, side, 0, table)
        state = state_after((Script.WORKER_RUSH, Script.LIGHT_RUSH), start, frames, seed=0)
        game = Game(state)
        while not (game.is_over or game.state().idle_units(0)):
            game.advance()
        positions[f"{side}x{side}"] = game.state()
    return positions


def read_position(path: Path, table: Table) -> State:
    """A `getAction` payload, in either encoding."""
    try:
        payload = path.read_bytes().decode("utf-8-sig").strip().encode()
        state = codec_of(payload).decode_state(payload, table)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error
    if not (state.idle_units(0) or state.idle_units(1)):
        raise InputError(f"{path}: no unit is idle in this state, so there is nothing to search")
    return state


def crowd(side: int, units: int, table: Table) -> State:
    """Two armies in one corner. Only the empty space round them depends on `side`."""
    reach = min(side, round(units**0.5 * _CROWD_SIDE_PER_ROOT_UNIT))
    rng = random.Random(units)
    cells = [(x, y) for y in range(reach // 2) for x in range(reach)]
    rows = [["."] * side for _ in range(side)]
    for x, y in rng.sample(cells, units // 2):
        symbol = rng.choice("wwlhr")
        rows[y][x], rows[reach - 1 - y][reach - 1 - x] = symbol, symbol.upper()
    return from_drawing("\n".join(map("".join, rows)), table)
