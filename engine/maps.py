"""The project's own maps, and maps drawn as text."""

from engine.errors import InputError
from engine.state import FLOOR, NEUTRAL, SYMBOLS, WALL, State, Unit
from engine.table import Table, builtin_table

PILE_SIZE = 20

_TYPES_BY_SYMBOL = {symbol: name for name, symbol in SYMBOLS.items()}

# The upper half of each map. The lower half is the same turned round, with the players swapped.
_HALVES = {
    "duel8x8": """
        . $ . . . . . .
        . w . . . . . .
        . b . . . . . .
        . . . . . . . .
    """,
    "meadow12x12": """
        $ $ . . . . . . . . . .
        . w . . . . . . . . . $
        . . b . . . . . . . . .
        . . . . . . . # # . . .
        . . . . . . . . # . . .
        . . . . . . . . . . . .
    """,
    "plains16x16": """
        . $ $ . . . . . . . . . . . . .
        . . w . . . . . . . . . . . . .
        . . . b . . . . . . . . . . . .
        . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . .
    """,
    "river24x24": """
        $ $ . . . . . . . . . . . . . . . . . . . . $ $
        $ . w . . . . . . . . . . . . . . . . . . . . .
        . . . b . . . . . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . . . . . . . . . .
        . . . . . . . . . . # # . . . . . . . . . . . .
        . . . . . . . . . . # # . . . . . . . . . . . .
        . . . . . . . . . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . . . # . . . . . .
        . . . . . . . . . . . . . . . . . # . . . . . .
        . . . . . . . . . . . . . . . . . . . . . . . .
        . . . . . . . . . . . . . . . . . . . . . . . .
        # # # . . . # # # # . . . . # # # # . . . # # #
    """,
    "skirmish10x10": """
        . . r . r r . r . .
        . l . h . . h . l .
        . . . . . . . . . .
        . . . . . . . . . .
        . . # . . . . # . .
    """,
}

OWN_MAPS = tuple(_HALVES)
DEFAULT_MAP = "meadow12x12"


def own_map(name: str, table: Table) -> State:
    if name not in _HALVES:
        raise InputError(f"no map is called {name!r}; the project's own are {', '.join(OWN_MAPS)}")
    half = _HALVES[name].strip()
    return from_drawing(f"{half}\n{half[::-1].swapcase()}", table)


def from_drawing(text: str, table: Table | None = None, stocks: tuple[int, int] = (5, 5)) -> State:
    """A map from rows of the symbols that a printed board uses. Spaces do not count."""
    table = table or builtin_table()
    rows = ["".join(line.split()) for line in text.strip().splitlines()] or [""]
    units: list[Unit] = []
    for y, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {y} of the drawing has {len(row)} cells, not {len(rows[0])}")
        for x, symbol in enumerate(row):
            if symbol not in ".#":
                units.append(_drawn_unit(len(units), symbol, x, y, table))
    return State(
        table=table,
        width=len(rows[0]),
        height=len(rows),
        terrain="".join(WALL if symbol == "#" else FLOOR for row in rows for symbol in row),
        stocks=stocks,
        units=tuple(units),
    )


def _drawn_unit(unit_id: int, symbol: str, x: int, y: int, table: Table) -> Unit:
    name = _TYPES_BY_SYMBOL.get(symbol.lower())
    if name not in table.numbers:
        raise InputError(f"the symbol {symbol!r} at ({x}, {y}) stands for no type of the table")
    if table[name].is_resource:
        return Unit(unit_id, name, NEUTRAL, x, y, PILE_SIZE, table[name].hp)
    return Unit(unit_id, name, int(symbol.isupper()), x, y, 0, table[name].hp)
