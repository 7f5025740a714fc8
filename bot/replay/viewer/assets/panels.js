// The heading, the forces and the unit inspector.

function fillHeading(game, onVisit) {
  const { style } = document.documentElement;
  game.colours.players.forEach((colour, player) => style.setProperty(`--player-${player}`, colour));
  style.setProperty("--aspect", game.width / game.height);
  const links = game.marks.filter(({ kind }) => kind === "behind").map((mark) => {
    const link = element("button", "link", `${game.players[mark.player].name} is behind for good from frame ${mark.start}`);
    link.onclick = () => onVisit(mark);
    return link;
  });
  byId("outcome").replaceChildren(element("span", "", game.outcome), ...links);
  byId("facts").replaceChildren(...game.facts.map((fact) => element("li", "", fact)));
  byId("about").replaceChildren(...game.notes.map((note) => element("p", "note", note)));
  for (const { name, settings } of game.players) {
    if (!Object.keys(settings).length) continue;
    const listing = element("pre", "", JSON.stringify(settings, null, 2));
    byId("about").append(element("details", "", element("summary", "", `Settings of ${name}`), listing));
  }
}

function showForces(game, { time, units, seen }) {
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
    ...game.typesKnownAt(time).map((type) => row([glyph(type), type.name], (player) => count(type, player))),
    row(["Stock"], (player) => game.sampleAt(player, "stock", time)),
  );
}

function showInspector(game, { selected, time }, followedId) {
  const absence = selected ? null : game.absenceOf(followedId, time);
  const unit = selected ?? absence?.unit;
  if (!unit) {
    const hint = followedId === null ? "Click a unit to follow it." : "The unit is not in view on this frame.";
    byId("inspector").replaceChildren(element("p", "muted", hint));
    return;
  }
  const owner = unit.player !== NEUTRAL && element("span", "name", game.players[unit.player].name);
  const heading = element("div", "heading", element("b", "", ...unitLabel(unit)), owner);
  const body = selected ? unitFacts(unit, time) : element("p", "", describeAbsence(game, absence));
  byId("inspector").replaceChildren(element("div", ownerClass(unit.player), heading, body));
}

function describeAbsence(game, { unit, appears, left, death }) {
  if (death) return `Died at frame ${death.time}${death.killer ? `, killed by ${death.killer}` : ""}.`;
  if (left === undefined) return `Appears at frame ${appears}.`;
  return unit.player === NEUTRAL && game.viewpoint === null ? `Used up at frame ${left}.` : `Last seen at frame ${left - 1}.`;
}

function unitFacts(unit, time) {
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
  return element("dl", "", ...list);
}
