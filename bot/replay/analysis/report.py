"""Analyses for reading: tables for the terminal, CSV, and the sentences that the viewer shares."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from heapq import nlargest
from itertools import groupby, pairwise
from math import inf

from rich import box
from rich.console import RenderableType
from rich.table import Table

from bot.replay.analysis.game import (
    PERCENTILES,
    AgentLosses,
    GameAnalysis,
    LossCount,
    PlayerAnalysis,
)
from bot.replay.analysis.moments import Fight, Swing
from bot.replay.output import counted, csv_text, text_table

LISTED = 8
"""Long lists are cut to this many rows; JSON has them whole."""

_table = partial(text_table, box=box.SIMPLE_HEAD)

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
    "Illegal because": lambda p: _reasons(p.illegal_reasons),
}

_LOSS_ROWS: dict[str, Callable[[AgentLosses], str]] = {
    "Maps": lambda agent: _loss_counts(agent.by_map),
    "Opponents": lambda agent: _loss_counts(agent.by_opponent),
    "Seats": lambda agent: _loss_counts(agent.by_seat),
    "Reasons": lambda agent: listed(agent.reasons),
    "Behind for good from": lambda agent: _quartiles(agent.fell_behind),
    "Over at": lambda agent: _quartiles(agent.ended),
    "Units lost where": lambda agent: listed(agent.lost_where),
    "Units lost to": lambda agent: listed(agent.lost_to),
    "Replays": lambda agent: "\n".join(_cut(agent.lost_files)),
}


def game_report(game: GameAnalysis) -> Iterator[RenderableType]:
    names = game.players[0].name, game.players[1].name
    yield f"{game.file}\n{game.map}: {game.summary}"
    yield from (f"Note: {note}" for note in _cut(game.notes))
    figures = ((title, *map(cell, game.players)) for title, cell in _PLAYER_ROWS.items())
    yield _table(("", *labels(names)), figures)
    for name, player in zip(labels(names), game.players, strict=True):
        if player.plans:
            yield _plans(name, player)
    if game.turning_points:
        swings = ((f"{s.start}-{s.end}", swing_text(s, names)) for s in game.turning_points)
        yield _table(("Frames", "Turning points"), swings)
    if game.fights:
        yield _fights(game.fights, names)


def losses_report(games: int, agents: Sequence[AgentLosses]) -> Iterator[RenderableType]:
    outcomes = ((agent.name, agent.wins, agent.draws, agent.losses) for agent in agents)
    yield _table((f"{games} games", "Won", "Drawn", "Lost"), outcomes)
    for agent in agents:
        if agent.losses:
            rows = [(title, cell(agent)) for title, cell in _LOSS_ROWS.items()]
            yield _table((f"How {agent.name} loses", ""), rows)


def _plans(name: str, player: PlayerAnalysis) -> Table:
    """The longest held say the most about a game; the last is held to its end."""
    plans = player.plans
    starts = [int(plan["frame"]) for plan in plans]
    lengths = [later - start for start, later in pairwise([*starts, inf])]
    longest = sorted(nlargest(LISTED, range(len(plans)), key=lengths.__getitem__))
    share = f" (the last and the longest held, of {len(plans)})" if plans[LISTED:] else ""
    return _table(("From", f"Plans of {name}{share}"), (plans[at].values() for at in longest))


def _fights(fights: Sequence[Fight], names: tuple[str, str]) -> Table:
    largest = nlargest(LISTED, fights, key=lambda fight: sum(fight.cost))
    share = f" (the largest {LISTED} of {len(fights)})" if fights[LISTED:] else ""
    rows = (
        (f"{fight.start}-{fight.end}", f"({fight.x}, {fight.y})", fight_text(fight, names))
        for fight in sorted(largest, key=lambda fight: fight.start)
    )
    return _table(("Frames", "Place", f"Fights{share}"), rows)


def _build_order(player: PlayerAnalysis) -> str:
    runs = (list(run) for _, run in groupby(player.build_order, lambda build: build["type"]))
    lines = [
        f"{run[0]['frame']:>4} {run[0]['type']}" + (f" x{len(run)}" if len(run) > 1 else "")
        for run in runs
    ]
    return "\n".join(_cut(lines)) or "-"


def _reasons(counts: Mapping[str, int]) -> str:
    lines = [f"{counted(count, 'time')}: {reason}" for reason, count in counts.items()]
    return "\n".join(_cut(lines)) or "-"


def _cut(lines: Sequence[str]) -> list[str]:
    more = len(lines) - LISTED
    return [*lines[:LISTED], *([f"and {more} more"] if more > 0 else [])]


def _share(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _loss_counts(counts: Mapping[str, LossCount]) -> str:
    lost = [f"{name}: lost {t.losses} of {t.games}" for name, t in counts.items() if t.losses]
    return "\n".join(_cut(lost))


def _quartiles(frames: Sequence[int] | None) -> str:
    return f"frame {frames[1]} (the middle half {frames[0]} to {frames[2]})" if frames else "-"


def games_csv(games: Iterable[GameAnalysis]) -> str:
    """One row for each player of each game."""
    rows = [_row(game, seat) for game in games for seat in (0, 1)]
    return csv_text(rows[0], (map(_cell, row.values()) for row in rows))


def _row(game: GameAnalysis, seat: int) -> dict[str, object]:
    player = asdict(game.players[seat])
    times = player.pop("milliseconds") or {}
    builds = (f"{build['type']} {build['frame']}" for build in player.pop("build_order"))
    plans = (f"{plan['frame']} {plan['text']}" for plan in player.pop("plans"))
    return {
        "file": game.file,
        "map": game.map,
        "frames": game.frames,
        "reason": game.reason,
        "seat": seat,
        "opponent": game.players[1 - seat].name,
        **player,
        **{f"ms_{name}": times.get(name) for name in PERCENTILES},
        "build_order": ", ".join(builds),
        "plans": "; ".join(plans),
    }


def _cell(value: object) -> object:
    return listed(value, nothing="") if isinstance(value, dict) else value


def listed(counts: Mapping[str, int], nothing: str = "-") -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or nothing


def labels(names: tuple[str, str]) -> tuple[str, str]:
    """Names that tell the players apart, also in self-play."""
    return names if names[0] != names[1] else (f"{names[0]} (0)", f"{names[1]} (1)")


def fight_text(fight: Fight, names: tuple[str, str]) -> str:
    sides = zip(labels(names), fight.lost, fight.cost, strict=True)
    losses = (f"{name} loses {_units(lost)} (cost {cost})" for name, lost, cost in sides if lost)
    return "\n".join(losses)


def swing_text(swing: Swing, names: tuple[str, str]) -> str:
    gainer = labels(names)[swing.gainer]
    if swing.judge is None:
        before, after = (swing.before + 1) / 2, (swing.after + 1) / 2
        return f"{gainer} goes from {before:.0%} to {after:.0%} of the material"
    sign, way = (1, "rises") if swing.judge == swing.gainer else (-1, "falls")
    before, after = swing.before * sign + 0.0, swing.after * sign + 0.0
    return f"the value of {labels(names)[swing.judge]} {way} from {before:+.2f} to {after:+.2f}"


def _units(types: list[str]) -> str:
    counts = Counter(types).most_common()
    return ", ".join(f"{name} x{count}" if count > 1 else name for name, count in counts)
