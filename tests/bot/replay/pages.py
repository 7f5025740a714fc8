"""Ways to work a replay's page, and to read its board."""

from PIL import ImageColor
from playwright.sync_api import expect

from bot.replay import style

COLOURS_OF_CELLS = """([width, height]) => {
  const canvas = document.getElementById("board");
  const cell = Math.min(canvas.width / width, canvas.height / height);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return Array.from({ length: width * height }, (_, i) => {
    // Off the centre, which numbers and the lines of orders cover.
    const x = Math.round(canvas.width / 2 + (i % width + 0.59 - width / 2) * cell);
    const y = Math.round(canvas.height / 2 + (Math.floor(i / width) + 0.69 - height / 2) * cell);
    return [...data.subarray(4 * (x + y * canvas.width)).subarray(0, 3)];
  });
}"""


def scrub(page, frame):
    page.locator("#scrubber").fill(str(frame))
    expect(page.locator("#frame")).to_have_text(str(frame))


def drawn_units(page, state):
    """The type that the board's pixels show in each cell that has one."""
    names = {
        ImageColor.getrgb(style.style_of(kind).colour): kind.name for kind in state.table.types
    }
    colours = page.evaluate(COLOURS_OF_CELLS, [state.width, state.height])
    cells = {divmod(i, state.width)[::-1]: tuple(colour) for i, colour in enumerate(colours)}
    return {cell: names[colour] for cell, colour in cells.items() if colour in names}


def shows_type(page, kind):
    """Whether any pixel of the board has the colour of a type."""
    has_colour = """(canvas, colour) => {
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((_, i) => i % 4 === 0 && colour.every((part, j) => data[i + j] === part));
    }"""
    colour = ImageColor.getrgb(style.style_of(kind).colour)
    return page.locator("#board").evaluate(has_colour, colour)


def click_cell(page, state, x, y):
    box = page.locator("#board").bounding_box()
    cell = min(box["width"] / state.width, box["height"] / state.height)
    across = box["width"] / 2 + (x + 0.5 - state.width / 2) * cell
    down = box["height"] / 2 + (y + 0.5 - state.height / 2) * cell
    page.mouse.click(box["x"] + across, box["y"] + down)


def board_pixels(page):
    """Once all that is due has been drawn."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return page.locator("#board").evaluate("canvas => canvas.toDataURL()")
