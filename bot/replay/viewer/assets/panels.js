// The heading, the forces, the unit inspector and the list of moments.

const KIND_LABELS = { fight: "Fight", swing: "Swing", task: "Plan", incident: "Fault" };

function fillHeading(game) {
  const { style } = document.documentElement;
  game.colours.players.forEach((colour, player) => style.setProperty(`--player-${player}`, colour));
  style.setProperty("--aspect", game.width / game.height);
  byId("outcome").textContent = game.outcome;
  byId("facts").append(...game.facts.map((fact) => element("li", "", fact)));
  byId("about").append(...game.notes.map((note) => element("p", "note", note)));
  for (const { name, settings } of game.players) {
    if (!Object.keys(settings).length) continue;
    const listing = element("pre", "", JSON.stringify(settings, null, 2));
    byId("about").append(element("details", "", element("summary", "", `Settings of ${name}`), listing));
  }
}

class Forces {
  constructor(game) {
    this.game = game;
    const owned = new Set(game.tracks.filter(({ player }) => player !== NEUTRAL).map(({ type }) => type));
    this.types = game.types.filter((_, place) => owned.has(place));
  }

  show({ time, units, seen }) {
    byId("forces-title").textContent = seen ? "Forces in sight" : "Forces";
    const row = (label, countOf) => {
      const cells = [0, 1].map((player) => {
        const count = countOf(player);
        return element("td", count ? ownerClass(player) : "none", count);
      });
      return element("tr", "", element("th", "", ...label), ...cells);
    };
    const count = (type, player) => units.filter((unit) => unit.type === type && unit.player === player).length;
    byId("forces").replaceChildren(
      ...this.types.map((type) => row([glyph(type), type.name], (player) => count(type, player))),
      row(["Stock"], (player) => this.game.sampleAt(player, "stock", time)),
    );
  }
}

function showInspector(game, { selected: unit, time }, hasSelection) {
  if (!unit) {
    const hint = hasSelection ? "The unit is not in view on this frame." : "Click a unit to follow it.";
    byId("inspector").replaceChildren(element("p", "muted", hint));
    return;
  }
  const { type, order } = unit;
  const isOwned = unit.player !== NEUTRAL;
  const damage = [...new Set([type.min_damage, type.max_damage])].join(" to ");
  const doing = order && [`${describeOrder(unit, order)}, ${order.end - time} to go`, meter(order.progress)];
  const rows = {
    Place: [`(${unit.x}, ${unit.y})`],
    "Hit points": isOwned && [`${unit.hp} of ${type.hp}`],
    [type.is_resource ? "Left" : "Load"]: (type.is_resource || type.can_harvest) && [unit.load],
    Attack: type.can_attack && [`damage ${damage}, range ${type.attack_range}`],
    Order: isOwned && (doing ?? ["idle"]),
  };
  const list = Object.entries(rows)
    .filter(([, content]) => content)
    .flatMap(([term, content]) => [element("dt", "", term), element("dd", "", ...content)]);
  const title = element("b", "", glyph(type), `${type.name} ${unit.id}`);
  const heading = element("div", "heading", title, isOwned && element("span", "name", game.players[unit.player].name));
  byId("inspector").replaceChildren(element("div", ownerClass(unit.player), heading, element("dl", "", ...list)));
}

class Moments {
  #current;

  constructor(game, visit) {
    this.marks = game.marks;
    this.buttons = game.marks.map((mark) => {
      const className = `${mark.kind} ${ownerClass(mark.player)}`;
      const kind = element("span", "kind", KIND_LABELS[mark.kind]);
      const button = element("button", className, element("span", "muted", mark.start), kind, mark.text);
      const tick = element("i", className);
      tick.title = `${mark.start}: ${mark.text}`;
      tick.style.left = percent(game.share(mark.start));
      if (mark.end > mark.start) tick.style.width = percent(game.share(mark.end) - game.share(mark.start));
      button.onclick = tick.onclick = () => visit(mark);
      byId("moments").append(element("li", "", button));
      byId("marks").append(tick);
      return button;
    });
    if (!game.marks.length) byId("story").append(element("p", "muted", "No fights, swings or plans."));
  }

  show({ time }) {
    const button = this.buttons[lastAtOrBefore(this.marks.length, (i) => this.marks[i].start, time)];
    if (button === this.#current) return;
    this.#current?.classList.remove("current");
    this.#current = button;
    button?.classList.add("current");
    const list = byId("moments");
    // scrollIntoView would also move the page, and take the board out of sight.
    const above = this.buttons[this.buttons.indexOf(button) - 1];
    if (!list.matches(":hover")) list.scrollTop = above?.offsetTop ?? 0;
  }
}
