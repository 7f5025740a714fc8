"""What `play`, `serve` and `match` show of a game: progress while it runs, then a report."""

import statistics
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import structlog
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

from bot import logs
from bot.arena.job import GameStats
from bot.replay.format import Header
from bot.replay.output import counted
from bot.replay.recorder import Recorder, fresh_path
from engine.outcome import DRAW, Reason, Result, Turn
from engine.state import State
from protocol.clock import is_debugging

_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 5.0
_REASONS = 50

log = structlog.get_logger()


class GameDisplay:
    """Serves all the games of a command, also several at once."""

    def __init__(self, replays: Path) -> None:
        self._replays = replays
        self._lock = threading.Lock()
        self.is_live = logs.console.is_terminal and not (logs.wants_json() or is_debugging())
        self._progress = Progress(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=logs.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            disable=not self.is_live,
        )

    def observer(self, header: Header, path: Path | None = None) -> "_GameObserver":
        """An observer that records the game and reports on it. A given `path` is overwritten."""
        log.info("game started", players=" vs ".join(each.name for each in header.players))
        recorder = Recorder(path or fresh_path(self._replays, header), header, overwrite=bool(path))
        with self._lock:
            self._progress.start()
            return _GameObserver(self, self._progress.add_task(""), header, recorder)

    def show(self, task: TaskID, facts: Mapping[str, object]) -> None:
        if not self.is_live:
            log.info("playing", **facts)
            return
        line = "   ".join(f"{name} {value}" for name, value in facts.items())
        with self._lock:
            self._progress.update(task, description=line, refresh=True)

    def print_report(self, task: TaskID, report: str) -> None:
        with self._lock:
            self._progress.remove_task(task)
            self._progress.live.stop()
            print(report, flush=True)
            if self._progress.tasks:
                self._progress.start()


class _GameObserver:
    def __init__(
        self, display: GameDisplay, task: TaskID, header: Header, recorder: Recorder
    ) -> None:
        self._display = display
        self._task = task
        self._names = [each.name for each in header.players]
        self._map_name = header.map_name
        self.recorder = recorder
        self._stats = GameStats()
        self._next_update = 0.0
        self._reasons_logged: set[tuple[int, str]] = set()

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.recorder.frame(state, turns)
        self._stats.frame(state, turns)
        for seat, turn in turns.items():
            self._log_new_rejections(state.time, seat, turn)
            if (thoughts := turn.thoughts) and thoughts.reason:
                log.info(
                    "new plan",
                    player=seat,
                    frame=state.time,
                    plan=thoughts.plan,
                    reason=thoughts.reason,
                )
        if time.monotonic() >= self._next_update:
            pause = _REDRAW_SECONDS if self._display.is_live else _LOG_SECONDS
            self._next_update = time.monotonic() + pause
            self._display.show(self._task, self._status(state))

    def finish(self, result: Result, final: State | None) -> None:
        self.recorder.finish(result, final)
        self._stats.finish(result, final)
        failure = self.recorder.failure
        lines = [f"Result: {self._result_line(result)}"]
        for seat, name in enumerate(self._names):
            if self._stats.answer_ms[seat]:
                lines += [f"Player {seat}, {name}", *_seat_lines(self._stats, seat)]
        lines.append(f"Replay: {f'incomplete; {failure}' if failure else self.recorder.path}")
        log.info("game over", winner=result.winner, frames=result.frames, reason=str(result.reason))
        self._display.print_report(self._task, "\n".join(lines))

    def _log_new_rejections(self, frame: int, seat: int, turn: Turn) -> None:
        """A faulty agent repeats itself on every frame, so only the first of each kind is told."""
        for order, reason in turn.illegal:
            if (seat, reason) not in self._reasons_logged and len(self._reasons_logged) < _REASONS:
                self._reasons_logged.add((seat, reason))
                log.warning(
                    "order rejected",
                    player=seat,
                    frame=frame,
                    unit=order.unit_id,
                    order=order.describe(),
                    reason=reason,
                )

    def _status(self, state: State) -> dict[str, object]:
        facts: dict[str, object] = {
            "frame": state.time,
            "units": f"{len(state.units_of(0))}:{len(state.units_of(1))}",
            "stocks": f"{state.stocks[0]}:{state.stocks[1]}",
        }
        if iterations := sum(each.iterations for each in self._stats.seats):
            facts["iterations"] = iterations
        return facts

    def _result_line(self, result: Result) -> str:
        if result.reason == Reason.BROKEN_OFF:
            outcome = "broken off"
        elif result.winner == DRAW:
            outcome = "a draw"
        else:
            outcome = f"{self._names[result.winner]} (player {result.winner}) wins"
        place = f" on {self._map_name}" if self._map_name else ""
        reason = "" if result.reason in (Reason.UNTOLD, Reason.BROKEN_OFF) else result.reason
        why = "; ".join(filter(None, (reason, result.detail)))
        length = counted(result.frames, "frame")
        return f"{outcome}{place} after {length}" + (f" ({why})" if why else "")


def _seat_lines(stats: GameStats, seat: int) -> list[str]:
    counts, searches = stats.seats[seat], stats.search_ms[seat]
    lines = []
    if searches:
        lines.append(
            f"  search: {counted(counts.iterations, 'iteration')} "
            f"on {counted(len(searches), 'frame')}, "
            f"{counts.iterations / len(searches):,.0f} a frame, "
            f"{counts.iterations / sum(searches) * 1e3:,.0f} a second"
        )
    median = statistics.median(stats.answer_ms[seat])
    return [
        *lines,
        f"  time:   median {median:.1f} ms, slowest {counts.slowest_ms:.1f} ms",
        f"  faults: {counted(counts.late, 'late frame')}, "
        f"{counted(counts.illegal, 'illegal order')}, {counted(counts.faults, 'fallback frame')}",
    ]
