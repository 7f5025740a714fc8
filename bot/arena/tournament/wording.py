"""How figures and findings are put, alike in the terminal and in the report."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bot.arena.tournament.ratings import Rating
from bot.arena.tournament.results import GAMES, PlayedGame
from bot.arena.tournament.scores import Score
from bot.arena.tournament.sprt import SprtReport, Verdict
from bot.arena.tournament.summary import Summary
from bot.replay.output import counted

FAULT_HEADINGS = ("Crashes", "Hangs", "Forfeits", "Late", "Illegal", "Fallbacks")
_CAUSES_SHOWN = 5
_SEAT = re.compile(r"^player [01]: ")
_NUMBER = re.compile(r"0x[0-9a-fA-F]+|-?\d+(?:\.\d+)?")


def percent(score: Score | None) -> str:
    if score is None or not score.games:
        return "-"
    # Rounding must not claim a clean sweep.
    share = score.score if score.score in (0, 1) else min(max(score.score, 0.001), 0.999)
    return f"{100 * share:.1f}"


def score_range(score: Score) -> str:
    return f"{100 * score.low:.1f} to {100 * score.high:.1f}"


def win_draw_loss(score: Score) -> str:
    return f"{score.wins}-{score.draws}-{score.losses}"


def elo(rating: Rating) -> str:
    return f"{round(rating.elo):+}"


def elo_range(rating: Rating) -> str:
    low = "-inf" if rating.low is None else f"{round(rating.low):+}"
    high = "+inf" if rating.high is None else f"{round(rating.high):+}"
    return f"{low} to {high}"


def sprt_finding(report: SprtReport) -> str:
    one, other, test = report.player, report.opponent, report.test
    finding = {
        Verdict.STRONGER: f"passed: {one} leads {other} by more than {test.elo0:g} Elo",
        Verdict.NOT_STRONGER: f"failed: {one} leads {other} by less than {test.elo1:g} Elo, if any",
        Verdict.ONLY_REPEATS: "given up: every round repeats the first, so add maps",
        Verdict.UNDECIDED: "undecided: raise --rounds to go on",
    }[report.verdict]
    return (
        f"SPRT {finding}. Log-likelihood ratio {report.llr:.2f} after "
        f"{counted(report.pairs, 'pair')}, with bounds {report.lower:.2f} "
        f"and {report.upper:.2f}."
    )


def caveats(summary: Summary) -> list[str]:
    """What a reader must know before trusting the figures."""
    notes = []
    if repeats := summary.repeats:
        notes.append(
            f"{repeats:,} of {counted(len(summary.games), 'game')} repeated an earlier one move "
            "for move. Repeats count in full, but between players whose games never varied "
            "they narrow no interval."
        )
    notes += _crash_notes(summary.games)
    for cause, count in Counter(summary.unplayed.values()).most_common(_CAUSES_SHOWN):
        seated = [set(each.players) for each, why in summary.unplayed.items() if why == cause]
        in_all = " and ".join(sorted(set.intersection(*seated))) or "various players"
        notes.append(
            f"{counted(count, 'game')} of {in_all} could not be played: {_shortened(cause)}"
        )
    return notes


def _crash_notes(games: Iterable[PlayedGame]) -> Iterator[str]:
    """One for each cause. Its seat, and numbers such as a unit's or a log's, differ by game."""
    causes: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for game in games:
        if game.crashed:
            cause = _SEAT.sub("", game.detail)
            causes[game.crashed, _NUMBER.sub("0", cause)].append(cause)
    commonest = sorted(causes.items(), key=lambda item: -len(item[1]))
    for (player, _), texts in commonest[:_CAUSES_SHOWN]:
        count = counted(len(texts), "game") + (", for example" if len(set(texts)) > 1 else "")
        yield f"{player} crashed or hung in {count}: {_shortened(texts[0])}"
    if rest := sum(len(texts) for _, texts in commonest[_CAUSES_SHOWN:]):
        yield f"{counted(rest, 'more game')} ended in a crash or a hang; {GAMES} has the causes."


def _shortened(text: str, length: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[:length] + "..."
