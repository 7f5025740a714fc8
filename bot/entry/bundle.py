"""The folder that is handed in."""

import sys
from pathlib import Path

from bot import processes
from bot.entry.distribution import installed, write_wheel
from bot.entry.jar import PAGE, EntryNames, compile_classes, write_jar
from bot.entry.offline import Target, download_wheels
from bot.entry.packed_agent import PackedAgent
from bot.files import is_vacant, whole_folder
from bot.java.installation import find_installation
from engine.errors import InputError, UserError

_WHEELS = "wheels"


def write_entry(
    out: Path, names: EntryNames, packed: PackedAgent, target: Target | None, microrts: Path | None
) -> None:
    """With a `target`, the dependencies come along. Nothing reaches `out` until all is built."""
    if not is_vacant(out):
        raise InputError(f"{out} is not empty; give --out a new folder, or empty this one")
    with whole_folder(out) as folder:
        wheel, jar = write_wheel(folder), folder / names.jar
        write_jar(jar, compile_classes(names, find_installation(microrts)), packed.members())
        if packed.is_users_code:
            _check_in_new_process(jar)
        if target:
            download_wheels(wheel, packed.requirements, target, folder / _WHEELS)
        page = names.render(
            PAGE,
            target=target,
            python=installed().metadata["Requires-Python"].removeprefix(">=") + " or later",
            wheels=_WHEELS,
            requirements=[wheel.name, *packed.requirements],
        )
        (folder / PAGE).write_text(page, encoding="utf-8")


def _check_in_new_process(jar: Path) -> None:
    """A new process has only what is in the jar, so a file that was left behind shows now."""
    command = [sys.executable, "-P", "-m", "bot", "check-entry", str(jar)]
    if processes.run(command, stderr=None).returncode:
        raise UserError(
            "the agent does not play from the jar, for the reason above. "
            "If it reads a file of its own, add that with --include"
        )
