"""Child processes that end, with all their descendants, when this process ends or is killed.

Each child has a watchdog: this file, run as a program, which waits for a pipe from the parent to
close. Descendants inherit a tag in their environment, so they are found even as daemons.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

GRACE_SECONDS = 3.0
"""How long a child has to tidy up between being asked to end and being killed."""
_POLL_SECONDS = 0.01
# Ctrl-C is the parent's to act on, and a kill of the parent's group must spare the watchdog.
_DETACHED: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class Child(subprocess.Popen[bytes]):
    """Takes the options of `Popen`. Call `stop`, or use it in a `with`, even if it has exited.

    `scratch` is a temporary folder of the caller's, to be removed if the caller is killed.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        *,
        grace: float = GRACE_SECONDS,
        scratch: str = "",
        **options: Any,
    ) -> None:
        self._grace = grace
        self._tag = f"MICRORTS_BOT_CHILD_{uuid.uuid4().hex.upper()}"
        # The watchdog comes first, so that there is no moment at which a kill orphans the child.
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__, self._tag, str(grace), scratch],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            **_DETACHED,
        )
        environment = options.pop("env", None)
        environment = {**(os.environ if environment is None else environment), self._tag: "1"}
        options.setdefault("stdin", subprocess.DEVNULL)
        try:
            super().__init__(command, env=environment, **_DETACHED, **options)
        except BaseException:
            self._stop_watchdog()
            raise
        assert self._watchdog.stdin
        self._watchdog.stdin.write(str(self.pid).encode())

    def stop(self) -> int:
        """End the child and its descendants, and return its exit status."""
        if self._watchdog.returncode is None:
            _end_tree(self._tag, self.pid, self._grace)
            self._stop_watchdog()
        return self.wait()

    def __exit__(self, *exception: Any) -> None:
        self.stop()
        with suppress(BrokenPipeError):  # Closing its input flushes what it never read.
            super().__exit__(*exception)

    def _stop_watchdog(self) -> None:
        with self._watchdog:
            self._watchdog.kill()


def run(command: Sequence[str | Path], **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a child to its end. Its output and errors are captured as text, unless redirected."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with Child(command, **options) as child:
        output, errors = ((each or b"").decode(errors="replace") for each in child.communicate())
    return subprocess.CompletedProcess(command, child.returncode, output, errors)


@contextmanager
def until_stopped() -> Iterator[None]:
    """For the main function of a child: being asked to end unwinds the block."""

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second request must not cut that short.
        raise KeyboardInterrupt  # Unlike SystemExit, this is never taken for an agent's fault.

    with suppress(KeyboardInterrupt):
        try:
            signal.signal(signal.SIGTERM, unwind)
            yield
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Exit handlers must run undisturbed.


def _end_tree(tag: str, root: int | None, grace: float) -> None:
    asked = _tree(tag, root)
    for process in asked:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + grace
    while time.monotonic() < deadline and any(p.pid == root and _is_alive(p) for p in asked):
        time.sleep(_POLL_SECONDS)
    # Until none is new, because a process can start another just before it is killed.
    killed: set[psutil.Process] = set()
    while asked and (left := (asked | _tree(tag, root)) - killed):
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        killed |= left


def _tree(tag: str, root: int | None) -> set[psutil.Process]:
    """The live processes that have the tag or are in the root's session, and their descendants."""
    found, own_start = set(), psutil.Process().create_time()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            session = pid if sys.platform == "win32" else os.getsid(pid)
            is_younger = process.create_time() >= own_start
            if session == root or (is_younger and tag in process.environ()):
                found |= {process, *process.children(recursive=True)}
    return set(filter(_is_alive, found))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _watch(tag: str, grace: str, scratch: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    root = sys.stdin.buffer.read()  # Returns once the parent has gone, however it went.
    _end_tree(tag, int(root) if root else None, float(grace))
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _watch(*sys.argv[1:])
