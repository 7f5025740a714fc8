"""All that the page shows, as one object for assets/game.js."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from bot.replay import style
from bot.replay.analysis.moments import fights, swings
from bot.replay.analysis.report import fight_text, labels, swing_text
from bot.replay.analysis.timeline import EconomySample, Timeline, is_decision
from bot.replay.format import REMOTE, Engine
from bot.replay.model import Replay
from engine.orders import UNUSED, Action, Order
from engine.outcome import Turn
from engine.state import State, Underway, Unit

ABSENT = -1
Record = dict[str, Any]

MAX_MARKS_OF_A_KIND = 300
_ENGINES = {
    Engine.PYTHON: "microrts-bot engine",
    Engine.JAVA: "Java engine",
    REMOTE: "as a client saw it",
}


@dataclass(kw_only=True)
class Track:
    id: str
    """Text, because JavaScript's numbers cannot hold every ID."""
    type: int
    player: int
    states: list[int] = field(default_factory=list)
    """Runs of time, x, y, hit points and load; x is `ABSENT` while it is dead or out of sight."""
    orders: list[int] = field(default_factory=list)
    """Runs of start, end, and the four numbers of `aim`."""


class Tracks:
    """A game by unit, so that the page finds a frame by binary search. Add states in order."""

    def __init__(self) -> None:
        self.all: list[Track] = []
        self._places: dict[tuple[int, str, int], int] = {}
        self._units: frozenset[Unit] = frozenset()
        self._underway: frozenset[Underway] = frozenset()

    def add(self, state: State) -> None:
        units, underway = frozenset(state.units), frozenset(state.underway)
        for unit in sorted(self._units - units):
            now = state.by_id.get(unit.id)
            if now is None or now[:3] != unit[:3]:
                self.all[self.place(unit)].states += (state.time, ABSENT, ABSENT, 0, 0)
        for unit in sorted(units - self._units):
            track = self._track(unit, state)
            track.states += (state.time, unit.x, unit.y, unit.hp, unit.resources)
        for order, start in underway - self._underway:
            unit = state.by_id[order.unit_id]
            end = start + order.duration(state.table[unit.type], state.table)
            self._track(unit, state).orders += (start, end, *aim(order, unit, state))
        self._units, self._underway = units, underway

    def place(self, unit: Unit) -> int:
        return self._places[unit[:3]]

    def _track(self, unit: Unit, state: State) -> Track:
        # Keyed by type and owner too: in a tampered trace, either can change under one ID.
        if self._places.setdefault(unit[:3], len(self.all)) == len(self.all):
            kind = state.table.numbers[unit.type]
            self.all.append(Track(id=str(unit.id), type=kind, player=unit.player))
        return self.all[self.place(unit)]


def aim(order: Order, unit: Unit, state: State) -> tuple[int, int, int, int]:
    """The action, the target's x and y, and the product's place in the table."""
    x, y = order.target(unit.x, unit.y) or (unit.x, unit.y)
    return order.action, x, y, state.table.numbers.get(order.product or "", UNUSED)


def payload(replay: Replay) -> Record:
    timeline, tracks = Timeline(replay), Tracks()
    details: tuple[list[Record], list[Record]] = [], []
    for frame in replay.frames():
        timeline.add(frame)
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
        "types": [asdict(kind) | style.style_of(kind)._asdict() for kind in start.table.types],
        "colours": {
            "floor": style.FLOOR_COLOUR,
            "grid": style.GRID_COLOUR,
            "wall": style.WALL_COLOUR,
            "health": style.HEALTH_COLOUR,
            "players": style.PLAYER_COLOURS,
        },
        "outcome": replay.outcome(),
        "facts": _facts(replay),
        "notes": _notes(replay),
        "viewpoint": min(timeline.seats, default=None) if replay.is_fogged else None,
        "players": [_player(timeline, player, details[player]) for player in (0, 1)],
        "tracks": tracks.all,
        "marks": sorted(_marks(timeline), key=lambda mark: mark["start"]),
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
    return [*detail, *replay.caveats()[:MAX_MARKS_OF_A_KIND]]


def _player(timeline: Timeline, player: int, details: list[Record]) -> Record:
    side, participant = timeline.sides[player], timeline.replay.header.players[player]
    return {
        "name": labels(timeline.replay.names)[player],
        "settings": participant.settings,
        "budget": participant.budget and participant.budget.milliseconds,
        "samples": dict(zip(EconomySample._fields, zip(*side.samples, strict=True), strict=True)),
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


def _marks(timeline: Timeline) -> Iterator[Record]:
    names = timeline.replay.names
    largest = sorted(fights(timeline), key=lambda fight: -sum(fight.cost))
    for fight in largest[:MAX_MARKS_OF_A_KIND]:
        text = fight_text(fight, names)
        winner = None if fight.cost[0] == fight.cost[1] else int(fight.cost[0] > fight.cost[1])
        yield _mark("fight", fight.start, fight.end, winner, text) | {"x": fight.x, "y": fight.y}
    for swing in swings(timeline):
        yield _mark("swing", swing.start, swing.end, swing.gainer, swing_text(swing, names))
    for player, side in enumerate(timeline.sides):
        for kind, annotations in (("task", side.plans), ("incident", side.incidents)):
            for time, text in annotations[:MAX_MARKS_OF_A_KIND]:
                yield _mark(kind, time, time, player, f"{labels(names)[player]}: {text}")


def _mark(kind: str, start: int, end: int, player: int | None, text: str) -> Record:
    return {"kind": kind, "start": start, "end": end, "player": player, "text": text}
