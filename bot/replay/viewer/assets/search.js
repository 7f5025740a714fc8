// Each player's latest decision, and what its search weighed.

const ORDERS_LISTED = 3;
const UNITS_LISTED = 3;

/** What is the user's to set, and so outlasts a change of frame or of view. */
class DecisionPreferences {
  opened = new Set();
  drawsLine = new Map();
}

class Decisions {
  #shown;

  /** `onPreview` gets the orders under the pointer, and then none. */
  constructor(game, seat, preferences, { onPreview, onChange }) {
    Object.assign(this, { game, seat, preferences, onPreview, onChange, player: game.players[seat] });
    this.box = byId("decisions").children[seat];
    // Two lines at once are hard to tell apart.
    this.drawsLineUnasked = seat === game.players.findIndex(({ choices }) => choices.some((each) => each.expected));
  }

  get drawsLine() {
    return this.preferences.drawsLine.get(this.seat) ?? this.drawsLineUnasked;
  }

  show({ time, selected }) {
    const { game, player } = this;
    const [decision, plan, tree] = [player.choices, player.plans, player.trees].map((each) => latest(each, time));
    const key = `${decision?.time} ${plan?.time} ${tree?.time} ${selected?.place} ${this.drawsLine}`;
    if (key === this.#shown) return;
    this.#shown = key;
    const when = element("span", "muted", decision ? `frame ${decision.time}` : "");
    const absence = game.isEnemy(this.seat) ? "Hidden by the fog." : "No orders recorded so far.";
    replaceKeepingFocus(
      this.box,
      element("div", "heading", element("span", "name", player.name), when),
      ...(plan || tree ? [this.#plan(plan, tree)] : []),
      ...(decision ? this.#decision(decision, selected) : [element("p", "muted", absence)]),
    );
  }

  #plan(plan, tree) {
    const terms = [...new Map([...(plan?.terms ?? []), ...(tree?.terms ?? [])])];
    const meanings = () => terms.flatMap(([words, meaning]) => [element("dt", "", words), element("dd", "", meaning)]);
    const glossary = terms.length > 0 && this.#fold("plan", "What this means", () => [element("dl", "glossary", ...meanings())]);
    const parts = [plan && element("p", "", plan.text), tree && this.#tree(tree.nodes), glossary];
    return element("div", "plan", ...parts.filter(Boolean));
  }

  #tree(nodes) {
    const root = element("ul", "tree");
    const open = [{ depth: -1, list: root }];
    for (const [depth, text, isInForce] of nodes) {
      while (open.at(-1).depth >= depth) open.pop();
      const [label, list] = [element("span", "", text), element("ul", "")];
      if (isInForce) label.ariaCurrent = "step";
      open.at(-1).list.append(element("li", "", label, list));
      open.push({ depth, list });
    }
    return root;
  }

  #decision(decision, selected) {
    const { time, ms, iterations, value, unrestricted = [], options = [], expected } = decision;
    const figures = [
      ms > 0 && `${ms.toFixed(1)} ms`,
      iterations > 0 && counted(iterations, "iteration"),
      unrestricted.length > 0 && `${unrestricted.length} unrestricted`,
    ];
    const tables = this.game.optionsOf(options, time);
    const isFollowed = ([{ unit }]) => unit.place === selected?.place;
    tables.sort((one, other) => isFollowed(other) - isFollowed(one));
    return [
      element("ul", "figures", ...figures.filter(Boolean).map((text) => element("li", "", text))),
      ...(value === null ? [] : [element("p", "figures", `value ${signed(value)} (−1 lost, +1 won)`)]),
      ...this.#alternatives(decision),
      ...this.#some("units", tables, UNITS_LISTED, (rows) => this.#table(rows)),
      ...(expected ? [this.#line(decision)] : []),
    ];
  }

  #alternatives({ time, orders = [], alternatives = [] }) {
    if (!orders.length && !alternatives.length) return [];
    const mostVisits = Math.max(1, ...alternatives.map(({ visits }) => visits));
    const played = alternatives.find((each) => !each.orders.length);
    const others = alternatives.filter((each) => each !== played);
    // Only a few orders are listed, so those that the search had doubts about come first.
    const doubted = new Set(others.flatMap((each) => each.orders.map(([place]) => place)));
    const rank = ([place, action]) => 2 * doubted.has(place) + (action !== Action.WAIT);
    const ranked = orders.toSorted((one, other) => rank(other) - rank(one));
    const card = (title, key, rows, weighed) => {
      const score = weighed && element("span", "muted", `${counted(weighed.visits, "visit")} · ${signed(weighed.value)}`);
      const heading = element("div", "heading", element("b", "", title), score ?? null);
      return this.#card(key, this.game.ordersOf(rows, time), heading, weighed ? meter(weighed.visits / mostVisits) : null);
    };
    return [card("Played", "played", ranked, played), ...others.map((each, i) => card("Instead", i, each.orders, each))];
  }

  #line(decision) {
    const button = toggle("on the board", this.drawsLine, (isDrawn) => {
      this.preferences.drawsLine.set(this.seat, isDrawn);
      this.onChange();
    });
    const heading = element("div", "heading", element("b", "", "Expects"), button);
    return this.#card("expected", this.game.lineOf(decision), heading);
  }

  #card(key, orders, ...heading) {
    const entry = ({ time, unit, order }) => {
      const when = time === undefined ? null : element("span", "when muted", time);
      return element("p", "", when, ...unitLabel(unit), `: ${describeOrder(unit, order)}`);
    };
    const lines = orders.length ? this.#some(key, orders, ORDERS_LISTED, entry) : [element("p", "muted", "wait")];
    return this.#previewing(element("div", "option", ...heading, ...lines), orders);
  }

  #table(options) {
    const cell = (content) => element("td", "", content ?? "–");
    const mostVisits = Math.max(1, ...options.map(({ visits }) => visits));
    const rows = options.map((option) => {
      const { unit, order, isPlayed, visits, value, prior } = option;
      const figures = [visits.toLocaleString("en"), value === null ? null : signed(value), prior === null ? null : `${Math.round(100 * prior)}%`];
      const name = element("th", "", describeOrder(unit, order), " ", isPlayed && element("small", "", "played"));
      const row = element("tr", isPlayed ? "played" : "", name, ...figures.map(cell));
      row.style.setProperty("--share", percent(visits / mostVisits));
      return this.#previewing(row, [option]);
    });
    const titles = ["Visits", "Lead", "Prior"].map((title) => element("td", "muted", title));
    const heading = element("tr", "", element("th", "", ...unitLabel(options[0].unit)), ...titles);
    return element("table", "options", element("thead", "", heading), element("tbody", "", ...rows));
  }

  #previewing(node, orders) {
    node.tabIndex = 0;
    node.onpointerenter = node.onfocus = () => this.onPreview(orders);
    node.onpointerleave = node.onblur = () => this.onPreview([]);
    return node;
  }

  /** The first few items as elements, and the rest behind "and N more". */
  #some(key, items, count, render) {
    const rest = items.slice(count);
    const more = rest.length ? [this.#fold(key, `and ${rest.length} more`, () => rest.map(render))] : [];
    return [...items.slice(0, count).map(render), ...more];
  }

  /** Its content is made only when it opens, since a crowd has thousands of orders. */
  #fold(name, title, content) {
    const { opened } = this.preferences;
    const key = `${this.seat} ${name}`;
    const details = element("details", "", element("summary", "", title));
    const update = () => {
      if (details.open && details.children.length === 1) details.append(...content());
      if (details.open) opened.add(key);
      else opened.delete(key);
    };
    details.open = opened.has(key);
    details.ontoggle = update;
    update();
    return details;
  }
}
