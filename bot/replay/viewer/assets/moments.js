// The moments of a game: their list, their marks on the timeline, and the filter for both.

const MOMENT_KINDS = {
  behind: { label: "Behind for good", filter: "Turning points" },
  swing: { label: "Turning point", filter: "Turning points" },
  fight: { label: "Fight", filter: "Fights" },
  plan: { label: "Plan", filter: "Plans" },
  fault: { label: "Fault", filter: "Faults" },
};
const FAULTS_SHOWN_UNASKED = 20;

const filterOf = ({ kind }) => MOMENT_KINDS[kind].filter;

class Moments {
  #shown;
  #marks = [];
  #buttons = [];
  #current;

  /** `wanted` holds the filters that the user has set, by name. */
  constructor(game, wanted, { onVisit, onFilter }) {
    Object.assign(this, { game, wanted, onVisit, onFilter });
    byId("story-title").textContent = game.side === null ? "Moments" : "Moments so far";
    this.isFaultHeavy = game.marks.filter(({ kind }) => kind === "fault").length > FAULTS_SHOWN_UNASKED;
  }

  /** The frames at which the moments begin that pass the filter. */
  get starts() {
    return this.game.marks.filter((mark) => this.#isWanted(filterOf(mark))).map(({ start }) => start);
  }

  show({ time }) {
    const known = this.game.marksKnownAt(time);
    const key = `${known.length} ${known.filter((mark) => mark.isOngoing).length} ${[...this.wanted]}`;
    if (key !== this.#shown) this.#fill(known);
    this.#shown = key;
    this.#highlight(lastAtOrBefore(this.#marks.length, (i) => this.#marks[i].start, time));
  }

  #isWanted(filter) {
    return this.wanted.get(filter) ?? !(filter === MOMENT_KINDS.fault.filter && this.isFaultHeavy);
  }

  #fill(known) {
    const filters = [...Map.groupBy(known, filterOf)].sort(([one], [other]) => one.localeCompare(other));
    replaceKeepingFocus(byId("filters"), ...filters.map(([name, marks]) => this.#filter(name, marks.length)));
    const passes = (each) => this.#isWanted(filterOf(each));
    this.#marks = known.filter(passes);
    this.#buttons = this.#marks.map((mark) => this.#entry(mark));
    const omissions = this.game.omissions.filter(passes).map(({ kind, count }) => `${counted(count, `more ${kind}`)} not listed`);
    const remarks = known.length ? omissions : ["No fights, turning points or plans."];
    byId("moments").replaceChildren(
      ...this.#buttons.map((button) => element("li", "", button)),
      ...remarks.map((text) => element("li", "muted", text)),
    );
    byId("marks").replaceChildren(...this.#marks.map((mark) => this.#tick(mark)));
  }

  #filter(name, count) {
    return toggle(`${name} ${count}`, this.#isWanted(name), (isWanted) => {
      this.wanted.set(name, isWanted);
      this.onFilter();
    });
  }

  #entry(mark) {
    const [frames, title] = headingOf(mark);
    const heading = element("span", "heading", element("span", "kind", title), element("span", "muted", frames));
    const button = element("button", `${mark.kind} ${ownerClass(mark.player)}`, heading, mark.text);
    button.onclick = () => this.onVisit(mark);
    return button;
  }

  #tick(mark) {
    const { game } = this;
    const tick = element("i", `${mark.kind} ${ownerClass(mark.player)}`);
    tick.title = `${headingOf(mark).join(": ")}\n${mark.text}`;
    tick.style.left = percent(game.share(mark.start));
    if (mark.end > mark.start) tick.style.width = percent(game.share(mark.end) - game.share(mark.start));
    tick.onclick = () => this.onVisit(mark);
    return tick;
  }

  #highlight(index) {
    const button = this.#buttons[index];
    if (button === this.#current) return;
    this.#current?.classList.remove("current");
    this.#current = button;
    button?.classList.add("current");
    const list = byId("moments");
    // scrollIntoView would also move the page, and take the board out of sight.
    if (!list.matches(":hover")) list.scrollTop = button?.offsetTop ?? 0;
  }
}

function headingOf({ kind, start, end, x, y }) {
  const place = x === undefined ? "" : ` at (${x}, ${y})`;
  return [end > start ? `${start}–${end}` : `${start}`, MOMENT_KINDS[kind].label + place];
}
