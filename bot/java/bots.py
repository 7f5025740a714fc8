"""The Java bots that have a name, and any other given as CLASS@JAR."""

import hashlib
import re
import zipfile
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from bot.files import cached_folder, user_path
from bot.java.installation import Installation, find_installation
from bot.java.jars import code_files, file_hashes, with_libraries
from engine.errors import InputError


@dataclass(frozen=True)
class Library:
    """A jar, which travels with the bot; or a folder or a missing file, which stays a path."""

    path: Path
    jar: bytes | None = field(repr=False)
    hashes: tuple[tuple[str, str], ...]
    """Of the jar or of the folder's classes, each with its name as seen from the bot's jar."""


@dataclass(frozen=True)
class JavaBot:
    """A subclass of `ai.core.AI` with a constructor that takes the unit table."""

    class_name: str
    description: str = ""
    jars: tuple[str, ...] = ()
    """From the installation's `lib/bots`. They repeat class names, so order matters."""
    adapter: str | None = None
    """A folder in `src`, with classes of ours that set the bot up or mend it."""
    needs: str | None = None
    """A path that only an upstream checkout has."""
    own_jar: bytes | None = field(default=None, repr=False)
    """The user's jar itself, since the game may run on another machine."""
    libraries: tuple[Library, ...] = ()
    """What the manifest of the user's jar puts on the class path."""

    @property
    def settings(self) -> dict[str, object]:
        jars = [*self.jars, *([_sha256(self.own_jar)] if self.own_jar else [])]
        hashes = {name: digest for each in self.libraries for name, digest in each.hashes}
        return {"class": self.class_name, "jars": jars} | ({"libraries": hashes} if hashes else {})

    def class_path(self, installation: Installation) -> list[Path]:
        """What the bot adds to the engine's class path."""
        if self.own_jar is None:
            return [installation.bot_jar(name) for name in self.jars]
        libraries = [_saved(each.jar) if each.jar else each.path for each in self.libraries]
        return [_saved(self.own_jar), *libraries]


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _saved(jar: bytes) -> Path:
    name = f"java/jar-{_sha256(jar)}"
    return cached_folder(name, lambda folder: (folder / "bot.jar").write_bytes(jar)) / "bot.jar"


_IZANAGI = ("Izanagi.jar",)
_MIXED = ("MixedBot.jar", *_IZANAGI)
_FOG_RUSHES = "ai.abstraction.partialobservability"

NAMED_BOTS = {
    "mayari": JavaBot("mayariBot.mayari", "script; won in 2021", ("mayariBot.jar",)),
    "coac": JavaBot("ai.coac.CoacAI", "script; won in 2020", ("Coac.jar",)),
    "tiamat": JavaBot("ai.competition.tiamat.Tiamat", "won in 2018", ("TiamatBot.jar",)),
    "izanagi": JavaBot("ai.competition.IzanagiBot.Izanagi", "competition entry", _IZANAGI),
    "droplet": JavaBot("GNS.Droplet", "competition entry", ("Droplet.jar",)),
    "mixedbot": JavaBot("ai.JZ.MixedBot", "competition entry", _MIXED),
    "capivara": JavaBot(
        "ai.JZ.competition.capivara.ImprovedCapivara", "Capivara, as improved in MixedBot", _MIXED
    ),
    "strategy-tactics": JavaBot(
        "mixed.StrategyTactics",
        "StrategyTactics as in MixedBot, over Tiamat and Capivara",
        _MIXED,
        "mixed",
    ),
    "guided-a3n": JavaBot(
        "ai.competition.GRojoA3N.GuidedRojoA3N", "A3N guided by Rojo", ("GRojoA3N.jar",)
    ),
    "rojo": JavaBot("ai.competition.rojobot.Rojo", "script", ("GRojoA3N.jar",)),
    "a1n": JavaBot("authors.A1N", "the authors' A1N", _IZANAGI, "authors"),
    "a2n": JavaBot("authors.A2N", "the authors' A2N", _IZANAGI, "authors"),
    "a3n": JavaBot(
        "authors.A3N", "the authors' A3N: closest to an enemy, N = 1", _IZANAGI, "authors"
    ),
    "naive-mcts": JavaBot("ai.mcts.naivemcts.NaiveMCTS", "NaiveMCTS"),
    "puppet": JavaBot("ai.puppet.PuppetSearchMCTS", "Puppet Search with MCTS"),
    "worker-rush": JavaBot("ai.abstraction.WorkerRush", "script"),
    "light-rush": JavaBot("ai.abstraction.LightRush", "script"),
    "heavy-rush": JavaBot("ai.abstraction.HeavyRush", "script"),
    "ranged-rush": JavaBot("ai.abstraction.RangedRush", "script"),
    "po-worker-rush": JavaBot(f"{_FOG_RUSHES}.POWorkerRush", "script that scouts under fog"),
    "po-light-rush": JavaBot(f"{_FOG_RUSHES}.POLightRush", "script that scouts under fog"),
    "random-biased": JavaBot("ai.RandomBiasedAI", "random, leaning to attacks and harvests"),
    "ahtn": JavaBot("ai.ahtn.AHTNAI", "adversarial HTN planner", adapter="ahtn", needs="data/ahtn"),
    "scv": JavaBot("ai.scv.SCV", "strategy creation via voting", needs="lib/weka.jar"),
}


def _plain(name: str) -> str:
    return re.sub("[-_]", "", name).lower()


_BY_PLAIN_NAME = {_plain(name): bot for name, bot in NAMED_BOTS.items()}


def resolve_bot(spec: str, microrts: Path | None) -> JavaBot:
    """The bot of `java:SPEC`. In a name, case and hyphens do not matter."""
    class_name, is_from_jar, jar = spec.partition("@")
    if is_from_jar:
        return _from_jar(class_name, user_path(jar))
    bot = _BY_PLAIN_NAME.get(_plain(spec))
    if bot is None:
        near = get_close_matches(spec.lower(), NAMED_BOTS, n=1)
        hint = f"did you mean java:{near[0]}?" if near else "`microrts-bot agents` lists them"
        raise InputError(f"there is no Java bot named {spec!r}; {hint}")
    if bot.needs and not (microrts and (find_installation(microrts).root / bot.needs).exists()):
        raise InputError(
            f"java:{spec} needs --microrts DIR, with a build of upstream microRTS "
            f"that has {bot.needs}"
        )
    return bot


def _from_jar(class_name: str, jar: Path) -> JavaBot:
    try:
        with zipfile.ZipFile(jar) as archive:
            members = archive.namelist()
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read the jar {jar}: {error}") from error
    classes = [
        name[: -len(".class")].replace("/", ".") for name in members if name.endswith(".class")
    ]
    if class_name not in classes:
        near = [name for name in classes if name.lower().endswith(class_name.lower())]
        hint = f"; did you mean {near[0]}?" if near else ""
        raise InputError(f"{jar} holds no class {class_name!r}{hint}")
    jar, *paths = with_libraries([jar])
    libraries = tuple(_library(path, jar.parent) for path in paths)
    return JavaBot(class_name, own_jar=jar.read_bytes(), libraries=libraries)


def _library(path: Path, base: Path) -> Library:
    hashes = file_hashes(code_files(path), base)
    return Library(path, path.read_bytes() if path.is_file() else None, tuple(hashes.items()))
