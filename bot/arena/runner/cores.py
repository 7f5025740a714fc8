"""A timed game needs a core to itself, or its players think less than their budget says."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_POLL_SECONDS = 0.05


def usable_cores() -> int:
    """The cores that this process may keep busy, given its affinity and its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = cores or 1
    with suppress(OSError, ValueError):  # No container, or a quota of "max".
        quota, period = map(int, _CONTAINER_QUOTA.read_text().split())
        cores = min(cores, max(1, quota // period))
    return cores


@contextmanager
def own_core() -> Iterator[None]:
    """Wait for one of this machine's cores, which all Dask workers on it share."""
    folder = Path(tempfile.gettempdir()) / f"microrts-bot-cores-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    locks = [FileLock(folder / f"{core}.lock") for core in range(usable_cores())]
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
