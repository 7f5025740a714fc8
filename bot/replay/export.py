"""A replay as a trace, a state or an animated GIF, as the suffix of the output chooses."""

from math import ceil
from pathlib import Path

from PIL import Image, ImageDraw

from bot.files import whole_file
from bot.replay import style
from bot.replay.model import Replay
from engine.errors import InputError
from engine.orders import Action
from engine.state import NEUTRAL, State, Unit
from protocol.codec import CODECS
from protocol.tracefile import write_trace

_FORMATS = ".zip (a microRTS trace), .json or .xml (the state at --frame), or .gif"
SIDE_PIXELS = 512
CAPTION_PIXELS = 22
MAX_PICTURES = 400
PICTURE_MS = 60
LAST_PICTURE_MS = 2000
_TEXT_COLOUR = "#e6edf3"
_SMALL_CELL = 10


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
        if frame is not None:
            draft.write_bytes(CODECS[kind].encode_state(replay.state_at(frame)) + b"\n")
        elif kind == "zip":
            from bot.replay.traces import trace_of  # It loads the compiled rules.

            write_trace(draft, trace_of(replay))
        else:
            write_gif(replay, draft, every)


def write_gif(replay: Replay, path: Path, every: int | None = None) -> None:
    """One picture for each `every`-th frame; by default, and at most, `MAX_PICTURES` in all."""
    every = max(every or 5, ceil((replay.last_frame - replay.start.time) / MAX_PICTURES))
    cell = _cell_pixels(replay.start)
    ground = _ground(replay.start, cell)
    first, *rest = pictures = [_picture(state, ground, cell) for state in replay.states(every)]
    durations = [PICTURE_MS] * (len(pictures) - 1) + [LAST_PICTURE_MS]
    first.save(path, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _ground(state: State, cell: int) -> Image.Image:
    size = state.width * cell, state.height * cell + CAPTION_PIXELS
    image = Image.new("P", size, style.FLOOR_COLOUR)
    pen = ImageDraw.Draw(image)
    grid = style.GRID_COLOUR if cell >= _SMALL_CELL else None
    for y in range(state.height):
        for x in range(state.width):
            fill = style.WALL_COLOUR if state.is_wall(x, y) else style.FLOOR_COLOUR
            pen.rectangle((x * cell, y * cell, (x + 1) * cell, (y + 1) * cell), fill, grid)
    return image


def picture(state: State) -> Image.Image:
    cell = _cell_pixels(state)
    return _picture(state, _ground(state, cell), cell)


def _cell_pixels(state: State) -> int:
    return max(SIDE_PIXELS // max(state.width, state.height), 3)


def _picture(state: State, ground: Image.Image, cell: int) -> Image.Image:
    image = ground.copy()
    pen = ImageDraw.Draw(image)
    for order, _ in state.underway:
        unit = state.by_id[order.unit_id]
        target = order.target(unit.x, unit.y)
        if target and 0 <= target[0] < state.width and 0 <= target[1] < state.height:
            is_attack = order.action == Action.ATTACK
            colour = _TEXT_COLOUR if is_attack else style.PLAYER_COLOURS[unit.player]
            ends = [((x + 0.5) * cell, (y + 0.5) * cell) for x, y in ((unit.x, unit.y), target)]
            pen.line(ends, colour, max(cell // 16, 1))
    for unit in state.units:
        _draw_unit(pen, state, unit, cell)
    caption = f"frame {state.time}    stocks {state.stocks[0]} : {state.stocks[1]}"
    pen.text((6, state.height * cell + 6), caption, _TEXT_COLOUR)
    return image


def _draw_unit(pen: ImageDraw.ImageDraw, state: State, unit: Unit, cell: int) -> None:
    kind = state.table[unit.type]
    unit_style = style.style_of(kind)
    owner = None if unit.player == NEUTRAL else style.PLAYER_COLOURS[unit.player]
    x, y = (unit.x + 0.5) * cell, (unit.y + 0.5) * cell
    if cell < _SMALL_CELL:
        half = cell / 2
        pen.rectangle((x - half, y - half, x + half - 1, y + half - 1), owner or unit_style.colour)
        return
    half = unit_style.size * cell / 2
    draw = pen.ellipse if unit_style.is_round else pen.rectangle
    draw((x - half, y - half, x + half, y + half), unit_style.colour, owner, max(cell // 14, 2))
    if number := state.stocks[unit.player] if owner and kind.is_stockpile else unit.resources:
        pen.text((x, y), str(number), style.FLOOR_COLOUR, anchor="mm", font_size=cell * 0.4)
    if owner and 0 < unit.hp < kind.hp:
        top = unit.y * cell
        bar = x - half, top, x - half + 2 * half * unit.hp / kind.hp, top + cell / 12
        pen.rectangle(bar, style.HEALTH_COLOUR)
