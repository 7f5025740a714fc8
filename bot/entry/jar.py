"""Building the jar: the Java classes in `templates`, under the entry's name, and its agent."""

import re
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.entry.distribution import Files, files_under, zipped
from bot.java.entries import PROGRAM_VARIABLE
from bot.java.installation import Installation
from bot.java.launcher import javac
from engine.errors import InputError

PAGE = "README.md"
LISTENING = "listening"
"""With the port after it, the line by which the process tells the jar that it is ready."""

_PACKAGE = "microrts_bot"
_BOT_TEMPLATE = "Bot.java"
_JAR_MANIFEST = {"META-INF/MANIFEST.MF": b"Manifest-Version: 1.0\r\n\r\n"}

_templates = Environment(
    loader=PackageLoader("bot.entry"),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class EntryNames:
    """All follows from one name, so that entries with different names can meet in one JVM."""

    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Z][A-Za-z0-9_]{0,63}", self.name):
            raise InputError(
                f"--name {self.name!r} cannot name a Java class: give a capital letter, then up "
                "to 63 letters, digits or underscores"
            )

    @property
    def jar(self) -> str:
        return f"{self.name}.jar"

    @property
    def bot_class(self) -> str:
        return f"{_PACKAGE}.{self.name}"

    def render(self, template: str, **values: Any) -> str:
        return _templates.get_template(template).render(
            name=self.name,
            jar=self.jar,
            bot_class=self.bot_class,
            package=_PACKAGE,
            support=f"{_PACKAGE}.{self.name.lower()}_support",
            property=f"{self.name}.program",
            variable=PROGRAM_VARIABLE,
            listening=LISTENING,
            page=PAGE,
            **values,
        )


def compile_classes(names: EntryNames, installation: Installation) -> dict[str, bytes]:
    with TemporaryDirectory() as scratch:
        sources, classes = [], Path(scratch, "classes")
        for template in _templates.list_templates(["java"]):
            is_bot = template == _BOT_TEMPLATE
            source = Path(scratch, f"bot/{names.name}.java" if is_bot else template)
            source.parent.mkdir(exist_ok=True)
            source.write_text(names.render(template))
            sources.append(source)
        javac(sources, installation.class_path, classes)
        return files_under(classes, classes)


def write_jar(path: Path, classes: Files, packed: Files) -> None:
    path.write_bytes(zipped({**_JAR_MANIFEST, **classes, **packed}))
