"""Child processes that end, with all their descendants, when this process ends or is killed.

Each child has a watchdog: this file, run as a program, which waits for a pipe from the parent to
close. Descendants inherit a tag in their environment, so they are found even as daemons.

A child is asked to end by SIGTERM. Windows has no such signal, so there it is asked by closing its
input, and one whose input is no pipe is killed at once.
"""

import _thread
import atexit
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

import psutil

GRACE_SECONDS = 3.0
"""How long a child has to tidy up between being asked to end and being killed."""
_POLL_SECONDS = 0.01
_LONGEST_WAIT_SECONDS = 0.25
"""On Windows, Ctrl-C does not interrupt a wait."""
_IS_WINDOWS = sys.platform == "win32"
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
        options.setdefault("stdin", subprocess.DEVNULL)
        self._grace = 0 if _IS_WINDOWS and options["stdin"] != subprocess.PIPE else grace
        self._tag = f"MICRORTS_BOT_CHILD_{uuid.uuid4().hex.upper()}"
        # The watchdog comes first, so that there is no moment at which a kill orphans the child.
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", __file__, self._tag, str(self._grace), scratch],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            **_DETACHED,
        )
        environment = options.pop("env", None)
        environment = {**(os.environ if environment is None else environment), self._tag: "1"}
        try:
            super().__init__(command, env=environment, **_DETACHED, **options)
        except BaseException:
            self._stop_watchdog()
            raise
        assert self._watchdog.stdin
        self._watchdog.stdin.write(str(self.pid).encode())

    def ask_to_end(self) -> None:
        if not _IS_WINDOWS:
            self.terminate()
        elif self.stdin and self._grace:
            close_pipe(self.stdin)

    def stop(self) -> int:
        """End the child and its descendants, and return its exit status."""
        if self._watchdog.returncode is None:
            if _IS_WINDOWS:
                self.ask_to_end()
            _end_tree(self._tag, self.pid, self._grace)
            self._stop_watchdog()
        if self.stdin:
            close_pipe(self.stdin)
        return self.wait()

    def __exit__(self, *exception: Any) -> None:
        self.stop()
        super().__exit__(*exception)

    def _stop_watchdog(self) -> None:
        with self._watchdog:
            self._watchdog.kill()


def run(command: Sequence[str | Path], **options: Any) -> subprocess.CompletedProcess[str]:
    """Run a child to its end. Its output and errors are captured as text, unless redirected."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    with Child(command, **options) as child:
        streams = None
        while streams is None:
            with suppress(subprocess.TimeoutExpired):
                streams = child.communicate(timeout=_LONGEST_WAIT_SECONDS)
    output, errors = ((each or b"").decode(errors="replace") for each in streams)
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


def send(pipe: IO[bytes], message: object) -> None:
    """If the other process has gone, the reading side finds that out."""
    data = pickle.dumps(message)
    with suppress(OSError, ValueError):
        pipe.write(data)
        pipe.flush()


def close_pipe(pipe: IO[Any]) -> None:
    """Drop what a reader that has gone never read. Left to itself, Python prints a traceback."""
    with suppress(OSError):
        pipe.close()


def private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take over standard input and output, so that nothing else in this process can touch them.

    On Windows, a library that so much as looks at an input which is being read would hang.
    """
    reading, writing = sys.stdin.fileno(), sys.stdout.fileno()
    pipes = os.fdopen(os.dup(reading), "rb"), os.fdopen(os.dup(writing), "wb")
    atexit.register(close_pipe, pipes[1])
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), reading)
    os.dup2(sys.stderr.fileno(), writing)
    return pipes


class Parent:
    """A child's pipes to its parent. Make it inside `until_stopped`, which their closing ends."""

    def __init__(self) -> None:
        self._input, self._output = private_pipes()
        self._messages: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=self._read, name="parent", daemon=True).start()

    def send(self, message: object) -> None:
        send(self._output, message)

    def receive(self, seconds: float | None = None) -> Any:
        """What the parent has passed to `send`, or None if nothing comes in that time.

        It is unpickled on another thread, so it must be plain data that imports nothing.
        """
        with suppress(Empty):
            return self._messages.get(timeout=seconds)

    def _read(self) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._messages.put(pickle.load(self._input))
        _thread.interrupt_main(signal.SIGTERM)
        self._messages.put(None)


def _end_tree(tag: str, root: int | None, grace: float) -> None:
    asked = _tree(tag, root)
    for process in () if _IS_WINDOWS else asked:  # There, `terminate` kills.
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
