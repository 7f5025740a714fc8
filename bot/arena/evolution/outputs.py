"""What a run leaves in its folder: the evolved preset, and fitness by generation."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.arena.evolution.algorithm import Generation
from bot.factory import ConfigurableFactory
from bot.files import write_whole
from bot.presets.writing import preset_text

PRESET = "agent.toml"
PLOT = "fitness.svg"

History = Mapping[str, Sequence[Generation]]
"""By the name of the stage."""

_COLUMNS = 3
_WIDTH, _HEIGHT = 240, 130

_templates = Environment(
    loader=PackageLoader("bot.arena.evolution"), autoescape=True, undefined=StrictUndefined
)


def write_preset(folder: Path, agent: ConfigurableFactory) -> None:
    """With every setting, so that it plays the same whatever becomes of other presets."""
    write_whole(folder / PRESET, preset_text(agent).encode())


def write_plot(folder: Path, history: History) -> None:
    panels = [_panel(name, generations) for name, generations in history.items() if generations]
    template = _templates.get_template("fitness.svg")
    drawing = template.render(panels=panels, columns=_COLUMNS, width=_WIDTH, height=_HEIGHT)
    write_whole(folder / PLOT, drawing.encode())


def costs_by_generation(generations: Sequence[Generation]) -> dict[str, list[float | None]]:
    return {
        "best": [each.archive[0].cost for each in generations],
        "archive": [each.archive_cost for each in generations],
        "newcomers": [each.newcomers_cost for each in generations],
    }


def _panel(name: str, generations: Sequence[Generation]) -> dict[str, Any]:
    series = {
        label: [(number, cost) for number, cost in enumerate(costs) if cost is not None]
        for label, costs in costs_by_generation(generations).items()
    }
    costs = [cost for points in series.values() for _, cost in points]
    low, high, last = min(costs), max(costs), len(generations) - 1
    lines = {
        label: [
            (_WIDTH * number / (last or 1), _HEIGHT * (high - cost) / (high - low or 1))
            for number, cost in points
        ]
        for label, points in series.items()
    }
    return {"name": name, "low": low, "high": high, "last": last, "lines": lines}
