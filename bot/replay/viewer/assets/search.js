// Each player's latest decision, and what its search weighed.

const ORDERS_LISTED = 3;

class Decisions {
  #shown = [];

  /** `onPreview` gets the orders of the alternative under the pointer, and then none. */
  constructor(game, onPreview) {
    Object.assign(this, { game, onPreview });
    this.boxes = [0, 1].map((player) => element("div", `decision ${ownerClass(player)}`));
    byId("decisions").append(...this.boxes);
  }

  show({ time }) {
    this.game.players.forEach((player, seat) => {
      const [decision, plan] = [latest(player.choices, time), latest(player.plans, time)];
      const key = `${decision?.time} ${plan?.time}`;
      if (key === this.#shown[seat]) return;
      this.#shown[seat] = key;
      const when = element("span", "muted", decision ? `frame ${decision.time}` : "");
      this.boxes[seat].replaceChildren(
        element("div", "heading", element("span", "name", player.name), when),
        ...(plan ? [element("p", "plan", plan.text)] : []),
        ...(decision ? this.#decision(decision) : [element("p", "muted", "No orders recorded so far.")]),
      );
    });
  }

  #decision({ time, ms, iterations, value, orders, unrestricted = [], alternatives = [] }) {
    const figures = [
      ms > 0 && `${ms.toFixed(1)} ms`,
      iterations > 0 && counted(iterations, "iteration"),
      value !== null && `value ${signed(value)}`,
      unrestricted.length > 0 && `${unrestricted.length} unrestricted`,
    ];
    const mostVisits = Math.max(1, ...alternatives.map(({ visits }) => visits));
    const played = alternatives.find((each) => !each.orders.length);
    const others = alternatives.filter((each) => each !== played);
    // Only a few orders are listed, so those that the search had doubts about come first.
    const doubted = new Set(others.flatMap((each) => each.orders.map(([place]) => place)));
    const ranked = orders.toSorted(([one], [other]) => doubted.has(other) - doubted.has(one));
    return [
      element("ul", "figures", ...figures.filter(Boolean).map((text) => element("li", "", text))),
      this.#option("Played", this.game.ordersOf(ranked, time), played, mostVisits),
      ...others.map((each) => this.#option("Instead", this.game.ordersOf(each.orders, time), each, mostVisits)),
    ];
  }

  #option(title, orders, weighed, mostVisits) {
    const lines = orders.slice(0, ORDERS_LISTED).map(({ unit, order }) =>
      element("li", "", glyph(unit.type), `${unit.type.name} ${unit.id}: ${describeOrder(unit, order)}`),
    );
    const unlisted = orders.length - ORDERS_LISTED;
    if (unlisted > 0 || !orders.length) lines.push(element("li", "muted", orders.length ? `and ${unlisted} more` : "wait"));
    const box = element("div", "option", element("ul", "", ...lines));
    if (weighed) {
      const score = element("span", "muted", `${counted(weighed.visits, "visit")} · ${signed(weighed.value)}`);
      box.prepend(element("div", "heading", element("b", "", title), score), meter(weighed.visits / mostVisits));
    }
    box.tabIndex = 0;
    box.onpointerenter = box.onfocus = () => this.onPreview(orders);
    box.onpointerleave = box.onblur = () => this.onPreview([]);
    return box;
  }
}
