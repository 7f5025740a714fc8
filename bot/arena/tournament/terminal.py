"""A summary as tables for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple

from rich import box
from rich.console import RenderableType, group
from rich.table import Table

from bot.arena.tournament import wording
from bot.arena.tournament.summary import Summary
from bot.replay.output import counted, literal, text_table

_PLAYERS_ACROSS = 8


@group()
def render(summary: Summary) -> Iterator[RenderableType]:
    yield _standings(summary)
    if summary.has_crashes:
        yield _without_crashes(summary)
    count = len(summary.standings)
    blocks = [range(count)[at : at + _PLAYERS_ACROSS] for at in range(0, count, _PLAYERS_ACROSS)]
    if count > 2:
        yield from (_cross_table(summary, block) for block in blocks)
    if len(summary.settings.maps) > 1:
        yield from (_by_map(summary, block) for block in blocks)
    if any(any(astuple(standing.faults)) for standing in summary.standings):
        rows = ([each.name, *map(str, astuple(each.faults))] for each in summary.standings)
        yield _table("Faults", ["Player", *wording.FAULT_HEADINGS], rows)
    yield from map(literal, wording.caveats(summary))
    if summary.sprt:
        yield literal(wording.sprt_finding(summary.sprt), style="bold")


def _standings(summary: Summary) -> Table:
    rows = (
        [
            str(rank),
            standing.name,
            wording.percent(standing.scores.total),
            wording.score_range(standing.scores.total),
            wording.win_draw_loss(standing.scores.total),
            wording.elo(standing.rating),
            wording.elo_range(standing.rating),
        ]
        for rank, standing in enumerate(summary.standings, start=1)
    )
    title = f"Standings after {counted(len(summary.games), 'game')}"
    return _table(
        title, ["#", "Player", "Score", "95% interval", "W-D-L", "Elo", "95% interval"], rows
    )


def _without_crashes(summary: Summary) -> Table:
    totals = {standing.name: standing.without_crashes.total for standing in summary.standings}
    rows = (
        [name, wording.percent(total), wording.score_range(total), wording.win_draw_loss(total)]
        for name, total in totals.items()
    )
    title = "Without games in which the opponent crashed"
    return _table(title, ["Player", "Score", "95% interval", "W-D-L"], rows)


def _cross_table(summary: Summary, places: range) -> Table:
    opponents = [summary.standings[place].name for place in places]
    rows = (
        [str(rank), standing.name]
        + [wording.percent(standing.scores.by_opponent.get(name)) for name in opponents]
        for rank, standing in enumerate(summary.standings, start=1)
    )
    return _table("Score against", ["#", "Player", *(str(place + 1) for place in places)], rows)


def _by_map(summary: Summary, places: range) -> Table:
    rows = (
        [name, *(wording.percent(summary.standings[at].scores.by_map.get(name)) for at in places)]
        for name in summary.settings.maps
    )
    return _table(
        "Score by map, for each player's number",
        ["Map", *(str(place + 1) for place in places)],
        rows,
    )


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    numeric = [at for at, heading in enumerate(headings) if heading not in ("Player", "Map")]
    style = {"title_justify": "left", "title_style": "bold", "collapse_padding": True}
    return text_table(
        headings, rows, numeric, title=title, min_width=len(title), box=box.SIMPLE_HEAD, **style
    )
