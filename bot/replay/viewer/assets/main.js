// Ties the parts together: every change leads to one scene, which each part shows.

const ZOOM_STEP = 1.5;
const LONG_STEP = 50;
/** Browsers refuse to change the address much more often. */
const ADDRESS_MS = 350;

const unpacked = new Map();

/** The view that the menu names. Each is unpacked when it is first wanted. */
function chosenView() {
  const name = byId("fog").value;
  if (!unpacked.has(name)) unpacked.set(name, unpackGame(byId(`view${name}`).textContent));
  return unpacked.get(name);
}

function readAddress(url) {
  const address = new URLSearchParams(new URL(url).hash.slice(1));
  const fog = [...byId("fog").options].some(({ value }) => value === address.get("fog")) ? address.get("fog") : "";
  return { frame: Number(address.get("frame")) || 0, fog, unit: address.get("unit") };
}

class Viewer {
  #followedId = null;
  #preview = [];
  #isStale = false;
  #addressTimer = null;
  #wantedMoments = new Map();
  #preferences = new DecisionPreferences();

  /** The clock and the camera serve every view, since all have the same frames and board. */
  constructor(game) {
    const canvas = byId("board");
    this.transport = new Transport(game, () => this.#frameChanged());
    this.camera = new Camera(canvas, game, { onMove: () => this.#refresh(), onPick: (x, y) => this.#pick(x, y) });
    this.#show(game);
    byId("fog").onchange = () => this.#changeView();
    byId("zoom-in").onclick = () => this.#zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.#zoom(1 / ZOOM_STEP);
    new ResizeObserver(() => this.#zoom(1)).observe(canvas);
    addEventListener("keydown", (event) => this.#key(event));
    addEventListener("hashchange", ({ newURL }) => this.#followAddress(newURL));
    this.#followAddress(location.href);
  }

  /** Every part is made anew, so that nothing of another view stays on the page. */
  #show(game) {
    const refresh = () => this.#refresh();
    const onVisit = (mark) => this.#visit(mark);
    const onPreview = (orders) => this.#showPreview(orders);
    this.game = game;
    fillHeading(game, onVisit);
    this.board = new Board(byId("board"), game, this.camera);
    this.charts = makeCharts(game, (time) => this.transport.seek(time));
    this.moments = new Moments(game, this.#wantedMoments, { onVisit, onFilter: refresh });
    this.decisions = [0, 1].map((seat) => new Decisions(game, seat, this.#preferences, { onPreview, onChange: refresh }));
    this.#frameChanged();
  }

  async #changeView() {
    const wanted = chosenView();
    const game = await wanted;
    if (wanted === chosenView() && game !== this.game) this.#show(game);
  }

  #followAddress(url) {
    const { frame, fog, unit } = readAddress(url);
    byId("fog").value = fog;
    this.#followedId = unit;
    this.transport.seek(frame);
    this.#changeView();
  }

  #writeAddress() {
    this.#addressTimer ??= setTimeout(() => {
      this.#addressTimer = null;
      const parts = { frame: this.transport.time, fog: this.game.side, unit: this.#followedId };
      const address = `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== null))}`;
      if (address !== location.hash) history.replaceState(null, "", address);
    }, ADDRESS_MS);
  }

  #scene() {
    const { game } = this;
    const { time } = this.transport;
    const units = game.unitsAt(time);
    const seen = game.viewpoint === null ? null : game.sightOf(game.viewpoint, units);
    const unrestricted = new Set([0, 1].flatMap((player) => game.singledOut(player, time)));
    const selected = units.find(({ id }) => id === this.#followedId);
    const expected = this.decisions
      .filter(({ drawsLine }) => drawsLine)
      .flatMap(({ player }) => game.lineOf(latest(player.choices, time)).filter((step) => step.time >= time));
    return { time, units, seen, selected, unrestricted, expected, preview: this.#preview };
  }

  #refresh() {
    if (this.#isStale) return;
    this.#isStale = true;
    requestAnimationFrame(() => {
      this.#isStale = false;
      const scene = this.#scene();
      this.board.draw(scene);
      for (const chart of this.charts) chart.show(scene.time);
      for (const panel of [...this.decisions, this.moments]) panel.show(scene);
      showForces(this.game, scene);
      showInspector(this.game, scene, this.#followedId);
      byId("frame").textContent = scene.time;
      document.body.ariaBusy = false;
      this.#writeAddress();
    });
  }

  #frameChanged() {
    this.#follow();
    this.#showPreview([]);
  }

  #follow() {
    const unit = this.#followedId !== null && this.#scene().selected;
    if (unit) this.camera.keepInView(unit);
  }

  #zoom(factor) {
    this.camera.zoomBy(factor);
    this.#follow();
  }

  #showPreview(orders) {
    this.#preview = orders;
    this.#refresh();
  }

  #pick(x, y) {
    this.#followedId = this.#scene().units.find((unit) => unit.x === x && unit.y === y)?.id ?? null;
    this.#refresh();
  }

  #visit(mark) {
    this.transport.step(mark.start - this.transport.time);
    if (mark.x !== undefined) this.camera.lookAt(mark.x + 0.5, mark.y + 0.5);
  }

  #cycleFog() {
    const fog = byId("fog");
    fog.selectedIndex = (fog.selectedIndex + 1) % fog.length;
    this.#changeView();
  }

  #key(event) {
    const { transport, game } = this;
    const stride = event.shiftKey ? LONG_STEP : 1;
    const decisions = () => game.players.flatMap(({ choices }) => choices.map(({ time }) => time));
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
      p: () => transport.stepAmong(this.moments.starts, -1),
      n: () => transport.stepAmong(this.moments.starts, 1),
      f: () => this.#cycleFog(),
      "+": () => this.#zoom(ZOOM_STEP),
      "=": () => this.#zoom(ZOOM_STEP),
      "-": () => this.#zoom(1 / ZOOM_STEP),
      0: () => this.#zoom(0),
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

byId("fog").value = readAddress(location.href).fog;
new Viewer(await chosenView());
