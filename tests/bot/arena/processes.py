"""Watching processes, and a real Dask cluster on loopback."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import orjson
import psutil

ROOT = Path(__file__).resolve().parents[3]


def wait_until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def started(*arguments, **options):
    """A Python that can import the tests, and is killed at the end of the block."""
    options["env"] = os.environ | {"PYTHONPATH": str(ROOT)} | options.get("env", {})
    with subprocess.Popen([sys.executable, "-P", *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def dask_cluster(folder, workers, threads=1):
    """Yields the address, the scheduler's process and the workers'. They work in `folder`."""
    from distributed import Client  # Slow to import, and few tests need it.

    folder.mkdir()
    file = folder / "scheduler.json"
    options = {"cwd": folder, "env": {"TMPDIR": str(folder)}, "stderr": subprocess.DEVNULL}
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", file]
    with ExitStack() as stack:

        def dask(*arguments):
            return stack.enter_context(started("-m", "dask", *arguments, *common, **options))

        scheduler = dask("scheduler", "--port", 0)
        crew = [dask("worker", "--nthreads", threads, "--no-nanny") for _ in range(workers)]
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = orjson.loads(file.read_bytes())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, scheduler, crew
