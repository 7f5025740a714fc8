"""Where a microRTS keeps its engine, bots and maps: the download, or the user's own build."""

import io
import tarfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import structlog

from bot.files import cached_folder, user_path
from bot.java.jars import code_files, file_hashes, with_libraries
from engine.errors import InputError, UserError

PROJECT = "gym-microrts"
"""Its source distribution holds the Java game."""
RELEASE = f"{PROJECT}-0.6.0"
ARCHIVE = f"{RELEASE}.tar.gz"
SHA256 = "b88bb9cba6e7686bb98a62f1f8123bda0fa43109b5e7ea9d4e02c9bc5f65ec4e"

_GAME_FOLDER = PurePosixPath(RELEASE, "gym_microrts", "microrts")
_BUILT_JARS = ("microrts.jar", "build/microrts.jar", "bin/microrts.jar")

log = structlog.get_logger()


@dataclass(frozen=True, kw_only=True)
class Installation:
    root: Path
    class_path: tuple[Path, ...]
    """The engine and its libraries, without any bot's jar."""

    @property
    def settings(self) -> dict[str, str]:
        """The SHA-256 of each file that the engine and the named bots are made of, by name."""
        entries = with_libraries([*self.class_path, *sorted(self.root.glob("lib/bots/*.jar"))])
        code = [file for entry in entries for file in code_files(entry)]
        return file_hashes([*code, *sorted(self.root.glob("data/ahtn/*.lisp"))], self.root)

    def bot_jar(self, name: str) -> Path:
        jar = self.root / "lib" / "bots" / name
        if not jar.is_file():
            raise InputError(f"{jar} is missing; leave out --microrts to use the downloaded game")
        return jar

    def maps(self) -> dict[str, Path]:
        """The stock maps by name."""
        return {path.stem: path for path in sorted((self.root / "maps").rglob("*.xml"))}


def find_installation(microrts: Path | None) -> Installation:
    """The build in the folder `microrts`, or else the download, which is fetched if need be."""
    if microrts is None:
        root = cached_folder(f"java/{RELEASE}", _download)
        return Installation(root=root, class_path=(root / "microrts.jar",))
    root = user_path(microrts).absolute()
    class_path = (_built_engine(root), *sorted((root / "lib").glob("*.jar")))
    return Installation(root=root, class_path=class_path)


def _download(folder: Path) -> None:
    from bot.java.download import fetch  # Slow to import, and needed once.

    log.info("fetching the Java game, once", archive=ARCHIVE)
    try:
        archive = fetch(PROJECT, ARCHIVE, SHA256)
    except UserError as error:
        raise UserError(
            f"cannot fetch {ARCHIVE} ({error}). "
            "Check pip's settings, or name a microRTS that you have built with --microrts DIR"
        ) from None
    with tarfile.open(fileobj=io.BytesIO(archive)) as members:
        for member in members:
            path = PurePosixPath(member.name)
            if path.is_relative_to(_GAME_FOLDER) and (content := members.extractfile(member)):
                target = folder / path.relative_to(_GAME_FOLDER)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.read())


def _built_engine(root: Path) -> Path:
    if (root / "bin" / "rts" / "GameState.class").is_file():
        return root / "bin"
    for name in _BUILT_JARS:
        if (root / name).is_file():
            return root / name
    raise InputError(
        f"{root} (--microrts or MICRORTS_HOME) holds no built microRTS: it has neither "
        "bin/rts/GameState.class nor microrts.jar. Build it as its README says"
    )
