// One view of the game, as payload.py packs it, and what stood where on any frame.
//
// A side's view holds nothing that the side never knew: bot/replay/fog.py sees to that. What it
// learnt only after the frame on show is held back here, wherever `#knows` is asked.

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
      player.choices = player.decisions.filter((each) => each.orders || each.alternatives || each.options || each.expected);
    }
  }

  /** Whether this is a side's view, and the player is the other side. */
  isEnemy(player) {
    return this.side === 1 - player;
  }

  /** The types of the players' units, but for those yet to appear in a side's view. */
  typesKnownAt(time) {
    const known = this.tracks.filter(({ player, states }) => player !== NEUTRAL && this.#knows(states[0], time));
    const places = new Set(known.map(({ type }) => type));
    return this.types.filter((_, place) => places.has(place));
  }

  marksKnownAt(time) {
    const ongoing = ({ kind, start }) => ({ kind, start, end: start, player: null, text: "under way", isOngoing: true });
    const begun = this.marks.filter(({ start }) => this.#knows(start, time));
    return begun.map((mark) => (this.#knows(mark.end, time) ? mark : ongoing(mark)));
  }

  /** Of a unit that is not on the board: when it appears, or when it left and how it died. */
  absenceOf(id, time) {
    const place = this.tracks.findLastIndex((track) => track.id === id);
    const track = this.tracks[place];
    if (!track || !this.#knows(track.states[0], time)) return null;
    const unit = { id, type: this.types[track.type], player: track.player };
    const [left] = runAt(track.states, STATE_RUN, time) ?? [];
    const death = this.deaths.find((each) => each.place === place && each.time === left);
    return { unit, appears: track.states[0], left, death };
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
    return rows.map((row) => this.#given(row, time));
  }

  /** For each unit, the orders that were weighed for it, with their figures. */
  optionsOf(tables, time) {
    const option = ([isPlayed, visits, value, prior, ...row]) => ({ isPlayed, visits, value, prior, ...this.#given(row, time) });
    return tables.map((rows) => rows.map(option));
  }

  /** The orders that a decision expected, each with its frame and its unit where it would stand. */
  lineOf({ time: decided, expected = [] } = {}) {
    return expected.map(([time, x, y, ...row]) => {
      const { unit, order } = this.#given(row, decided);
      return { time, unit: { ...unit, x, y }, order };
    });
  }

  /** Whether what happened on one frame may be shown on another. */
  #knows(happened, time) {
    return this.side === null || happened <= time;
  }

  #given([place, ...aim], time) {
    return { unit: this.unitAt(place, time), order: this.#order(aim) };
  }

  #order([action, x, y, detail]) {
    return action === Action.WAIT ? { action, x, y, frames: detail } : { action, x, y, product: this.types[detail] };
  }

  #orderAt(track, time) {
    const run = runAt(track.orders, ORDER_RUN, time);
    if (!run || run[1] <= time) return null;
    const [start, end, ...aim] = run;
    // A side sees an enemy's order only in the state of the next frame.
    if (this.isEnemy(track.player) && !this.#knows(start + 1, time)) return null;
    return { start, end, ...this.#order(aim), progress: (time - start) / (end - start) };
  }
}

function describeOrder(unit, order) {
  if (order.action === Action.WAIT) return order.frames > 1 ? `wait ${order.frames} frames` : "wait";
  if (order.action === Action.ATTACK) return `attack (${order.x}, ${order.y})`;
  const way = order.y < unit.y ? "up" : order.y > unit.y ? "down" : order.x < unit.x ? "left" : "right";
  const verb = ["move", "harvest", "return", `produce ${order.product?.name}`][order.action - Action.MOVE];
  return `${verb} ${way}`;
}
