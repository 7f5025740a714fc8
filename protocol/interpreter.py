"""Keeps Python's own pauses off the players' clocks."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 0.0002
"""An agent in pure Python holds up the session's thread this long each time it wakes."""
_SWITCH_SECONDS_PER_USER = 0.00002
"""Every thread that waits for the GIL wakes at that interval, and a hundred would fill a core."""
_YOUNG_OBJECTS = 2000
_SECONDS_BETWEEN_FULL_COLLECTIONS = 60
_SECONDS_BETWEEN_COLLECTIONS_IN_PLAY = 10
_LONGEST_QUEUE_SECONDS = 5


class _Interpreter:
    """Process-wide by nature: the first user changes the settings, and the last restores them."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turn = threading.Lock()
        self._users = self._games = 0
        self._switch_seconds = sys.getswitchinterval()
        self._collected = self._collected_after_game = time.monotonic()

    @contextmanager
    def manual_gc(self) -> Iterator[None]:
        """Inside it, garbage is collected only by `collect_young` and when a game ends."""
        with self._lock:
            self._users += 1
            if self._users == 1:
                # Numba's objects take tens of milliseconds to scan; frozen, they are skipped.
                gc.freeze()
                gc.disable()
            self._set_switch_interval()
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._restore()
                else:
                    self._set_switch_interval()

    @contextmanager
    def playing(self) -> Iterator[None]:
        """One game. A collection stops all the others, so it is rare while there are any."""
        with self.manual_gc():
            with self._lock:
                self._games += 1
            try:
                yield
            finally:
                if self._leave_game():
                    gc.collect()

    @contextmanager
    def one_at_a_time(self) -> Iterator[None]:
        """For clean-ups that many threads may start at once: a queue for the GIL stalls games.

        One that is stuck holds up the others only for a while.
        """
        has_turn = self._turn.acquire(timeout=_LONGEST_QUEUE_SECONDS)
        try:
            yield
        finally:
            if has_turn:
                self._turn.release()

    def _set_switch_interval(self) -> None:
        sys.setswitchinterval(max(_SWITCH_SECONDS, _SWITCH_SECONDS_PER_USER * self._users))

    def _leave_game(self) -> bool:
        """Tell whether a collection is due."""
        with self._lock:
            self._games -= 1
            now = time.monotonic()
            is_recent = now - self._collected_after_game < _SECONDS_BETWEEN_COLLECTIONS_IN_PLAY
            if self._games and is_recent:
                return False
            self._collected_after_game = now
            return True

    def _restore(self) -> None:
        sys.setswitchinterval(self._switch_seconds)
        gc.unfreeze()
        gc.enable()
        if time.monotonic() - self._collected > _SECONDS_BETWEEN_FULL_COLLECTIONS:
            gc.collect()
            self._collected = time.monotonic()


_interpreter = _Interpreter()
manual_gc = _interpreter.manual_gc
playing = _interpreter.playing
one_at_a_time = _interpreter.one_at_a_time


def collect_young() -> None:
    """Collect young garbage, if much has gathered. For moments when no clock runs."""
    if gc.get_count()[0] > _YOUNG_OBJECTS:
        gc.collect(0)
