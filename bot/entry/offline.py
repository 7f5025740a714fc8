"""The dependencies' wheels, for a machine that has no network and may be unlike this one."""

import shutil
import sys
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import PathDistribution
from pathlib import Path

import structlog
from packaging.requirements import Requirement

from bot import processes
from bot.entry.target import Target
from engine.errors import UserError

log = structlog.get_logger()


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
