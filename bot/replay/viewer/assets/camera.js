// Which part of the board is in view, and the pointer's part in that.

const LARGEST_CELL = 110;
const DRAG_PIXELS = 4;

class Camera {
  #zoom = 1;

  /** `onPick` gets the cell that was clicked. */
  constructor(canvas, game, { onMove, onPick }) {
    Object.assign(this, { canvas, game, onMove, x: game.width / 2, y: game.height / 2 });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = ({ pointerId, movementX, movementY }) => {
      if (!canvas.hasPointerCapture(pointerId)) return;
      dragged += Math.hypot(movementX, movementY);
      this.lookAt(this.x - movementX / this.cell, this.y - movementY / this.cell);
    };
    canvas.onclick = (event) => {
      if (dragged < DRAG_PIXELS) onPick(...this.#under(event).map(Math.floor));
    };
  }

  /** The side of a cell, in CSS pixels. */
  get cell() {
    return this.#fittedCell * this.#zoom;
  }

  /** Where the board's top left corner is, in CSS pixels. */
  get origin() {
    const { canvas, cell } = this;
    return [canvas.clientWidth / 2 - this.x * cell, canvas.clientHeight / 2 - this.y * cell];
  }

  /** Centres on a point, as far as the board's edges allow. */
  lookAt(x, y) {
    const keep = (value, cells, pixels) => {
      const half = Math.min(pixels / this.cell, cells) / 2;
      return clamp(value, half, cells - half);
    };
    this.x = keep(x, this.game.width, this.canvas.clientWidth);
    this.y = keep(y, this.game.height, this.canvas.clientHeight);
    this.onMove();
  }

  /** Moves no further than it takes to have a cell in the middle half of the view. */
  keepInView({ x, y }) {
    const near = (centre, wanted, pixels) => clamp(centre, wanted - pixels / this.cell / 4, wanted + pixels / this.cell / 4);
    this.lookAt(near(this.x, x + 0.5, this.canvas.clientWidth), near(this.y, y + 0.5, this.canvas.clientHeight));
  }

  /** Zooms, with the point (x, y) staying where it is on the screen. */
  zoomBy(factor, x = this.x, y = this.y) {
    const before = this.#zoom;
    this.#zoom = clamp(before * factor, 1, Math.max(LARGEST_CELL / this.#fittedCell, 1));
    this.canvas.classList.toggle("zoomed", this.#zoom > 1);
    const shrink = before / this.#zoom;
    this.lookAt(x + (this.x - x) * shrink, y + (this.y - y) * shrink);
  }

  get #fittedCell() {
    const { canvas, game } = this;
    return Math.max(Math.min(canvas.clientWidth / game.width, canvas.clientHeight / game.height), 0.1);
  }

  #under({ offsetX, offsetY }) {
    const [left, top] = this.origin;
    return [(offsetX - left) / this.cell, (offsetY - top) / this.cell];
  }

  #wheel(event) {
    // Where the page itself scrolls, the wheel is left to it unless Ctrl is held.
    if (!event.ctrlKey && document.documentElement.scrollHeight > innerHeight) return;
    event.preventDefault();
    this.zoomBy(Math.exp(-clamp(event.deltaY, -100, 100) / 400), ...this.#under(event));
  }
}
