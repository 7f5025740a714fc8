"""A timed game needs a core to itself, or its players think less than their budget says."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_POLL_SECONDS = 0.05


def usable_cores() -> int:
    """The cores that this process may keep busy, given its affinity and its container's quota."""
    cores = len(_allowed_cores())
    return min(cores, _quota() or cores)


@contextmanager
def own_core() -> Iterator[None]:
    """Wait for a core that this process may run on. All Dask workers on a machine share them."""
    with ExitStack() as held:
        held.enter_context(_one_of("core", _allowed_cores()))
        if quota := _quota():
            held.enter_context(_one_of("quota", range(quota)))
        yield


def _allowed_cores() -> Sequence[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return range(os.cpu_count() or 1)


def _quota() -> int | None:
    try:
        quota, period = map(int, _CONTAINER_QUOTA.read_text().split())
    except (OSError, ValueError):  # No container, or a quota of "max".
        return None
    return max(1, quota // period)


@contextmanager
def _one_of(kind: str, numbers: Sequence[int]) -> Iterator[None]:
    user = 0 if sys.platform == "win32" else os.getuid()  # Windows has a folder for each user.
    folder = Path(tempfile.gettempdir()) / f"microrts-bot-cores-{user}"
    folder.mkdir(mode=0o700, exist_ok=True)
    locks = [FileLock(folder / f"{kind}-{number}.lock") for number in numbers]
    while not any(map(_take, locks)):
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        for lock in locks:
            lock.release()


def _take(lock: FileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True
