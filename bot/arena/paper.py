"""The experiments of Moraes et al. (2018), with the scores that the paper reports."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bot.arena.job import Terms
from bot.arena.maps import resolve_maps
from bot.arena.players import resolve_player
from bot.arena.tournament import RunOptions, Summary, Tournament, run_tournament
from bot.arena.tournament.scores import Score
from engine.table import builtin_table

# The paper does not name its maps. These are stock maps of its sizes.
MAPS_BY_SIZE = {
    "8x8": "basesWorkers8x8A",
    "9x8": "NoWhereToRun9x8",
    "16x16": "basesWorkers16x16A",
    "24x24": "basesWorkers24x24A",
    "32x32": "BWDistantResources32x32",
    "64x64": "(4)BloodBath.scmB",
}

TABLE_1 = {
    ("closest", 1): 76.9,
    ("farthest", 1): 52.4,
    ("least-hp", 1): 41.8,
    ("most-hp", 1): 19.9,
    ("lowest-attack-value", 1): 18.2,
    ("highest-attack-value", 1): 42.4,
    ("random", 1): 55.3,
    ("closest", 2): 71.5,
    ("closest", 3): 65.6,
    ("closest", 5): 53.2,
    ("closest", 10): 24.4,
}
"""A3N against A1N, by selection and N: the paper's row N = 1 and its column CE."""

TABLE_3 = {
    "a3n-paper": (57.8, 88.9, 65.6, 79.7, 53.6, 79.0),
    "a2n": (8.9, 84.4, 46.1, 52.8, 66.1, 44.7),
    "a1n": (11.1, 85.0, 35.3, 46.9, 53.6, 34.3),
    "naive": (77.2, 44.4, 27.8, 18.9, 8.1, 0.7),
}
"""By map size. The paper's field also had six other bots, so only the order compares."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    experiment: str
    player: str
    maps: str
    ours: Score
    paper: float


def reproduce(terms: Terms, rounds: int, out: Path, options: RunOptions) -> list[Finding]:
    """Two tournaments under `out`, a round of each in turn, so that a run cut short has both."""
    maps = resolve_maps(MAPS_BY_SIZE.values(), builtin_table(terms.table), terms.microrts)
    selections = Tournament(
        players=[resolve_player(_variant(*key)) for key in TABLE_1],
        against=[resolve_player("a1n")],
        maps=maps,
        terms=terms,
    )
    abstractions = Tournament(players=list(map(resolve_player, TABLE_3)), maps=maps, terms=terms)
    for played in range(min(rounds, 1), rounds + 1):
        first = run_tournament(replace(selections, rounds=played), out / "selections", options)
        second = run_tournament(replace(abstractions, rounds=played), out / "abstractions", options)
    return [*_table_1(first), *_table_3(second)]


def _variant(selection: str, count: int) -> str:
    return f"a3n-paper@selection={selection}@unrestricted={count}"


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
