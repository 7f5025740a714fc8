"""A benchmark run: what is measured on each position, here and in Java, and how it is shown."""

from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

from rich.table import Table as Grid

from bot.agents import load_agent
from bot.bench import measure
from bot.bench.positions import AREA_SERIES, UNIT_SERIES, crowd
from bot.factory import AgentFactory
from bot.java.bots import NAMED_BOTS
from bot.java.host import SeatFaultError, leased_host
from bot.java.installation import find_installation
from bot.java.launcher import java_tool
from bot.java.messages import bot_fields, seat_fields, state_fields, table_fields
from bot.replay.output import literal, text_table
from engine.budget import DEFAULT_BUDGET
from engine.errors import InputError, UserError
from engine.state import State
from engine.table import Table

_SHORT = 0.1
"""The share of the time for each rate that goes to the minor figures."""
_LEAST_WARM_UP_S = 3.0
_PATIENCE_S = 60.0


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two rates a second, for the same work."""

    work: str
    ours: float
    java: float

    @property
    def ratio(self) -> float:
        return self.ours / self.java


@dataclass(frozen=True, kw_only=True)
class Figures:
    position: str
    units: int
    iterations_per_s: float
    playouts_per_s: float
    clone_us: float
    parse_json_us: float
    parse_xml_us: float
    signature: str


def figures_for(name: str, state: State, factory: AgentFactory, seconds: float) -> Figures:
    return Figures(
        position=name,
        units=len(state.units),
        iterations_per_s=measure.iteration_rate(factory, state, seconds),
        playouts_per_s=measure.playout_rate(state, seconds),
        clone_us=1e6 * measure.clone_seconds(state, seconds * _SHORT),
        parse_json_us=1e6 * measure.parse_seconds(state, "json", seconds * _SHORT),
        parse_xml_us=1e6 * measure.parse_seconds(state, "xml", seconds * _SHORT),
        signature=measure.signature(factory, state),
    )


def against_java(state: State, seconds: float, microrts: Path | None) -> list[Comparison]:
    """Always the presets that do the same work as Java's searches, whatever agent is measured."""
    naive, a3n = load_agent("naive"), load_agent("a3n-paper")
    naive.warm_up()
    java = java_rates(state, seconds, microrts)
    rates = {
        "playouts": (measure.playout_rate(state, seconds), java.playouts),
        "NaiveMCTS": (measure.iteration_rate(naive, state, seconds), java.naive_iterations),
        "A3N": (measure.iteration_rate(a3n, state, seconds), java.a3n_iterations),
    }
    return [Comparison(work=work, ours=ours, java=theirs) for work, (ours, theirs) in rates.items()]


def scaling(table: Table, seconds: float) -> list[dict[str, float]]:
    """The cost of a playout as the map grows round the same units, and then as the units do."""
    return [
        {
            "side": side,
            "units": units,
            "playout_us": 1e6 / measure.playout_rate(crowd(side, units, table), seconds),
        }
        for side, units in AREA_SERIES + UNIT_SERIES
    ]


@dataclass(frozen=True, kw_only=True)
class Report:
    agent: str
    figures: list[Figures]
    java: dict[str, list[Comparison]]
    scaling: list[dict[str, float]]
    peak_megabytes: float | None

    def as_json(self) -> dict[str, Any]:
        java = {
            position: [asdict(each) | {"ratio": each.ratio} for each in comparisons]
            for position, comparisons in self.java.items()
        }
        means = {
            key: _mean([getattr(each, key) for each in self.figures])
            for key in ("iterations_per_s", "playouts_per_s")
        }
        return means | asdict(self) | {"java": java}

    def tables(self) -> list[Grid]:
        tables = [self._figures_table()]
        if self.java:
            rows = [
                (position, each.work, f"{each.ours:,.0f}", f"{each.java:,.0f}", f"{each.ratio:.1f}")
                for position, comparisons in self.java.items()
                for each in comparisons
            ]
            tables.append(
                _grid("Against Java", ("position", "work", "ours/s", "Java/s", "ratio"), rows)
            )
        if self.scaling:
            sizes = [
                (f"{row['side']}x{row['side']}", str(row["units"]), f"{row['playout_us']:.1f}")
                for row in self.scaling
            ]
            tables.append(_grid("Cost of a playout", ("map", "units", "µs"), sizes))
        return tables

    def _figures_table(self) -> Grid:
        headings = (
            "position",
            "units",
            "iter./s",
            "playouts/s",
            "clone µs",
            "JSON, XML µs",
            "signature",
        )
        rows = [
            (
                each.position,
                str(each.units),
                f"{each.iterations_per_s:,.0f}",
                f"{each.playouts_per_s:,.0f}",
                f"{each.clone_us:.2f}",
                f"{each.parse_json_us:,.0f}, {each.parse_xml_us:,.0f}",
                each.signature,
            )
            for each in self.figures
        ]
        grid = _grid(self.agent, headings, rows)
        if self.peak_megabytes is not None:
            grid.caption = f"peak memory {self.peak_megabytes:.0f} MB"
        return grid


def _mean(rates: list[float]) -> float:
    return geometric_mean(rates) if all(rates) else 0.0


def _grid(title: str, headings: tuple[str, ...], rows: list[Any]) -> Grid:
    return text_table(headings, rows, range(1, len(headings)), title=literal(title))


@dataclass(frozen=True, kw_only=True)
class JavaRates:
    """Each a second, on one thread. The searches run in decisions of 100 ms, with a new tree."""

    naive_iterations: float
    playouts: float
    """Of 100 frames under RandomBiasedAI, with the clone."""
    a3n_iterations: float
    """The authors' A3N."""


def java_rates(
    state: State, seconds: float, microrts: Path | None = None, *, warm_up_s: float | None = None
) -> JavaRates:
    """Measure each rate for `seconds`, after warming up for as long, or for 3 s if that is more.

    The searches decide for the first player that has an idle unit.
    """
    player = next((each for each in (0, 1) if state.idle_units(each)), None)
    if player is None:
        raise InputError("no unit is idle in this state, so there is nothing to search")
    java_tool("java")
    installation = find_installation(microrts)
    common: dict[str, Any] = table_fields(state.table) | {
        "state": state_fields(state),
        "player": player,
        "seconds": seconds,
        "warm_up_s": max(seconds, _LEAST_WARM_UP_S) if warm_up_s is None else warm_up_s,
    }
    with TemporaryDirectory() as folder, leased_host(installation) as host:

        def search_rate(name: str) -> float:
            seat = seat_fields(DEFAULT_BUDGET, _PATIENCE_S, Path(folder))
            seat["bot"] = bot_fields(NAMED_BOTS[name], installation)
            try:
                return float(host.ask("measure", seat=seat, **common)["rate"])
            except SeatFaultError as fault:
                raise UserError(f"on this state, java:{name} {fault}") from fault

        return JavaRates(
            naive_iterations=search_rate("naive-mcts"),
            playouts=float(host.ask("measure", **common)["rate"]),
            a3n_iterations=search_rate("a3n"),
        )
