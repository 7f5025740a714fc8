"""How figures and findings are put, alike in the terminal and in the report."""

from collections import Counter

from bot.arena.tournament.ratings import Rating
from bot.arena.tournament.scores import Score
from bot.arena.tournament.sprt import SprtReport, Verdict
from bot.arena.tournament.summary import Summary
from bot.replay.output import counted

FAULT_HEADINGS = ("Crashes", "Hangs", "Forfeits", "Late", "Illegal", "Fallbacks")
_CAUSES_SHOWN = 5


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
    crashes = Counter((game.crashed, game.detail) for game in summary.games if game.crashed)
    for (player, detail), count in crashes.most_common(_CAUSES_SHOWN):
        notes.append(f"{player} crashed or hung in {counted(count, 'game')}: {_shortened(detail)}")
    for cause, count in Counter(summary.unplayed.values()).most_common(_CAUSES_SHOWN):
        seated = [set(each.players) for each, why in summary.unplayed.items() if why == cause]
        in_all = " and ".join(sorted(set.intersection(*seated))) or "various players"
        notes.append(
            f"{counted(count, 'game')} of {in_all} could not be played: {_shortened(cause)}"
        )
    return notes


def _shortened(text: str, length: int = 300) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[:length] + "..."
