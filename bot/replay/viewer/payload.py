"""All that the page shows, as one object for assets/game.js."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from bot.replay import looks
from bot.replay.analysis.chronicle import Chronicle, Sample, is_decision
from bot.replay.analysis.moments import fights, swings
from bot.replay.analysis.wording import caveats, fight_text, labels, swing_text
from bot.replay.format import REMOTE, Engine
from bot.replay.model import Replay
from bot.replay.viewer.tracks import Tracks, aim
from engine.orders import Action, Order
from engine.outcome import Turn
from engine.state import State

Record = dict[str, Any]

MAX_MARKS_OF_A_KIND = 300
_ENGINES = {
    Engine.PYTHON: "microrts-bot engine",
    Engine.JAVA: "Java engine",
    REMOTE: "as a client saw it",
}


def payload(replay: Replay) -> Record:
    chronicle, tracks = Chronicle(replay), Tracks()
    details: tuple[list[Record], list[Record]] = [], []
    for frame in replay.frames():
        chronicle.add(frame)
        tracks.add(frame.state)
        for player, turn in frame.turns.items():
            if is_decision(turn):
                details[player].append(_detail(turn, frame.state, tracks))
    start = replay.start
    return {
        "width": start.width,
        "height": start.height,
        "terrain": start.terrain,
        "first": start.time,
        "last": replay.last_frame,
        "types": [asdict(kind) | looks.look_of(kind)._asdict() for kind in start.table.types],
        "colours": {
            "floor": looks.FLOOR_COLOUR,
            "grid": looks.GRID_COLOUR,
            "wall": looks.WALL_COLOUR,
            "health": looks.HEALTH_COLOUR,
            "players": looks.PLAYER_COLOURS,
        },
        "outcome": replay.outcome(),
        "facts": _facts(replay),
        "notes": _notes(replay),
        "viewpoint": min(chronicle.seats, default=None) if replay.is_fogged else None,
        "players": [_player(chronicle, player, details[player]) for player in (0, 1)],
        "tracks": tracks.all,
        "marks": sorted(_marks(chronicle), key=lambda mark: mark["start"]),
    }


def _facts(replay: Replay) -> list[str]:
    header, size = replay.header, f"{replay.start.width}x{replay.start.height}"
    facts = (
        header.map_name,
        None if size in (header.map_name or "") else size,
        _ENGINES[header.engine],
        "fog" if header.fog or replay.is_fogged else None,
        None if header.seed is None else f"seed {header.seed}",
    )
    return [fact for fact in facts if fact]


def _notes(replay: Replay) -> list[str]:
    detail = [replay.result.detail] if replay.result and replay.result.detail else []
    return [*detail, *caveats(replay)[:MAX_MARKS_OF_A_KIND]]


def _player(chronicle: Chronicle, player: int, details: list[Record]) -> Record:
    side, participant = chronicle.sides[player], chronicle.replay.header.players[player]
    return {
        "name": labels(chronicle.replay.names)[player],
        "settings": participant.settings,
        "budget": participant.budget and participant.budget.milliseconds,
        "samples": dict(zip(Sample._fields, zip(*side.samples, strict=True), strict=True)),
        "decisions": [
            {"time": time, "ms": ms, "iterations": iterations, "value": value, **detail}
            for (time, ms, iterations, value), detail in zip(side.decisions, details, strict=True)
        ],
        "plans": [{"time": time, "text": text} for time, text in side.plans],
    }


def _detail(turn: Turn, state: State, tracks: Tracks) -> Record:
    def rows(orders: Iterable[Order]) -> list[tuple[int, ...]]:
        known = ((order, state.by_id.get(order.unit_id)) for order in orders)
        return [(tracks.place(unit), *aim(order, unit, state)) for order, unit in known if unit]

    detail: Record = {"orders": rows(each for each in turn.orders if each.action != Action.WAIT)}
    if thoughts := turn.thoughts:
        free = (state.by_id.get(unit_id) for unit_id in thoughts.unrestricted)
        detail["unrestricted"] = [tracks.place(unit) for unit in free if unit]
        detail["alternatives"] = [
            {"orders": rows(each.orders), "visits": each.visits, "value": each.value}
            for each in thoughts.alternatives
        ]
    return detail


def _marks(chronicle: Chronicle) -> Iterator[Record]:
    names = chronicle.replay.names
    largest = sorted(fights(chronicle), key=lambda fight: -sum(fight.cost))
    for fight in largest[:MAX_MARKS_OF_A_KIND]:
        text = fight_text(fight, names)
        winner = None if fight.cost[0] == fight.cost[1] else int(fight.cost[0] > fight.cost[1])
        yield _mark("fight", fight.start, fight.end, winner, text) | {"x": fight.x, "y": fight.y}
    for swing in swings(chronicle):
        yield _mark("swing", swing.start, swing.end, swing.gainer, swing_text(swing, names))
    for player, side in enumerate(chronicle.sides):
        for kind, remarks in (("task", side.plans), ("incident", side.incidents)):
            for time, text in remarks[:MAX_MARKS_OF_A_KIND]:
                yield _mark(kind, time, time, player, f"{labels(names)[player]}: {text}")


def _mark(kind: str, start: int, end: int, player: int | None, text: str) -> Record:
    return {"kind": kind, "start": start, "end": end, "player": player, "text": text}
