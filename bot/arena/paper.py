"""The experiments of Moraes et al. (2018), with the scores that the paper reports."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bot.arena.job import Terms
from bot.arena.maps import resolve_maps
from bot.arena.players import resolve_player
from bot.arena.tournament import RunOptions, Summary, Tournament, run_tournament
from bot.arena.tournament.scores import Score
from protocol.tablefile import chosen_table

TABLE_1_MAPS = (
    "basesWorkers8x8A",
    "NoWhereToRun9x8",
    "basesWorkers16x16A",
    "TwoBasesBarracks16x16",
    "basesWorkers24x24A",
    "DoubleGame24x24",
    "BWDistantResources32x32",
    "(4)BloodBath.scmB",
)
"""The authors' list, without basesWorkers32x32A, which the download lacks."""
TABLE_1_PLAYOUTS = "playout_frames=200"
"""As in the authors' code for this experiment."""

MAPS_BY_SIZE = {
    "8x8": "basesWorkers8x8A",
    "9x8": "NoWhereToRun9x8",
    "24x24": "basesWorkers24x24A",
    "32x32": "BWDistantResources32x32",
    "64x64": "(4)BloodBath.scmB",
}
"""One map for each size of Table 3, except 16x16, where its cells contradict each other."""

TABLE_1 = {
    ("closest", 1): 76.9,
    ("farthest", 1): 52.4,
    ("least-hp", 1): 41.8,
    ("most-hp", 1): 19.9,
    ("lowest-attack-value", 1): 18.2,
    ("highest-attack-value", 1): 42.4,
    ("random-each-node", 1): 55.3,
    ("closest", 2): 71.5,
    ("closest", 3): 65.6,
    ("closest", 5): 53.2,
    ("closest", 10): 24.4,
}
"""A3N against A1N, by selection and N: the paper's row N = 1 and its column CE."""

TABLE_3 = {
    "a3n-paper": (73, 75, 91, 63, 96),
    "a2n": (13, 60, 60, 78, 57),
    "a1n": (20, 62, 45, 58, 48),
    "naive": (93, 3, 4, 0, 0),
}
"""By map size, the mean of each search's head-to-head cells against the other three."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    experiment: str
    player: str
    maps: str
    ours: Score
    paper: float


def reproduce(terms: Terms, rounds: int, out: Path, options: RunOptions) -> list[Finding]:
    """Two tournaments under `out`, a round of each in turn, so that a run cut short has both."""
    table = chosen_table(terms.table)
    selections = Tournament(
        players=[resolve_player(_variant(*key)) for key in TABLE_1],
        against=[resolve_player(f"a1n@{TABLE_1_PLAYOUTS}")],
        maps=resolve_maps(TABLE_1_MAPS, table, terms.microrts),
        terms=terms,
    )
    abstractions = Tournament(
        players=list(map(resolve_player, TABLE_3)),
        maps=resolve_maps(MAPS_BY_SIZE.values(), table, terms.microrts),
        terms=terms,
    )
    for played in range(min(rounds, 1), rounds + 1):
        first = run_tournament(replace(selections, rounds=played), out / "selections", options)
        second = run_tournament(replace(abstractions, rounds=played), out / "abstractions", options)
    return [*_table_1(first), *_table_3(second)]


def _variant(selection: str, count: int) -> str:
    return f"a3n-paper@selection={selection}@unrestricted={count}@{TABLE_1_PLAYOUTS}"


def _table_1(summary: Summary) -> Iterator[Finding]:
    for (selection, count), paper in TABLE_1.items():
        score = summary[_variant(selection, count)].scores.total
        player = f"{selection}, N = {count}"
        yield Finding(experiment="against A1N", player=player, maps="all", ours=score, paper=paper)


def _table_3(summary: Summary) -> Iterator[Finding]:
    for column, (size, name) in enumerate(MAPS_BY_SIZE.items()):
        for player, row in TABLE_3.items():
            if score := summary[player].scores.by_map.get(name):
                yield Finding(
                    experiment="round robin",
                    player=player,
                    maps=size,
                    ours=score,
                    paper=row[column],
                )
