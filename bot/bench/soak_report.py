"""A soak from start to end, and its figures."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from rich.table import Table

from bot.bench.bot_process import LoggedGame, started_bot
from bot.bench.soak import SoakGame, SoakPart, play_part
from protocol.clock import TOLERANCE_MS

PERCENTILES = {"median": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}
FLAT_GROWTH = 0.03
_SAMPLES_SHOWN = 10
_LEAST_GAMES_FOR_A_TREND = 8


@dataclass(frozen=True, kw_only=True)
class PartFigures:
    name: str
    budget_ms: float
    games: int
    frames: int
    illegal_sent: int
    illegal_withheld: int
    fallback_frames: int
    first_frame_fallbacks: int
    """Among them. Without a pre-game call, an agent sets itself up on that frame."""
    late_frames: int
    answer_ms: dict[str, float]
    search_share: float
    """Of the budget of all frames."""


@dataclass(frozen=True, kw_only=True)
class MemoryTrend:
    megabytes: list[float]
    """After each game."""
    growth: float | None
    """From the second quarter of the games to the last; the first fills the caches."""
    is_flat: bool | None


@dataclass(frozen=True, kw_only=True)
class SoakReport:
    agent: str
    parts: list[PartFigures]
    memory: MemoryTrend

    def table(self) -> Table:
        columns = [_column(each) for each in self.parts]
        table = Table("", *(each.name for each in self.parts), box=None)
        for label in columns[0]:
            table.add_row(label, *(column[label] for column in columns))
        return table

    def memory_lines(self) -> list[str]:
        samples, growth = self.memory.megabytes, self.memory.growth
        shown = np.unique(np.linspace(0, len(samples) - 1, _SAMPLES_SHOWN).round().astype(int))
        course = ", ".join(f"{samples[each]:.0f}" for each in shown)
        trend = (
            "There are too few games to tell whether it is flat."
            if growth is None
            else f"It is {'flat' if self.memory.is_flat else 'not flat'}: {growth:+.1%} "
            "from the second quarter of the games to the last."
        )
        return [f"The bot's memory between games, from first to last: {course} MB.", trend]


def run_soak(
    agent: str, overrides: Sequence[str], parts: Sequence[SoakPart], seed: int
) -> SoakReport:
    """Memory is judged on the first part, whose games are alike from start to end."""
    with started_bot(agent, overrides, seed) as bot:
        played = [list(play_part(bot, part, seed)) for part in parts]
        logged = iter(bot.stop())
    figures = [
        _figures_of(part, games, list(islice(logged, len(games))))
        for part, games in zip(parts, played, strict=True)
    ]
    memory = memory_of([game.megabytes for game in played[0]])
    return SoakReport(agent=agent, parts=figures, memory=memory)


def _figures_of(
    part: SoakPart, games: Sequence[SoakGame], logged: Sequence[LoggedGame]
) -> PartFigures:
    times = [each for game in games for each in game.answer_ms]
    budget_ms = part.terms.budget.milliseconds or 0.0
    ranked = np.percentile(times, list(PERCENTILES.values())).tolist() if times else []
    return PartFigures(
        name=part.name,
        budget_ms=budget_ms,
        games=len(games),
        frames=len(times),
        illegal_sent=sum(game.counts.illegal for game in games),
        illegal_withheld=sum(game.withheld for game in logged),
        fallback_frames=sum(len(game.fallbacks) for game in logged),
        first_frame_fallbacks=sum(0 in game.fallbacks for game in logged),
        late_frames=sum(game.counts.late for game in games),
        answer_ms=dict(zip(PERCENTILES, ranked, strict=False)),
        search_share=sum(game.search_ms for game in logged) / (budget_ms * len(times) or np.inf),
    )


def memory_of(samples: list[float]) -> MemoryTrend:
    if len(samples) < _LEAST_GAMES_FOR_A_TREND:
        return MemoryTrend(megabytes=samples, growth=None, is_flat=None)
    quarter = len(samples) // 4
    early, late = samples[quarter : 2 * quarter], samples[-quarter:]
    growth = statistics.median(late) / statistics.median(early) - 1
    return MemoryTrend(megabytes=samples, growth=growth, is_flat=growth <= FLAT_GROWTH)


def _column(part: PartFigures) -> dict[str, str]:
    times = {name: f"{each:.1f} ms" for name, each in part.answer_ms.items()}
    return {
        "budget": f"{part.budget_ms:g} ms",
        "games": f"{part.games:,}",
        "frames": f"{part.frames:,}",
        "illegal orders sent": f"{part.illegal_sent:,}",
        "illegal orders withheld": f"{part.illegal_withheld:,}",
        "fallback frames": f"{part.fallback_frames:,}",
        "  of them, a game's first": f"{part.first_frame_fallbacks:,}",
        f"frames past budget + {TOLERANCE_MS} ms": f"{part.late_frames:,}",
        **{f"answer time, {name}": times.get(name, "") for name in PERCENTILES},
        "budget spent searching": f"{part.search_share:.1%}",
    }
