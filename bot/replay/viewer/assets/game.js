// The recorded game, as payload.py packs it, and what stood where on any frame.

const Action = { WAIT: 0, MOVE: 1, HARVEST: 2, RETURN: 3, PRODUCE: 4, ATTACK: 5 };
const NEUTRAL = -1;
const STATE_RUN = 5;
const ORDER_RUN = 6;

async function unpackGame(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Game(await new Response(stream).json());
}

/** The run in force at `time`, from runs that each begin with their time. */
function runAt(runs, length, time) {
  const index = lastAtOrBefore(runs.length / length, (i) => runs[i * length], time);
  return index < 0 ? null : runs.slice(index * length, (index + 1) * length);
}

class Game {
  constructor(data) {
    Object.assign(this, data);
    for (const player of this.players) {
      player.choices = player.decisions.filter((each) => each.orders.length || each.alternatives?.length);
    }
  }

  /** How far through the game a frame is, from 0 to 1. */
  share(time) {
    return (time - this.first) / Math.max(this.last - this.first, 1);
  }

  /** The unit of a track, or null while it is not on the board. */
  unitAt(place, time) {
    const track = this.tracks[place];
    const state = runAt(track.states, STATE_RUN, time);
    if (!state || state[1] < 0) return null;
    const [, x, y, hp, load] = state;
    const type = this.types[track.type];
    return { place, id: track.id, player: track.player, type, x, y, hp, load, order: this.#orderAt(track, time) };
  }

  unitsAt(time) {
    return this.tracks.map((_, place) => this.unitAt(place, time)).filter(Boolean);
  }

  sampleAt(player, name, time) {
    const { samples } = this.players[player];
    return samples[name][lastAtOrBefore(samples.time.length, (i) => samples.time[i], time)];
  }

  /** For each cell, 1 if one of the player's units sees it. */
  sightOf(player, units) {
    const seen = new Uint8Array(this.width * this.height);
    for (const { x, y, type } of units.filter((unit) => unit.player === player)) {
      const radius = type.sight_radius;
      for (let row = Math.max(y - radius, 0); row <= Math.min(y + radius, this.height - 1); row++) {
        const reach = Math.floor(Math.sqrt(radius ** 2 - (row - y) ** 2));
        const start = row * this.width;
        seen.fill(1, start + Math.max(x - reach, 0), start + Math.min(x + reach + 1, this.width));
      }
    }
    return seen;
  }

  /** The unrestricted units of the latest decision, unless the search restricted none. */
  singledOut(player, time) {
    const { unrestricted = [], time: decided } = latest(this.players[player].choices, time) ?? {};
    if (unrestricted.length < 2) return unrestricted;
    const own = this.unitsAt(decided).filter((unit) => unit.player === player);
    return unrestricted.length < own.length ? unrestricted : [];
  }

  /** The orders of a decision, each with its unit as it stood then. */
  ordersOf(rows, time) {
    return rows.map(([place, action, x, y, product]) => ({
      unit: this.unitAt(place, time),
      order: { action, x, y, product: this.types[product] },
    }));
  }

  #orderAt(track, time) {
    const run = runAt(track.orders, ORDER_RUN, time);
    if (!run || run[1] <= time) return null;
    const [start, end, action, x, y, product] = run;
    return { start, end, action, x, y, product: this.types[product], progress: (time - start) / (end - start) };
  }
}

function describeOrder(unit, order) {
  if (order.action === Action.WAIT) return "wait";
  if (order.action === Action.ATTACK) return `attack (${order.x}, ${order.y})`;
  const way = order.y < unit.y ? "up" : order.y > unit.y ? "down" : order.x < unit.x ? "left" : "right";
  const verb = ["move", "harvest", "return", `produce ${order.product?.name}`][order.action - Action.MOVE];
  return `${verb} ${way}`;
}
