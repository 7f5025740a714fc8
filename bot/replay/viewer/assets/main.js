// Ties the parts together: every change leads to one scene, which each part shows.

const ZOOM_STEP = 1.5;
const LONG_STEP = 50;

class Viewer {
  #selected = null;
  #preview = [];
  #isStale = false;

  constructor(game) {
    const refresh = () => this.#refresh();
    const canvas = byId("board");
    this.game = game;
    this.transport = new Transport(game, () => this.#showPreview([]));
    this.camera = new Camera(canvas, game, { onMove: refresh, onPick: (x, y) => this.#pick(x, y) });
    this.board = new Board(canvas, game, this.camera);
    this.charts = makeCharts(game, (time) => this.transport.seek(time));
    this.panels = [
      new Forces(game),
      new Decisions(game, (orders) => this.#showPreview(orders)),
      new Moments(game, (mark) => this.#visit(mark)),
    ];
    Object.assign(byId("fog"), { value: game.viewpoint ?? "", onchange: refresh });
    byId("zoom-in").onclick = () => this.camera.zoomBy(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.camera.zoomBy(1 / ZOOM_STEP);
    new ResizeObserver(() => this.camera.zoomBy(1)).observe(canvas);
    addEventListener("keydown", (event) => this.#key(event));
    addEventListener("hashchange", () => this.#followAddress());
    this.#followAddress();
  }

  #followAddress() {
    this.transport.seek(Number(new URLSearchParams(location.hash.slice(1)).get("frame")) || 0);
  }

  #scene() {
    const { game } = this;
    const { time } = this.transport;
    const all = game.unitsAt(time);
    const seen = byId("fog").value ? game.sightOf(Number(byId("fog").value), all) : null;
    const units = seen ? all.filter(({ x, y }) => seen[x + y * game.width]) : all;
    const unrestricted = new Set([0, 1].flatMap((player) => game.singledOut(player, time)));
    const selected = units.find(({ place }) => place === this.#selected);
    return { time, units, seen, selected, unrestricted, preview: this.#preview };
  }

  #refresh() {
    if (this.#isStale) return;
    this.#isStale = true;
    requestAnimationFrame(() => {
      this.#isStale = false;
      const scene = this.#scene();
      this.board.draw(scene);
      for (const chart of this.charts) chart.show(scene.time);
      for (const panel of this.panels) panel.show(scene);
      showInspector(this.game, scene, this.#selected !== null);
      byId("frame").textContent = scene.time;
      document.body.ariaBusy = false;
    });
  }

  #showPreview(orders) {
    this.#preview = orders;
    this.#refresh();
  }

  #pick(x, y) {
    this.#selected = this.#scene().units.find((unit) => unit.x === x && unit.y === y)?.place ?? null;
    this.#refresh();
  }

  #visit(mark) {
    this.transport.step(mark.start - this.transport.time);
    if (mark.kind === "fight") this.camera.lookAt(mark.x + 0.5, mark.y + 0.5);
  }

  #cycleFog() {
    const fog = byId("fog");
    fog.selectedIndex = (fog.selectedIndex + 1) % fog.length;
    this.#refresh();
  }

  #key(event) {
    const { transport, camera, game } = this;
    const stride = event.shiftKey ? LONG_STEP : 1;
    const decisions = () => game.players.flatMap(({ choices }) => choices.map(({ time }) => time));
    const moments = () => game.marks.map(({ start }) => start);
    const actions = {
      " ": () => transport.toggle(),
      arrowleft: () => transport.step(-stride),
      arrowright: () => transport.step(stride),
      arrowup: () => transport.changeSpeed(1),
      arrowdown: () => transport.changeSpeed(-1),
      home: () => transport.step(-Infinity),
      end: () => transport.step(Infinity),
      ",": () => transport.stepAmong(decisions(), -1),
      ".": () => transport.stepAmong(decisions(), 1),
      p: () => transport.stepAmong(moments(), -1),
      n: () => transport.stepAmong(moments(), 1),
      f: () => this.#cycleFog(),
      "+": () => camera.zoomBy(ZOOM_STEP),
      "=": () => camera.zoomBy(ZOOM_STEP),
      "-": () => camera.zoomBy(1 / ZOOM_STEP),
      0: () => camera.zoomBy(0),
      "?": () => byId("keys").togglePopover(),
      escape: () => (byId("keys").matches(":popover-open") ? byId("keys").hidePopover() : this.#pick(-1, -1)),
    };
    const action = actions[event.key.toLowerCase()];
    const isMenuKey = event.target.matches("select") && /^Arrow(Up|Down)$/.test(event.key);
    if (!action || isMenuKey || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}

const game = await unpackGame(byId("data").textContent);
fillHeading(game);
new Viewer(game);
