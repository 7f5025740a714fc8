"""The running program as a wheel.

It is packed from the imported packages and the installed metadata. So a checkout, with its edits,
and a plain installation are treated alike, and neither needs a build tool or the network.
"""

import base64
import csv
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from engine.errors import UserError

PROJECT = "microrts-bot"
PACKAGES = ("engine", "protocol", "bot")

_ROOT = Path(__file__).resolve().parents[2]
_WHEEL = f"Wheel-Version: 1.0\nGenerator: {PROJECT}\nRoot-Is-Purelib: true\nTag: py3-none-any\n"

Files = Mapping[str, bytes]
"""Contents by their path in an archive."""


def files_under(path: Path, root: Path) -> dict[str, bytes]:
    """A file, or a folder's files without hidden ones and bytecode, by their path from `root`."""
    return {
        file.relative_to(root).as_posix(): file.read_bytes()
        for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
    }


def zipped(files: Files) -> bytes:
    """Without dates, so that the same files give the same archive."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def fingerprint() -> str:
    """Tells apart builds that have the same version number."""
    return _digest(b"".join(content for _, content in sorted(_own_files().items())))


def installed() -> metadata.Distribution:
    try:
        return metadata.distribution(PROJECT)
    except metadata.PackageNotFoundError:
        raise UserError(f"{PROJECT} is not installed; run `pip install -e .` first") from None


def write_wheel(folder: Path) -> Path:
    distribution = installed()
    stem = f"{PROJECT.replace('-', '_')}-{distribution.version}"
    files = _own_files() | {f"{stem}.dist-info/WHEEL": _WHEEL.encode()}
    for name in ("METADATA", "entry_points.txt"):
        files[f"{stem}.dist-info/{name}"] = (distribution.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    files[record] = _record(files, record)
    wheel = folder / f"{stem}-py3-none-any.whl"
    wheel.write_bytes(zipped(files))
    return wheel


def _own_files() -> dict[str, bytes]:
    folders = (files_under(_ROOT / package, _ROOT) for package in PACKAGES)
    return {name: content for files in folders for name, content in files.items()}


def _record(files: Files, own_name: str) -> bytes:
    text = io.StringIO()
    rows = [(name, f"sha256={_digest(content)}", len(content)) for name, content in files.items()]
    csv.writer(text).writerows([*rows, (own_name, "", "")])
    return text.getvalue().encode()


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
