"""Keeps Python's own pauses off the players' clocks."""

import gc
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCH_SECONDS = 0.0002
"""An agent in pure Python holds up the session's thread this long each time it wakes."""
_YOUNG_OBJECTS = 2000
_SECONDS_BETWEEN_FULL_COLLECTIONS = 60


class _Interpreter:
    """Process-wide by nature: the first game to start takes over, the last to end hands back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._games = 0
        self._switch_seconds = sys.getswitchinterval()
        self._collected = time.monotonic()

    @contextmanager
    def quiet(self) -> Iterator[None]:
        with self._lock:
            self._games += 1
            if self._games == 1:
                # Numba's objects take tens of milliseconds to scan; frozen, they are skipped.
                gc.freeze()
                gc.disable()
                sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            yield
        finally:
            gc.collect()
            with self._lock:
                self._games -= 1
                if self._games == 0:
                    self._hand_back()

    def _hand_back(self) -> None:
        sys.setswitchinterval(self._switch_seconds)
        gc.unfreeze()
        gc.enable()
        if time.monotonic() - self._collected > _SECONDS_BETWEEN_FULL_COLLECTIONS:
            gc.collect()
            self._collected = time.monotonic()


quiet = _Interpreter().quiet
"""Inside it, garbage is collected only by `tidy` and when the game ends."""


def tidy() -> None:
    """Collect young garbage, if much has gathered. For moments when no clock runs."""
    if gc.get_count()[0] > _YOUNG_OBJECTS:
        gc.collect(0)
