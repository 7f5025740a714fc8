// Draws the board. One unit of length is one cell.

const INK = "#0d1117";
const HIGHLIGHT = "#ffffff";
const PREVIEW = "#f2b63c";
const FOG = [4, 6, 9, 130];
const SIGHT = [190, 210, 235, 22];
const ARROWHEAD = new Path2D("M-.16-.13 0 0-.16.13");
const CROSS = new Path2D("M-.14-.14.14.14M-.14.14.14-.14");
const DETAIL_FROM = 11;
const NUMBERS_FROM = 17;
const OUTLINE_ALONE_FROM = 32;

class Board {
  constructor(canvas, game, camera) {
    Object.assign(this, { canvas, game, camera, colours: game.colours });
    this.walls = new Path2D();
    for (let y = 0; y < game.height; y++) {
      const row = game.terrain.slice(y * game.width, (y + 1) * game.width);
      for (const run of row.matchAll(/1+/g)) this.walls.rect(run.index, y, run[0].length, 1);
    }
    this.fogLayer = new OffscreenCanvas(game.width, game.height);
  }

  draw({ time, units, seen, selected, unrestricted, expected, preview }) {
    const pen = (this.pen = freshContext(this.canvas));
    const cell = (this.cell = this.camera.cell);
    pen.translate(...this.camera.origin);
    pen.scale(cell, cell);
    pen.beginPath();
    pen.rect(0, 0, this.game.width, this.game.height);
    pen.clip();
    pen.lineCap = pen.lineJoin = "round";
    this.#ground();
    if (seen) this.#fog(seen);
    this.#stroke(this.colours.grid, 2 / cell); // The path is still the board's edge.
    if (cell < DETAIL_FROM) this.#fights(time);
    const acting = units.filter(({ order }) => order && order.action !== Action.WAIT);
    if (cell >= DETAIL_FROM) for (const unit of acting) this.#errand(unit, unit.order);
    for (const unit of units) this.#unit(unit, time);
    for (const unit of acting) if (unit.order.action === Action.ATTACK) this.#attack(unit, unit.order);
    for (const unit of units) if (cell >= DETAIL_FROM && unrestricted.has(unit.place)) this.#corners(unit, PREVIEW);
    for (const step of expected) this.#expected(step);
    if (cell >= OUTLINE_ALONE_FROM) this.#countdowns(expected, time);
    if (selected) this.#selection(selected);
    for (const { unit, order } of preview) this.#preview(unit, order);
  }

  #ground() {
    const { pen, game, cell, colours } = this;
    pen.fillStyle = colours.floor;
    pen.fillRect(0, 0, game.width, game.height);
    pen.fillStyle = colours.wall;
    pen.fill(this.walls);
    const step = cell < DETAIL_FROM ? 8 : 1;
    pen.fillStyle = colours.grid;
    for (let x = step; x < game.width; x += step) pen.fillRect(x - 0.5 / cell, 0, 1 / cell, game.height);
    for (let y = step; y < game.height; y += step) pen.fillRect(0, y - 0.5 / cell, game.width, 1 / cell);
  }

  #fog(seen) {
    const image = new ImageData(this.game.width, this.game.height);
    seen.forEach((isSeen, cell) => image.data.set(isSeen ? SIGHT : FOG, 4 * cell));
    this.fogLayer.getContext("2d").putImageData(image, 0, 0);
    this.pen.imageSmoothingEnabled = false;
    this.pen.drawImage(this.fogLayer, 0, 0);
  }

  /** From afar, hits are too small to see, so a glow shows where the fighting is. */
  #fights(time) {
    this.pen.fillStyle = `${PREVIEW}26`;
    for (const { start, end, x, y } of this.game.marksKnownAt(time)) {
      if (x === undefined || time < start - 10 || time > end + 10) continue;
      this.#shape(true, x + 0.5, y + 0.5, 12);
      this.pen.fill();
    }
  }

  /** A move, harvest, return or production: a line that fills as the order goes on. */
  #errand(unit, order) {
    if (order.action === Action.ATTACK) return;
    const isCarrying = order.action === Action.HARVEST || order.action === Action.RETURN;
    const colour = isCarrying ? this.colours.health : this.colours.players[unit.player];
    this.#line(unit, order, 1, `${colour}55`, 0.08);
    this.#line(unit, order, 0.3 + 0.7 * order.progress, colour, 0.08);
    if (order.action !== Action.PRODUCE) return;
    const { pen } = this;
    const [x, y] = [order.x + 0.5, order.y + 0.5];
    this.#shape(true, x, y, 0.66);
    pen.fillStyle = this.colours.floor;
    pen.fill();
    this.#stroke(`${colour}44`, 0.07);
    pen.beginPath();
    pen.arc(x, y, 0.33, -Math.PI / 2, (order.progress * 2 - 0.5) * Math.PI);
    this.#stroke(colour, 0.07);
    this.#shape(order.product.is_round, x, y, 0.3);
    pen.fillStyle = `${order.product.colour}aa`;
    pen.fill();
  }

  #attack(unit, order) {
    const colour = this.colours.players[unit.player];
    this.#line(unit, order, 1, colour, Math.max(0.06, 1 / this.cell));
    const along = (from, to) => from + 0.5 + (to - from) * (0.25 + 0.75 * order.progress);
    this.#shape(true, along(unit.x, order.x), along(unit.y, order.y), 0.2);
    this.pen.fillStyle = HIGHLIGHT;
    this.pen.fill();
    this.#stroke(colour, 0.04);
  }

  #unit(unit, time) {
    const { pen, cell } = this;
    const { type } = unit;
    const [x, y] = [unit.x + 0.5, unit.y + 0.5];
    const owner = this.colours.players[unit.player];
    if (cell < DETAIL_FROM) {
      this.#shape(type.is_round, x, y, type.is_round ? 1.05 : 1);
      pen.fillStyle = (type.is_round && owner) || type.colour;
      pen.fill();
      if (owner && !type.is_round) this.#stroke(owner, 0.35);
      return;
    }
    if (owner && cell < OUTLINE_ALONE_FROM) {
      pen.fillStyle = `${owner}44`;
      pen.fillRect(unit.x, unit.y, 1, 1);
    }
    const edge = Math.max(0.085, 2.2 / cell);
    this.#shape(type.is_round, x, y, type.size - (type.is_round ? 0 : edge));
    pen.fillStyle = type.colour;
    pen.fill();
    if (owner) this.#stroke(owner, edge);
    const number = owner && type.is_stockpile ? this.game.sampleAt(unit.player, "stock", time) : unit.load || null;
    if (number !== null && cell >= NUMBERS_FROM) this.#label(String(number), x, y, type.is_round ? 0.32 : 0.4);
    if (owner && unit.hp < type.hp) this.#health(unit);
  }

  #health({ x, y, hp, type }) {
    const { pen } = this;
    const height = Math.max(0.09, 2 / this.cell);
    pen.fillStyle = INK;
    pen.fillRect(x + 0.07, y, 0.86, height + 0.06);
    pen.fillStyle = "#7a2432";
    pen.fillRect(x + 0.1, y + 0.03, 0.8, height);
    pen.fillStyle = this.colours.health;
    pen.fillRect(x + 0.1, y + 0.03, (0.8 * Math.max(hp, 0)) / type.hp, height);
  }

  #selection(unit) {
    this.#corners(unit, HIGHLIGHT);
    if (!unit.type.can_attack || unit.type.attack_range < 2) return;
    this.#shape(true, unit.x + 0.5, unit.y + 0.5, 2 * unit.type.attack_range);
    this.#stroke(`${HIGHLIGHT}55`, 1 / this.cell);
  }

  #preview(unit, order) {
    this.pen.setLineDash([0.1, 0.14]);
    this.#line(unit, order, 1, PREVIEW, 0.07);
    this.pen.setLineDash([]);
    this.#shape(false, order.x + 0.5, order.y + 0.5, 0.94);
    this.#stroke(PREVIEW, 2 / this.cell);
  }

  /** One order of an expected line: a dotted arrow, a cross on what is attacked, or a ring to wait. */
  #expected({ unit, order }) {
    const { pen, cell } = this;
    const colour = this.colours.players[unit.player];
    const width = Math.max(0.045, 1.5 / cell);
    pen.save();
    pen.setLineDash([0.01, 0.12]);
    if (order.action === Action.WAIT) {
      this.#shape(true, unit.x + 0.5, unit.y + 0.5, 0.96);
      this.#stroke(colour, width);
    } else {
      // What a unit works on keeps its number clear.
      const share = order.action === Action.MOVE || order.action === Action.ATTACK ? 1 : 0.65;
      this.#line(unit, order, share, colour, width);
      pen.setLineDash([]);
      pen.translate(unit.x + 0.5 + (order.x - unit.x) * share, unit.y + 0.5 + (order.y - unit.y) * share);
      pen.rotate(Math.atan2(order.y - unit.y, order.x - unit.x));
      const head = order.action === Action.ATTACK ? CROSS : ARROWHEAD;
      for (const [strokeStyle, lineWidth] of [[INK, 2.2 * width], [colour, width]]) {
        Object.assign(pen, { strokeStyle, lineWidth });
        pen.stroke(head);
      }
    }
    pen.restore();
  }

  /** In a corner of each cell, for each player: the frames until the first order aimed at it. */
  #countdowns(expected, now) {
    const aimed = expected.filter(({ order }) => order.action !== Action.WAIT);
    for (const [{ time, unit, order }] of Map.groupBy(aimed, ({ unit, order }) => `${unit.player} ${order.x} ${order.y}`).values()) {
      this.#label(`+${time - now}`, order.x + 0.24, order.y + (unit.player ? 0.86 : 0.14), 0.2, this.colours.players[unit.player]);
    }
  }

  #corners({ x, y }, colour) {
    const { pen } = this;
    pen.beginPath();
    for (const [right, down] of [[0, 0], [1, 0], [0, 1], [1, 1]]) {
      pen.moveTo(x + right, y + 0.22 + down * 0.56);
      pen.lineTo(x + right, y + down);
      pen.lineTo(x + 0.22 + right * 0.56, y + down);
    }
    this.#stroke(colour, Math.max(0.035, 1.5 / this.cell));
  }

  /** Text is set in pixels, because browsers do not shape fonts smaller than one. */
  #label(text, x, y, size, colour = INK) {
    const { pen, cell } = this;
    pen.save();
    pen.scale(1 / cell, 1 / cell);
    Object.assign(pen, { fillStyle: colour, textAlign: "center", font: `700 ${size * cell}px system-ui, sans-serif` });
    const layout = [text, x * cell, (y + 0.36 * size) * cell, 0.7 * cell];
    Object.assign(pen, { strokeStyle: INK, lineWidth: 3 });
    if (colour !== INK) pen.strokeText(...layout);
    pen.fillText(...layout);
    pen.restore();
  }

  #shape(isRound, x, y, size) {
    this.pen.beginPath();
    if (isRound) this.pen.arc(x, y, size / 2, 0, 2 * Math.PI);
    else this.pen.roundRect(x - size / 2, y - size / 2, size, size, size / 10);
  }

  #line(from, to, share, colour, width) {
    this.pen.beginPath();
    this.pen.moveTo(from.x + 0.5, from.y + 0.5);
    this.pen.lineTo(from.x + 0.5 + (to.x - from.x) * share, from.y + 0.5 + (to.y - from.y) * share);
    this.#stroke(colour, width);
  }

  #stroke(colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.stroke();
  }
}
