"""All that the page shows: an object for assets/game.js for each view of a game."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from bot.replay import style
from bot.replay.analysis.moments import Fight, fell_behind, fights, swings
from bot.replay.analysis.report import fight_text, labels, swing_text
from bot.replay.analysis.timeline import EconomySample, Timeline, is_decision
from bot.replay.fog import seen_by, seen_frame
from bot.replay.format import REMOTE, Engine
from bot.replay.model import Frame, Replay
from bot.replay.viewer.decisions import Decision
from bot.replay.viewer.glossary import explain
from bot.replay.viewer.tracks import Tracks
from engine.agent import PlanNode

Record = dict[str, Any]

MAX_MARKS_OF_A_KIND = 300
_FOG_NOTE = "Under fog a side still knows the enemy's stock, and the orders of enemies in sight."
_ENGINES = {
    Engine.PYTHON: "microrts-bot engine",
    Engine.JAVA: "Java engine",
    REMOTE: "as a client saw it",
}


def payloads(replay: Replay) -> dict[int | None, Record]:
    """Under None the game as it was recorded, and under a seat what that side knew of it."""
    whole = _View(replay, None)
    sides = {seat: _View(seen_by(replay, seat), seat) for seat in (0, 1)}
    for frame in replay.frames():  # One walk serves all three, since reading is the slow part.
        whole.add(frame)
        for seat, view in sides.items():
            view.add(seen_frame(frame, seat))
    # What the enemy saw cannot be told from states that were recorded through fog.
    seats = sorted(whole.timeline.seats) if replay.is_fogged else sides
    had_fog = replay.header.fog or replay.is_fogged
    notes = [_FOG_NOTE, *([] if had_fog else ["The game itself was played without fog."])]
    views: dict[int | None, Record] = {None: whole.payload(_notes(replay))}
    views.update((seat, sides[seat].payload(notes)) for seat in seats)
    return views


class _View:
    """A replay on its way to the page. Add its frames in order."""

    def __init__(self, replay: Replay, side: int | None) -> None:
        self.timeline = Timeline(replay)
        self._side, self._tracks = side, Tracks()
        self._has_hidden_units = replay.header.fog and not replay.is_one_sided
        self._decisions: tuple[list[Record], list[Record]] = [], []

    def add(self, frame: Frame) -> None:
        self.timeline.add(frame)
        self._tracks.add(frame.state)
        for player, turn in frame.turns.items():
            if is_decision(turn):
                state = frame.state
                if self._has_hidden_units and turn.thoughts and turn.thoughts.expected:
                    # What it expected of enemies out of sight began where it only guessed them.
                    state = seen_frame(frame, player).state
                decision = Decision(turn, player, state, self._tracks)
                self._decisions[player].append(decision.record())

    def payload(self, notes: list[str]) -> Record:
        timeline = self.timeline
        replay, start = timeline.replay, timeline.replay.start
        marks, omissions = _marks(timeline)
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
            "notes": notes,
            "side": self._side,
            "viewpoint": min(timeline.seats, default=None) if replay.is_fogged else None,
            "players": [_player(timeline, seat, self._decisions[seat]) for seat in (0, 1)],
            "tracks": self._tracks.all,
            "deaths": [
                {"place": self._tracks.place(hit.victim), "time": hit.time, "killer": hit.attacker}
                for hit in timeline.hits
                if hit.is_fatal
            ],
            "marks": marks,
            "omissions": omissions,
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
        "plans": [
            {"time": time, "text": text, "terms": explain(text)} for time, text in side.plans
        ],
        "trees": [_tree(time, nodes) for time, nodes in side.trees],
    }


def _tree(time: int, nodes: tuple[PlanNode, ...]) -> Record:
    terms = explain("\n".join(node.text for node in nodes))
    return {"time": time, "nodes": [tuple(node) for node in nodes], "terms": terms}


def _marks(timeline: Timeline) -> tuple[list[Record], list[Record]]:
    """The moments by time, and how many are left out where a kind has too many."""
    marks, omissions = [], []
    for group in _mark_groups(timeline):
        marks += group[:MAX_MARKS_OF_A_KIND]
        if rest := group[MAX_MARKS_OF_A_KIND:]:
            omissions.append({"kind": rest[0]["kind"], "count": len(rest)})
    return sorted(marks, key=lambda mark: mark["start"]), omissions


def _mark_groups(timeline: Timeline) -> Iterator[list[Record]]:
    """Each has moments of one kind, those first that are the most worth keeping."""
    names = timeline.replay.names
    largest = sorted(fights(timeline), key=lambda fight: -sum(fight.cost))
    yield [_fight_mark(fight, names) for fight in largest]
    yield [_mark("swing", s.start, s.end, s.gainer, swing_text(s, names)) for s in swings(timeline)]
    for player, (name, side) in enumerate(zip(labels(names), timeline.sides, strict=True)):
        if (time := fell_behind(timeline, player)) is not None:
            yield [_mark("behind", time, time, player, f"{name} trails in material to the end")]
        for kind, annotations in (("plan", side.plans), ("fault", side.incidents)):
            yield [_mark(kind, time, time, player, f"{name}: {text}") for time, text in annotations]


def _fight_mark(fight: Fight, names: tuple[str, str]) -> Record:
    winner = None if fight.cost[0] == fight.cost[1] else int(fight.cost[0] > fight.cost[1])
    mark = _mark("fight", fight.start, fight.end, winner, fight_text(fight, names))
    return mark | {"x": fight.x, "y": fight.y}


def _mark(kind: str, start: int, end: int, player: int | None, text: str) -> Record:
    return {"kind": kind, "start": start, "end": end, "player": player, "text": text}
