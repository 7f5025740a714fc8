"""The dependencies' wheels, for a machine that has no network and may be unlike this one."""

import re
import shutil
import sys
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import PathDistribution
from pathlib import Path

import structlog
from packaging.requirements import Requirement

from bot import processes
from engine.errors import InputError, UserError

COMPETITION_PYTHON = "3.11"

_GLIBC_MINORS = range(17, 29)
"""Up to 2.28, which distributions have had since 2019."""

log = structlog.get_logger()


class Platform(StrEnum):
    LINUX = "linux-x86_64"
    LINUX_ARM = "linux-aarch64"
    MACOS = "macos-arm64"
    WINDOWS = "windows-amd64"


_SYSTEMS = {
    "linux": {"os_name": "posix", "sys_platform": "linux", "platform_system": "Linux"},
    "macos": {"os_name": "posix", "sys_platform": "darwin", "platform_system": "Darwin"},
    "windows": {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows"},
}


@dataclass(frozen=True, kw_only=True)
class Target:
    """The organiser's machine, in the terms of pip."""

    platform: Platform
    python: str = COMPETITION_PYTHON

    def __post_init__(self) -> None:
        if not re.fullmatch(r"3\.(1[1-9]|[2-9][0-9])", self.python):
            raise InputError(f"--python {self.python!r} is not a version such as 3.11, or later")

    def tags(self) -> list[str]:
        """The kinds of wheel that run there. Pip adds older versions only for macOS."""
        machine = self.platform.partition("-")[2]
        if self.platform == Platform.WINDOWS:
            return [f"win_{machine}"]
        if self.platform == Platform.MACOS:
            return [f"macosx_14_0_{machine}"]
        kinds = [*(f"manylinux_2_{minor}" for minor in _GLIBC_MINORS), "manylinux2014"]
        return [f"{kind}_{machine}" for kind in kinds]

    def markers(self) -> dict[str, str]:
        """What conditions on requirements are tested against."""
        system, _, machine = self.platform.partition("-")
        return _SYSTEMS[system] | {
            "platform_machine": machine.upper() if self.platform == Platform.WINDOWS else machine,
            "python_version": self.python,
            "python_full_version": f"{self.python}.0",
            "extra": "",
        }


def download_wheels(wheel: Path, others: Sequence[str], target: Target, folder: Path) -> None:
    """Fill a new folder with all that `wheel` and the other requirements need."""
    log.info("fetching the dependencies", platform=str(target.platform), python=target.python)
    wanted = {str(wheel), *others}
    _download(wanted, target, folder)
    # Pip tests the conditions on requirements against this machine, whatever it fetches for.
    while overlooked := set(_only_needed_there(folder, target)) - wanted:
        wanted |= overlooked
        shutil.rmtree(folder)
        _download(wanted, target, folder)
    (folder / wheel.name).unlink()


def _download(requirements: set[str], target: Target, folder: Path) -> None:
    command = [sys.executable, "-P", "-m", "pip", "download", "--disable-pip-version-check"]
    command += ["--only-binary=:all:", "--implementation=cp", f"--python-version={target.python}"]
    command += [*(f"--platform={tag}" for tag in target.tags()), f"--dest={folder}"]
    run = processes.run([*command, *sorted(requirements)])
    if run.returncode:
        raise UserError(
            f"pip cannot fetch wheels for Python {target.python} on {target.platform}:\n"
            + "\n".join(run.stderr.strip().splitlines()[-3:])
        )


def _only_needed_there(folder: Path, target: Target) -> Iterator[str]:
    for wheel in folder.glob("*.whl"):
        for requirement in _requirements(wheel):
            marker, requirement.marker = requirement.marker, None
            if marker and marker.evaluate(target.markers()) and not marker.evaluate({"extra": ""}):
                yield str(requirement)


def _requirements(wheel: Path) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        folders = zipfile.Path(archive).iterdir()
        info = next(each for each in folders if each.name.endswith(".dist-info"))
        return [Requirement(text) for text in PathDistribution(info).requires or ()]
