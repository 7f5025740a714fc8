"""The folder that is handed in."""

import sys
from dataclasses import dataclass
from pathlib import Path

from bot import processes
from bot.entry.distribution import installed, write_wheel
from bot.entry.jar import PAGE, EntryNames, compile_classes, write_jar
from bot.entry.offline import download_wheels
from bot.entry.packed_agent import PackedAgent
from bot.entry.target import Target
from bot.files import is_vacant, whole_folder
from bot.java.installation import find_installation
from engine.errors import InputError, UserError

_WHEELS = "wheels"


@dataclass(frozen=True, kw_only=True)
class Bundle:
    names: EntryNames
    packed: PackedAgent
    target: Target | None = None
    """The machine for which the dependencies come along."""
    microrts: Path | None = None

    def write(self, out: Path) -> None:
        """Nothing reaches `out` until all is built."""
        if not is_vacant(out):
            raise InputError(f"{out} is not empty; give --out a new folder, or empty this one")
        with whole_folder(out) as draft:
            self._fill(draft)

    def _fill(self, folder: Path) -> None:
        wheel, jar = write_wheel(folder), folder / self.names.jar
        classes = compile_classes(self.names, find_installation(self.microrts))
        write_jar(jar, classes, self.packed.members())
        if self.packed.is_users_code:
            _check_in_new_process(jar)
        if self.target:
            download_wheels(wheel, self.packed.requirements, self.target, folder / _WHEELS)
        page = self.names.render(
            PAGE,
            target=self.target,
            python=installed().metadata["Requires-Python"].removeprefix(">=") + " or later",
            wheels=_WHEELS,
            requirements=[wheel.name, *self.packed.requirements],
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
