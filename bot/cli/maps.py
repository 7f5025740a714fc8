"""`microrts-bot maps`: list the maps and the sets."""

from collections.abc import Iterable
from pathlib import Path

import structlog
from rich.table import Table

from bot.cli import options
from bot.replay.output import show, text_table
from engine.errors import InputError, UserError
from engine.table import builtin_table

log = structlog.get_logger()


def maps(microrts: options.Microrts = None) -> None:
    """List our own maps, the stock maps and the competitions' sets, with their frame limits."""
    from bot.arena.maps import MAP_SETS, resolve_map
    from engine.generator import STYLES
    from engine.maps import OWN_MAPS

    def row(spec: str, limit: int | None = None) -> tuple[str, ...]:
        try:
            board = resolve_map(spec, builtin_table())
        except InputError as error:
            return Path(spec).stem, "", "", f"unreadable: {error}"
        size = f"{board.state.width}x{board.state.height}"
        return board.name, size, str(limit or board.frame_limit)

    stock = _stock_maps(microrts)
    generated = f"Generated maps: random:WIDTHxHEIGHT:SEED[:{'|'.join(STYLES)}]\n"
    show([_table("Own maps", map(row, OWN_MAPS)), generated])
    show([_table("Stock maps", (row(str(stock[name])) for name in sorted(stock)))])
    for title, members in MAP_SETS.items():
        rows = (
            row(str(stock[name]), limit)
            if name in stock
            else (name, "", str(limit), "left out: not installed")
            for name, limit in members.items()
        )
        show([_table(f"Set {title}", rows)])


def _stock_maps(microrts: Path | None) -> dict[str, Path]:
    from bot.java.installation import find_installation

    try:
        return find_installation(microrts).maps()
    except InputError:
        raise
    except UserError as error:
        log.warning("the stock maps are not listed", why=str(error))
        return {}


def _table(title: str, rows: Iterable[tuple[str, ...]]) -> Table:
    table = text_table((title, "Size", "Frames", ""), [*rows, ()], numeric=(1, 2))
    table.columns[0].min_width = 36
    return table
