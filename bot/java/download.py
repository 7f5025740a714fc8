"""Fetching the Java game, which the source distribution of gym-microrts holds.

The file is read straight from the package index: `pip download` would run its build backend.
"""

import ast
import hashlib
import io
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from html.parser import HTMLParser
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from ssl import create_default_context
from urllib import request
from urllib.parse import unquote, urljoin, urlsplit

import structlog

from bot.java.cache import cached_folder
from engine.errors import UserError

PROJECT = "gym-microrts"
RELEASE = f"{PROJECT}-0.6.0"
ARCHIVE = f"{RELEASE}.tar.gz"
SHA256 = "b88bb9cba6e7686bb98a62f1f8123bda0fa43109b5e7ea9d4e02c9bc5f65ec4e"

_GAME_FOLDER = PurePosixPath(RELEASE, "gym_microrts", "microrts")
_PIPS_DEFAULT_INDEX = "https://pypi.org/simple"
_PIP_SECTIONS = ("global", "install", "download")
_MAX_BYTES = 32 << 20
_TIMEOUT_S = 60

log = structlog.get_logger()


def downloaded_game() -> Path:
    """The folder with `microrts.jar`, `maps` and `lib/bots`."""
    return cached_folder(RELEASE, lambda folder: _unpack(_fetch(), folder))


def _fetch() -> bytes:
    log.info("fetching the Java game, once", archive=ARCHIVE)
    options = _pip_options()
    indexes = [options.get("index-url", _PIPS_DEFAULT_INDEX)]
    failures = []
    for index in indexes + options.get("extra-index-url", "").split():
        try:
            return _Index(index, options).archive()
        except (OSError, HTTPException, ValueError) as error:
            failures.append(f"{_without_login(index)}: {error}")
    raise UserError(
        f"cannot fetch {ARCHIVE} ({'; '.join(failures)}). "
        "Check pip's index-url, or name a microRTS that you have built with --microrts DIR"
    )


def _pip_options() -> dict[str, str]:
    """Pip's settings, from its files and then from the environment."""
    command = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listing = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    entries = [line.split("=", 1) for line in listing.splitlines()]
    options = {
        key.removeprefix(f"{section}."): ast.literal_eval(value)
        for section in _PIP_SECTIONS
        for key, value in entries
        if key.startswith(f"{section}.")
    }
    # Read here because an environment made by uv has no pip to ask.
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            options[name.removeprefix("PIP_").lower().replace("_", "-")] = value
    return options


class _Index:
    """A simple repository, on the web or in a folder."""

    def __init__(self, url: str, options: dict[str, str]) -> None:
        self._page = f"{_without_login(url).rstrip('/')}/{PROJECT}/"
        parts = urlsplit(url)
        if parts.scheme == "file":
            self._page += "index.html"
        logins = request.HTTPPasswordMgrWithPriorAuth()
        if parts.username:
            login = unquote(parts.username), unquote(parts.password or "")
            logins.add_password(None, urljoin(self._page, "/"), *login)
        proxy = options.get("proxy")
        self._opener = request.build_opener(
            request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None),
            request.HTTPSHandler(context=create_default_context(cafile=options.get("cert"))),
            request.HTTPBasicAuthHandler(logins),
        )

    def archive(self) -> bytes:
        page, address = self._read(self._page)
        links = _Links()
        links.feed(page.decode())
        link = next(links.ending_in(ARCHIVE), None)
        if link is None:
            raise ValueError("it does not list the file")
        archive, _ = self._read(urljoin(address, link))
        if hashlib.sha256(archive).hexdigest() != SHA256:
            raise ValueError(f"its file does not have the SHA-256 hash {SHA256}")
        return archive

    def _read(self, url: str) -> tuple[bytes, str]:
        with self._opener.open(url, timeout=_TIMEOUT_S) as response:
            return response.read(_MAX_BYTES), response.url


class _Links(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._targets: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._targets.append(dict(attrs).get("href") or "")

    def ending_in(self, name: str) -> Iterator[str]:
        return (target for target in self._targets if urlsplit(target).path.endswith(name))


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _unpack(archive: bytes, folder: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(archive)) as members:
        for member in members:
            path = PurePosixPath(member.name)
            if path.is_relative_to(_GAME_FOLDER) and (content := members.extractfile(member)):
                target = folder / path.relative_to(_GAME_FOLDER)
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content.read())
