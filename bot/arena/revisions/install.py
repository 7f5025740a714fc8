"""Finding a commit, and installing it into the cache with its own dependencies."""

import hashlib
import re
import shutil
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import CompletedProcess

import structlog

from bot import processes
from bot.files import cached_folder
from engine.errors import InputError, SetupError

_PROJECT = "microrts-bot"
_PYTHON = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
_ERROR_LINES = 5

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class InstalledRevision:
    source: Path
    environment: Path
    """A virtual environment, shared by all revisions that have the same dependencies."""

    @property
    def python(self) -> Path:
        return self.environment / _PYTHON

    @property
    def cache(self) -> Path:
        """Apart from ours, since two releases of Numba would overwrite each other's kernels."""
        return self.environment / "cache"


def find_commit(revision: str) -> tuple[Path, str]:
    """The repository of the working folder, and the full hash of the revision's commit."""
    if not revision or revision.startswith("-") or not revision.isprintable():
        raise InputError(f"{revision!r} is no revision; write git:REV[:AGENT], such as git:main")
    top = _git(Path(), "rev-parse", "--show-toplevel")
    if top.returncode:
        raise InputError(
            f"git:{revision} needs a git repository of {_PROJECT} as the working folder: "
            + _error_text(top)
        )
    repository = Path(top.stdout.removesuffix("\n"))
    found = _git(repository, "rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
    commit = found.stdout.strip()
    if not re.fullmatch(r"[0-9a-f]+", commit):
        raise InputError(
            f"{repository} has no revision {revision!r}; in a shallow clone, "
            "`git fetch --unshallow` brings the older ones"
        )
    if _project_name(_git(repository, "show", f"{commit}:pyproject.toml").stdout) != _PROJECT:
        raise InputError(f"revision {revision!r} of {repository} is not {_PROJECT}")
    return repository, commit


def install(repository: Path, commit: str) -> InstalledRevision:
    """What the cache already holds needs neither the repository nor the network."""
    source = cached_folder(
        f"revisions/source-{commit}", lambda folder: _export(repository, commit, folder)
    )
    project = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    dependencies = sorted(project.get("dependencies", []))
    digest = hashlib.sha256(repr((sys.base_prefix, sys.version, dependencies)).encode())
    environment = cached_folder(
        f"revisions/venv-{digest.hexdigest()[:16]}",
        lambda folder: _make_environment(dependencies, folder),
    )
    return InstalledRevision(source=source, environment=environment)


def _project_name(pyproject: str) -> object:
    try:
        return tomllib.loads(pyproject)["project"]["name"]
    except (ValueError, KeyError, TypeError):
        return None


def _export(repository: Path, commit: str, folder: Path) -> None:
    archive = folder.with_name("source.zip")
    exported = _git(repository, "archive", f"--output={archive}", commit)
    if exported.returncode:
        raise SetupError(
            f"cannot read commit {commit[:12]} from {repository} ({_error_text(exported)}); "
            "each machine of a cluster needs a clone with that commit at that path"
        )
    shutil.unpack_archive(archive, folder)


def _make_environment(dependencies: Sequence[str], folder: Path) -> None:
    log.info("installing a revision's dependencies, which are cached for later runs")
    steps: list[list[str | Path]] = [
        [sys.executable, "-I", "-m", "venv", folder],
        [folder / _PYTHON, "-I", "-m", "pip", "install", "--quiet", "--", *dependencies],
    ]
    for step in steps:
        if (done := processes.run(step)).returncode:
            raise SetupError(f"{step[3]} could not install a revision:\n{_error_text(done)}")


def _git(repository: Path, *arguments: str) -> CompletedProcess[str]:
    try:
        return processes.run(["git", "-C", repository, *arguments])
    except FileNotFoundError:
        raise SetupError("a git: player needs git on the PATH") from None


def _error_text(done: CompletedProcess[str]) -> str:
    return "\n".join((done.stderr or done.stdout).strip().splitlines()[-_ERROR_LINES:])
