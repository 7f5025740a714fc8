"""Analyses as tables for the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from rich import box
from rich.console import RenderableType
from rich.table import Table

from bot.replay.analysis.game import GameAnalysis, PlayerAnalysis
from bot.replay.analysis.losses import AgentLosses, Tally
from bot.replay.analysis.wording import fight_text, labels, listed, swing_text

LISTED = 8
"""Long lists are cut to this many rows; JSON has them whole."""

_PLAYER_ROWS: dict[str, Callable[[PlayerAnalysis], object]] = {
    "Build order": lambda p: _build_order(p),
    "Income": lambda p: p.income,
    "Workers idle": lambda p: _share(p.worker_idle),
    "Buildings idle": lambda p: _share(p.building_idle),
    "Cost killed / lost": lambda p: f"{p.cost_killed} / {p.cost_lost}",
    "Units lost": lambda p: listed(p.units_lost),
    "Lost to": lambda p: listed(p.lost_to),
    "Lost where": lambda p: listed(p.lost_where),
    "Wasted attacks": lambda p: f"{p.wasted_attacks} of {p.attacks}",
    "Behind for good from": lambda p: "-" if p.fell_behind is None else f"frame {p.fell_behind}",
    "Decisions": lambda p: p.decisions,
    "Milliseconds": lambda p: (
        ", ".join(f"{name} {ms:g}" for name, ms in (p.milliseconds or {}).items()) or "-"
    ),
    "Late / illegal / faults": lambda p: f"{p.late} / {p.illegal} / {p.faults}",
}

_LOSS_ROWS: dict[str, Callable[[AgentLosses], str]] = {
    "Maps": lambda agent: _tallies(agent.by_map),
    "Opponents": lambda agent: _tallies(agent.by_opponent),
    "Seats": lambda agent: _tallies(agent.by_seat),
    "Reasons": lambda agent: listed(agent.reasons),
    "Behind for good from": lambda agent: _quartiles(agent.fell_behind),
    "Over at": lambda agent: _quartiles(agent.ended),
    "Units lost where": lambda agent: listed(agent.lost_where),
    "Units lost to": lambda agent: listed(agent.lost_to),
    "Replays": lambda agent: "\n".join(_cut(agent.lost_files)),
}


def game_report(game: GameAnalysis) -> Iterator[RenderableType]:
    """To be printed with markup off, as names are users' text."""
    names = game.players[0].name, game.players[1].name
    yield f"{game.file}\n{game.map}: {game.summary}"
    yield from (f"Note: {note}" for note in _cut(game.notes))
    table = _table("", *labels(names))
    for title, cell in _PLAYER_ROWS.items():
        table.add_row(title, *(str(cell(player)) for player in game.players))
    yield table
    if game.turning_points:
        table = _table("Frames", "Turning points")
        for swing in game.turning_points:
            table.add_row(f"{swing.start}-{swing.end}", swing_text(swing, names))
        yield table
    if game.fights:
        largest = sorted(game.fights, key=lambda fight: -sum(fight.cost))[:LISTED]
        share = f" (the largest {LISTED} of {len(game.fights)})" if game.fights[LISTED:] else ""
        table = _table("Frames", "Place", f"Fights{share}")
        for fight in sorted(largest, key=lambda fight: fight.start):
            place = f"({fight.x}, {fight.y})"
            table.add_row(f"{fight.start}-{fight.end}", place, fight_text(fight, names))
        yield table


def losses_report(games: int, agents: Sequence[AgentLosses]) -> Iterator[RenderableType]:
    table = _table(f"{games} games", "Won", "Drawn", "Lost")
    for agent in agents:
        table.add_row(agent.name, str(agent.wins), str(agent.draws), str(agent.losses))
    yield table
    for agent in agents:
        if agent.losses:
            table = _table(f"How {agent.name} loses", "")
            for title, cell in _LOSS_ROWS.items():
                table.add_row(title, cell(agent))
            yield table


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


def _build_order(player: PlayerAnalysis) -> str:
    runs = (list(run) for _, run in groupby(player.build_order, lambda build: build["type"]))
    lines = [
        f"{run[0]['frame']:>4} {run[0]['type']}" + (f" x{len(run)}" if len(run) > 1 else "")
        for run in runs
    ]
    return "\n".join(_cut(lines)) or "-"


def _cut(lines: Sequence[str]) -> list[str]:
    more = len(lines) - LISTED
    return [*lines[:LISTED], *([f"and {more} more"] if more > 0 else [])]


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _tallies(tallies: Mapping[str, Tally]) -> str:
    lost = [f"{name}: lost {t.losses} of {t.games}" for name, t in tallies.items() if t.losses]
    return "\n".join(_cut(lost))


def _quartiles(frames: Sequence[int] | None) -> str:
    return f"frame {frames[1]} (the middle half {frames[0]} to {frames[2]})" if frames else "-"
