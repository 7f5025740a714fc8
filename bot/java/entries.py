"""Jars that `package` wrote, as players. Such a jar starts a `microrts-bot` program."""

import io
import os
import shutil
import sysconfig
import zipfile
from functools import cache
from pathlib import Path

from bot import processes
from bot.java.bots import JavaBot
from bot.java.installation import Installation
from engine.errors import SetupError

MANIFEST = "META-INF/microrts-bot/entry.json"
PROGRAM_VARIABLE = "MICRORTS_BOT_PROGRAM"
_PROGRAM = "microrts-bot"


def entry_program() -> str:
    """The one that the user has named, or else that of the installation which is running."""
    if named := os.environ.get(PROGRAM_VARIABLE, "").strip():
        found = shutil.which(named)
        return str(Path(found).absolute()) if found else named  # The JVM works in another folder.
    schemes = sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")
    folders = os.pathsep.join(sysconfig.get_path("scripts", scheme) for scheme in schemes)
    return shutil.which(_PROGRAM, path=folders) or _PROGRAM


def compile_if_entry(bot: JavaBot, installation: Installation) -> None:
    """Otherwise its constructor would, and could outlast the game's patience."""
    if bot.own_jar and MANIFEST in zipfile.ZipFile(io.BytesIO(bot.own_jar)).namelist():
        _compile(entry_program(), bot.class_path(installation)[0], bot.class_name)


@cache
def _compile(program: str, jar: Path, name: str) -> None:
    try:
        run = processes.run([program, "check-entry", jar])
    except OSError as error:
        raise SetupError(
            f"the entry {name} cannot start {program}: {error.strerror}; check {PROGRAM_VARIABLE}"
        ) from error
    if run.returncode:
        cause = run.stderr.strip().rpartition("\n")[2]
        raise SetupError(f"the entry {name} does not play through {program} ({cause})")
