"""Compiling our Java classes, in `src`, against the microRTS that they will run with."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import structlog

from bot import processes
from bot.files import cached_folder
from bot.java.bots import JavaBot
from bot.java.installation import Installation
from engine.errors import SetupError

_SOURCES = Path(__file__).with_name("src")
_OLDEST_JAVA = "11"

log = structlog.get_logger()


def java_tool(name: str) -> str:
    """The path of `java` or `javac`: in JAVA_HOME, or else on the PATH."""
    home = os.environ.get("JAVA_HOME")
    tool = (home and shutil.which(name, path=Path(home, "bin"))) or shutil.which(name)
    if not tool:
        raise SetupError(
            f"the Java game needs a JDK, version {_OLDEST_JAVA} or later, and there is no `{name}` "
            "on the PATH or in JAVA_HOME. Install one: `sudo apt install default-jdk-headless` "
            "(Debian, Ubuntu), `brew install openjdk` (macOS) or "
            "`winget install Microsoft.OpenJDK.21` (Windows)"
        )
    return tool


def join_paths(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def javac(sources: Iterable[Path], class_path: Sequence[Path], out: Path) -> None:
    options = ["--release", _OLDEST_JAVA, "-proc:none", "-J-XX:TieredStopAtLevel=1"]
    # Otherwise each joining of strings is linked when it first runs, which can cost a frame.
    options += ["-XDstringConcat=inline"]
    # Without a source path, javac would also compile the engine's sources if it met any.
    options += ["-cp", join_paths(class_path), "-sourcepath", "", "-d", str(out)]
    run = processes.run([java_tool("javac"), *options, *sources])
    if run.returncode:
        raise SetupError(
            f"javac cannot compile against {class_path[0]}. It takes a microRTS with all its "
            f"sources built, a JDK of version {_OLDEST_JAVA} or later that is no older than "
            "the one that built it, and room in the cache and the temporary folder:\n"
            + "\n".join(run.stderr.splitlines()[:6])
        )


def host_class_path(installation: Installation) -> list[Path]:
    return [_compiled("host", installation.class_path), *installation.class_path]


def bot_class_path(bot: JavaBot, installation: Installation) -> list[Path]:
    path = [*installation.class_path, *bot.class_path(installation)]
    return [_compiled(bot.adapter, tuple(path)), *path] if bot.adapter else path


@cache
def _compiled(package: str, class_path: tuple[Path, ...]) -> Path:
    sources = sorted((_SOURCES / package).glob("*.java"))
    digest = hashlib.sha256(repr([(path, path.stat().st_mtime) for path in class_path]).encode())
    for source in sources:
        digest.update(source.read_bytes())

    def compile_into(folder: Path) -> None:
        log.info("compiling Java classes, once", package=package)
        javac(sources, class_path, folder)

    return cached_folder(f"java/{package}-{digest.hexdigest()[:16]}", compile_into)
