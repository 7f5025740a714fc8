"""JVMs that run `src/host`, kept from game to game, and the errors that they report."""

import atexit
import os
import re
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from bot.bot_logs import bot_log, bot_output_pipe
from bot.java.entries import PROGRAM_VARIABLE, entry_program
from bot.java.installation import Installation
from bot.java.launcher import host_class_path, java_tool, join_paths
from bot.processes import Child
from engine.errors import SetupError, UserError
from engine.outcome import Reason

Event = dict[str, Any]

# The collector keeps to the game's own core, so that two games do not disturb each other.
_JVM_OPTIONS = (
    "-XX:+UseSerialGC",
    "-Xms128m",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",  # SocketAI writes the names of unit types in it.
)
_CLOSING_S = 5.0
_OTHER_BUILD = "name a build of the microRTS that it was compiled against with --microrts DIR"
_CLASS_VERSION_OF_JAVA_0 = 44


class SeatFaultError(UserError):
    """A player has crashed, hung or been late."""

    def __init__(self, event: Event) -> None:
        super().__init__(event["detail"])
        self.seat: int = event["seat"]
        self.reason = Reason(event["reason"])


class Host:
    """One JVM, which does one thing at a time."""

    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.log = bot_log("java")
        self.winner: int | None = None
        """What the players are told when the game is closed, if anything."""
        self._is_busy = False
        self._has_crashed = False
        class_path = join_paths(host_class_path(installation))
        command = [java_tool("java"), *_JVM_OPTIONS, "-cp", class_path, "host.Host"]
        with ExitStack() as resources:
            # The JVM itself, native code and a bot's children write past the cap that Java keeps.
            errors = resources.enter_context(bot_output_pipe("java"))
            # An entry's process is killed with the JVM, and cannot remove its own files.
            folder = TemporaryDirectory(prefix="microrts-bot-", ignore_cleanup_errors=True)
            scratch = resources.enter_context(folder)
            self._process = Child(
                [*command, self.log.absolute()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=installation.root,  # AHTN reads its domain by a relative path.
                env=os.environ | {PROGRAM_VARIABLE: entry_program(), "TMPDIR": scratch},
                scratch=scratch,
                grace=0,  # There is nothing to save, and a bot's shutdown hook may never return.
            )
            resources.enter_context(self._process)
            self._resources = resources.pop_all()
        assert self._process.stdin
        assert self._process.stdout
        self._commands, self._events = self._process.stdin, self._process.stdout

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def tell(self, command: str, **fields: object) -> None:
        line = orjson.dumps({"do": command, **fields}, default=tuple)
        with suppress(OSError):  # The missing answer reports that.
            self._commands.write(line + b"\n")
            self._commands.flush()

    def ask(
        self, command: str, on_frame: Callable[[Event], None] | None = None, **fields: object
    ) -> Event:
        """Carry out a command. The JVM watches its players' time, so this needs no limit."""
        self._is_busy = True
        self.tell(command, **fields)
        for line in self._events:
            # Native code in a bot can still print here.
            event: Event = orjson.loads(line) if line.startswith(b'{"') else {}
            match event.get("event"):
                case "frame" if on_frame:
                    on_frame(event)
                case "done":
                    self._is_busy = False
                    return event
                case "fault":
                    fault = SeatFaultError(event)
                    self._is_busy = fault.reason == Reason.HANG
                    self._has_crashed = fault.reason != Reason.LATE
                    raise fault
                case "unlinked":
                    raise _linkage_error(event)
                case "error":
                    raise SetupError(f"Java: {event['message']}")
        raise SetupError(f"the Java process has ended unexpectedly; see {self.log}")

    def close_game(self) -> bool:
        """Tell the players the result, and say whether the JVM is fit for another game."""
        if self._is_busy:
            return False
        limit = threading.Timer(_CLOSING_S, self._process.kill)
        limit.start()
        try:
            return self.ask("close", winner=self.winner)["clean"] and not self._has_crashed
        except LinkageError:  # From a thread of a bot, which may be why the bot lost.
            raise
        except UserError:
            return False
        finally:
            limit.cancel()
            self.winner = None

    def stop(self) -> None:
        """End the JVM, and whatever its bots have started."""
        self._resources.close()


_idle: defaultdict[Installation, list[Host]] = defaultdict(list)


@contextmanager
def leased_host(installation: Installation) -> Iterator[Host]:
    """A JVM for one game. It is kept only if no player crashed, hung or left a thread running."""
    host = _take(installation)
    is_reusable = False
    try:
        yield host
        is_reusable = host.close_game()
    finally:
        if is_reusable:
            _idle[installation].append(host)
        else:
            host.stop()


def _take(installation: Installation) -> Host:
    bot_log("java")  # Cuts back the log, to which a kept JVM adds in each game.
    with suppress(IndexError):
        while not (host := _idle[installation].pop()).is_alive:
            host.stop()
        return host
    return Host(installation)


@atexit.register
def stop_idle_hosts() -> None:
    """Their watchdogs would end them too, but the last of their output would not be logged."""
    for hosts in _idle.values():
        while hosts:
            hosts.pop().stop()


class LinkageError(SetupError):
    """As Java's error of that name: the bot does not fit the engine, its libraries or the JDK."""


def _linkage_error(event: Event) -> LinkageError:
    who = f"the Java bot {event['bot']}" if event["bot"] else "a Java bot"
    return LinkageError(
        f"{who} cannot run in this set-up, so no loss is counted "
        f"({event['error']}: {event['message']}). {_remedy(event)}"
    )


def _remedy(event: Event) -> str:
    match event["error"]:
        case "UnsupportedClassVersionError":
            version = re.search(r"class file version (\d+)", event["message"])
            least = f", {int(version[1]) - _CLASS_VERSION_OF_JAVA_0} or later," if version else ""
            return f"Install a newer JDK{least} and set JAVA_HOME to it"
        case "UnsatisfiedLinkError":
            return "Install its native library where Java looks for one (java.library.path)"
        case "NoClassDefFoundError" | "ClassNotFoundException":
            missing = ", ".join(event["missing_files"])
            library = (
                f"Its jar's Class-Path lists a library that is missing: {missing}. Put it there"
                if missing
                else "List the library that has the class under Class-Path in the jar's manifest"
            )
            return f"{library}; or, if the class is part of microRTS, {_OTHER_BUILD}"
        case _:
            return f"Check the versions of its libraries, or {_OTHER_BUILD}"
