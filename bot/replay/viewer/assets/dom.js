// Small helpers. All text reaches the page as text nodes, never as markup.

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const percent = (share) => `${100 * share}%`;
const signed = (value) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(2);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const ownerClass = (player) => (player === 0 || player === 1 ? `p${player}` : "");

/** A new element; children that are null or false are left out. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

function meter(share) {
  const fill = element("i");
  fill.style.width = percent(clamp(share, 0, 1));
  return element("div", "meter", fill);
}

/** A button that is on or off. `onChange` gets what it is to be. */
function toggle(label, isOn, onChange) {
  const button = element("button", "toggle", label);
  button.ariaPressed = isOn;
  button.onclick = () => onChange(!isOn);
  return button;
}

/** If a button had the focus, the new button in its place gets it. */
function replaceKeepingFocus(parent, ...children) {
  const focused = [...parent.querySelectorAll("button")].indexOf(document.activeElement);
  parent.replaceChildren(...children);
  parent.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

function unitLabel({ type, id, player }) {
  return [glyph(type), element("span", `unit ${ownerClass(player)}`, `${type.name} ${id}`)];
}

function glyph(type) {
  const node = element("span", type.is_round ? "glyph round" : "glyph");
  node.style.background = type.colour;
  return node;
}

/** Clears a canvas and returns a context that draws in CSS pixels, sharp on any screen. */
function freshContext(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** The last of `count` ascending times that is at most `time`, or -1. */
function lastAtOrBefore(count, timeOf, time) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(middle) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const latest = (items, time) => items[lastAtOrBefore(items.length, (i) => items[i].time, time)];
