"""Hand-built states, and the planner's view of them."""

from bot.agents import load_agent
from bot.htn.reading import SituationReader
from engine.maps import from_drawing

SETTINGS = load_agent("htn-initial").values


def board(side, stock=5, **cells):
    """A square map. Each keyword is a unit's symbol, or `piles` or `walls`, with its cells."""
    rows = [["."] * side for _ in range(side)]
    for name, places in cells.items():
        for x, y in places:
            rows[y][x] = {"piles": "$", "walls": "#"}.get(name, name)
    return from_drawing("\n".join(map("".join, rows)), stocks=(stock, 5))


def mid_board(stock=5, **changes):
    cells = {"piles": [(0, 0)], "w": [(1, 1)], "b": [(2, 2)], "B": [(13, 13)], "W": [(14, 14)]}
    return board(16, stock, **cells | changes)


def reader_for(state):
    return SituationReader(state, 0, SETTINGS.thresholds, SETTINGS.for_map(state).targets)


def situation(state):
    return reader_for(state).read(state)[0]
