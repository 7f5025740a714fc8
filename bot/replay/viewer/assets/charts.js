// Both players' figures over the whole game, under a cursor that can be dragged.

const AXIS_TEXT = "#939eab";
const PLOT_MARGIN = 2;

function makeCharts(game, seek) {
  const sampled = (name) =>
    game.players.map(({ samples }, player) =>
      // Figures of only the enemies in sight would pass for the enemy's whole strength.
      game.isEnemy(player) ? [] : samples.time.map((time, i) => ({ time, value: samples[name][i] })),
    );
  const decided = (name) =>
    game.players.map(({ decisions }) => {
      const points = decisions.map((each) => ({ time: each.time, value: each[name] }));
      return points.some(({ value }) => value) ? points.filter(({ value }) => value !== null) : [];
    });
  const budget = Math.max(...game.players.map((player) => player.budget ?? 0));
  const kinds = [
    { title: "Resources gathered", lines: sampled("income") },
    { title: "Army cost", lines: sampled("army") },
    { title: "All material", lines: sampled("material") },
    { title: "Own value", lines: decided("value"), format: signed, isSigned: true },
    { title: "Ms per decision", lines: decided("ms"), format: (ms) => ms.toFixed(1), isDotted: true, budget },
  ];
  byId("charts").replaceChildren();
  return kinds.filter(({ lines }) => lines.some((line) => line.length)).map((kind) => new Chart(game, kind, seek));
}

class Chart {
  constructor(game, kind, seek) {
    Object.assign(this, { game, format: Math.round, budget: 0 }, kind);
    const largest = this.lines.flat().reduce((most, { value }) => Math.max(most, Math.abs(value)), 0);
    this.high = Math.ceil(Math.max(largest, this.budget, 1));
    this.low = this.isSigned ? -this.high : 0;
    this.canvas = element("canvas");
    this.cursor = element("div", "cursor");
    this.readouts = [0, 1].map((player) => element("output", ownerClass(player)));
    const turns = game.marks.filter(({ kind }) => kind === "behind").map(({ start }) => {
      const line = element("div", "cursor behind");
      line.style.left = percent(game.share(start));
      return line;
    });
    const plot = element("div", "plot", this.canvas, ...turns, this.cursor);
    plot.onpointerdown = plot.onpointermove = (event) => {
      if (event.type === "pointerdown") plot.setPointerCapture(event.pointerId);
      if (!plot.hasPointerCapture(event.pointerId)) return;
      const { left, width } = plot.getBoundingClientRect();
      seek(game.first + ((event.clientX - left) / width) * (game.last - game.first));
    };
    const caption = element("figcaption", "", element("h2", "", this.title), ...this.readouts);
    byId("charts").append(element("figure", "", caption, plot));
    new ResizeObserver(() => this.#draw()).observe(plot);
  }

  show(time) {
    this.cursor.style.left = percent(this.game.share(time));
    this.lines.forEach((line, player) => {
      const point = latest(line, time);
      this.readouts[player].textContent = point ? this.format(point.value) : "–";
    });
  }

  #x(time) {
    return this.game.share(time) * this.width;
  }

  #y(value) {
    const height = this.height - 2 * PLOT_MARGIN;
    return PLOT_MARGIN + (height * (this.high - value)) / (this.high - this.low);
  }

  #draw() {
    const pen = freshContext(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    Object.assign(this, { width, height });
    pen.fillStyle = this.game.colours.grid;
    for (const value of [0, this.high, this.low, this.budget]) pen.fillRect(0, Math.round(this.#y(value)), width, 1);
    this.lines.forEach((line, player) => {
      const colour = this.game.colours.players[player];
      if (this.isDotted) this.#dots(pen, line, colour);
      else if (line.length) this.#steps(pen, this.#thinned(line), colour);
    });
    Object.assign(pen, { fillStyle: AXIS_TEXT, strokeStyle: this.game.colours.floor, lineWidth: 3 });
    pen.font = "10px system-ui, sans-serif";
    const labels = this.isSigned ? [["+1 won", this.#y(1) + 11], ["−1 lost", this.#y(-1) - 3]] : [[this.high, 14]];
    for (const [text, y] of labels) {
      pen.strokeText(text, 3, y);
      pen.fillText(text, 3, y);
    }
  }

  /** Only the extremes and the last point of each column of pixels: a long path is slow to fill. */
  #thinned(line) {
    const columns = Map.groupBy(line, ({ time }) => Math.floor(this.#x(time)));
    return [...columns.values()].flatMap((points) => {
      const byValue = points.toSorted((one, other) => one.value - other.value);
      return points.filter((point) => [byValue[0], byValue.at(-1), points.at(-1)].includes(point));
    });
  }

  #dots(pen, line, colour) {
    pen.fillStyle = `${colour}b0`;
    for (const { time, value } of line) pen.fillRect(this.#x(time) - 0.75, this.#y(value) - 0.75, 1.5, 1.5);
  }

  #steps(pen, line, colour) {
    pen.beginPath();
    line.forEach(({ time, value }, i) => {
      pen.lineTo(this.#x(time), this.#y(value));
      pen.lineTo(this.#x(line[i + 1]?.time ?? this.game.last), this.#y(value));
    });
    Object.assign(pen, { strokeStyle: colour, fillStyle: `${colour}1c`, lineWidth: 1.4, lineJoin: "round" });
    pen.stroke();
    pen.lineTo(this.#x(this.game.last), this.#y(0));
    pen.lineTo(this.#x(line[0].time), this.#y(0));
    pen.fill();
  }
}
