"""A replay in another format, which the suffix of the output chooses."""

from pathlib import Path

from bot.files import whole_file
from bot.replay.model import Replay
from engine.errors import InputError
from protocol.codec import CODECS
from protocol.tracefile import write_trace

_FORMATS = ".zip (a microRTS trace), .json or .xml (the state at --frame), or .gif"


def export(
    replay: Replay, out: Path, *, frame: int | None = None, every: int | None = None
) -> None:
    kind = out.suffix.lower().removeprefix(".")
    if kind not in (*CODECS, "zip", "gif"):
        raise InputError(f"the name of the output must end in {_FORMATS}")
    if (frame is None) == (kind in CODECS):
        raise InputError("a state (.json or .xml) needs --frame, and no other format takes it")
    if every is not None and kind != "gif":
        raise InputError("--every applies to .gif only")
    with whole_file(out) as draft:
        # Imported late, as each is slow to load and serves one format.
        if frame is not None:
            draft.write_bytes(CODECS[kind].encode_state(replay.state_at(frame)) + b"\n")
        elif kind == "zip":
            from bot.replay.traces import trace_of

            write_trace(draft, trace_of(replay))
        else:
            from bot.replay.animation import write_gif

            write_gif(replay, draft, every)
