"""Findings in words, for the terminal and the viewer alike."""

from collections import Counter
from collections.abc import Mapping

from bot.replay.analysis.moments import Fight, Swing
from bot.replay.model import Replay


def listed(counts: Mapping[str, int], nothing: str = "-") -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or nothing


def labels(names: tuple[str, str]) -> tuple[str, str]:
    """Names that tell the players apart, also in self-play."""
    return names if names[0] != names[1] else (f"{names[0]} (0)", f"{names[1]} (1)")


def caveats(replay: Replay) -> list[str]:
    fog = "recorded through fog: the opponent's figures count only what was seen"
    return [*replay.notes, *([fog] if replay.is_fogged else [])]


def fight_text(fight: Fight, names: tuple[str, str]) -> str:
    sides = zip(labels(names), fight.lost, strict=True)
    return "\n".join(f"{name} loses {_units(lost)}" for name, lost in sides if lost)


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
