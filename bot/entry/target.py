"""The organiser's machine, in the terms of pip."""

import re
from dataclasses import dataclass
from enum import StrEnum

from engine.errors import InputError

COMPETITION_PYTHON = "3.11"

_GLIBC_MINORS = range(17, 29)
"""Up to 2.28, which distributions have had since 2019."""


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
