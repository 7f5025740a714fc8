"""Opens our replays and microRTS's traces alike."""

from collections.abc import Iterable
from pathlib import Path

from bot.replay.decoding import read_recording
from bot.replay.format import SUFFIX
from bot.replay.model import Replay
from engine.errors import InputError

_GZIP = b"\x1f\x8b"
_TRACE_SUFFIXES = (".zip", ".xml")


def open_replay(path: Path | str) -> Replay:
    path = Path(path)
    if not is_trace(path):
        return read_recording(path)
    # Only traces need the compiled rules, which are slow to import.
    from bot.replay.traces import replay_of
    from protocol.tracefile import read_trace

    return replay_of(read_trace(path), path)


def is_trace(path: Path) -> bool:
    """Whether the file is microRTS's rather than ours. Ours may have any name."""
    try:
        with path.open("rb") as file:
            opening = file.read(len(_GZIP))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if opening == _GZIP:
        return False
    if opening == b"PK" or path.suffix.lower() in _TRACE_SUFFIXES:
        return True
    raise InputError(
        f"{path} is " + ("neither a replay nor a microRTS trace" if opening else "empty")
    )


def find_replays(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the replays and trace zips at any depth in the folders named."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.is_dir():
            found.append(path)
            continue
        # Hidden files are left out: macOS puts a "._" twin beside each file that it copies.
        visible = path.rglob("[!.]*")
        inside = [each for each in visible if each.suffix.lower() in (SUFFIX, ".zip")]
        if not inside:
            raise InputError(f"the folder {path} has no {SUFFIX} or .zip file")
        found += sorted(inside)
    return list(dict.fromkeys(found))
