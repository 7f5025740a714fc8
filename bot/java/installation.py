"""Where a microRTS keeps its engine, bots and maps: the download, or the user's own build."""

from dataclasses import dataclass
from pathlib import Path

from bot.files import user_path
from bot.java.download import downloaded_game
from bot.java.jars import code_files, file_hashes, with_libraries
from engine.errors import InputError

_BUILT_JARS = ("microrts.jar", "build/microrts.jar", "bin/microrts.jar")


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
        root = downloaded_game()
        return Installation(root=root, class_path=(root / "microrts.jar",))
    root = user_path(microrts).absolute()
    class_path = (_built_engine(root), *sorted((root / "lib").glob("*.jar")))
    return Installation(root=root, class_path=class_path)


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
