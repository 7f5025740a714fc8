"""What `play` and `serve` show of a game: progress while it runs, then a report."""

import statistics
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import structlog
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn

from bot import logs
from bot.replay.format import Header
from bot.replay.output import counted
from bot.replay.recorder import Recorder, fresh_path
from engine.outcome import DRAW, Reason, Result, Turn
from engine.state import State

_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 5.0

log = structlog.get_logger()


class Commentary:
    """Serves all the games of a command, also several at once."""

    def __init__(self, replays: Path) -> None:
        self._replays = replays
        self._lock = threading.Lock()
        self.is_live = logs.console.is_terminal and not logs.wants_json()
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

    def follow(self, header: Header, path: Path | None = None) -> "_Game":
        """An observer that records the game and reports on it. A given `path` is overwritten."""
        log.info("game started", players=" vs ".join(each.name for each in header.players))
        recorder = Recorder(path or fresh_path(self._replays, header), header, overwrite=bool(path))
        with self._lock:
            self._progress.start()
            return _Game(self, self._progress.add_task(""), header, recorder)

    def show(self, task: TaskID, facts: Mapping[str, object]) -> None:
        if not self.is_live:
            log.info("playing", **facts)
            return
        line = "   ".join(f"{name} {value}" for name, value in facts.items())
        with self._lock:
            self._progress.update(task, description=line, refresh=True)

    def conclude(self, task: TaskID, report: str) -> None:
        with self._lock:
            self._progress.remove_task(task)
            self._progress.live.stop()
            print(report, flush=True)
            if self._progress.tasks:
                self._progress.start()


class _Game:
    def __init__(
        self, commentary: Commentary, task: TaskID, header: Header, recorder: Recorder
    ) -> None:
        self._commentary = commentary
        self._task = task
        self._names = [each.name for each in header.players]
        self._map_name = header.map_name
        self.recorder = recorder
        self._seats: dict[int, _SeatFigures] = {}
        self._next_showing = 0.0

    def frame(self, state: State, turns: Mapping[int, Turn]) -> None:
        self.recorder.frame(state, turns)
        for seat, turn in turns.items():
            self._seats.setdefault(seat, _SeatFigures()).add(turn)
            if (thoughts := turn.thoughts) and thoughts.reason:
                log.info(
                    "new plan",
                    player=seat,
                    frame=state.time,
                    plan=thoughts.plan,
                    reason=thoughts.reason,
                )
        if time.monotonic() >= self._next_showing:
            pause = _REDRAW_SECONDS if self._commentary.is_live else _LOG_SECONDS
            self._next_showing = time.monotonic() + pause
            self._commentary.show(self._task, self._standing(state))

    def finish(self, result: Result, final: State | None) -> None:
        self.recorder.finish(result, final)
        failure = self.recorder.failure
        lines = [f"Result: {self._verdict(result)}"]
        for seat, figures in sorted(self._seats.items()):
            lines += [f"Player {seat}, {self._names[seat]}", *figures.lines()]
        lines.append(f"Replay: {f'incomplete; {failure}' if failure else self.recorder.path}")
        log.info("game over", winner=result.winner, frames=result.frames, reason=str(result.reason))
        self._commentary.conclude(self._task, "\n".join(lines))

    def _standing(self, state: State) -> dict[str, object]:
        facts: dict[str, object] = {
            "frame": state.time,
            "units": f"{len(state.units_of(0))}:{len(state.units_of(1))}",
            "stocks": f"{state.stocks[0]}:{state.stocks[1]}",
        }
        if iterations := sum(each.iterations for each in self._seats.values()):
            facts["iterations"] = iterations
        return facts

    def _verdict(self, result: Result) -> str:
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


class _SeatFigures:
    def __init__(self) -> None:
        self.iterations = 0
        self._searches = self._late = self._illegal = self._faults = 0
        self._search_ms = 0.0
        self._milliseconds: list[float] = []

    def add(self, turn: Turn) -> None:
        self._milliseconds.append(turn.milliseconds)
        self._late += turn.late
        self._illegal += len(turn.illegal)
        self._faults += turn.fault is not None
        if turn.thoughts and turn.thoughts.iterations:
            self._searches += 1
            self._search_ms += turn.milliseconds
            self.iterations += turn.thoughts.iterations

    def lines(self) -> list[str]:
        times = self._milliseconds
        lines = [
            f"  time:   median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms",
            f"  faults: {counted(self._late, 'late frame')}, "
            f"{counted(self._illegal, 'illegal order')}, {counted(self._faults, 'fallback frame')}",
        ]
        if self._searches:
            lines.insert(
                0,
                f"  search: {counted(self.iterations, 'iteration')} "
                f"on {counted(self._searches, 'frame')}, "
                f"{self.iterations / self._searches:,.0f} a frame, "
                f"{self.iterations / self._search_ms * 1e3:,.0f} a second",
            )
        return lines
