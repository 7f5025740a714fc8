// The clock of the page: playing, stepping and scrubbing.

class Transport {
  #position;
  #lastTick = null;
  #request = null;

  constructor(game, onChange) {
    Object.assign(this, { game, onChange });
    this.#position = game.first;
    Object.assign(byId("scrubber"), { min: game.first, max: game.last });
    byId("last-frame").textContent = game.last;
    byId("scrubber").oninput = ({ target }) => this.seek(target.valueAsNumber);
    byId("play").onclick = () => this.toggle();
    byId("back").onclick = () => this.step(-1);
    byId("forward").onclick = () => this.step(1);
  }

  get time() {
    return Math.floor(this.#position);
  }

  seek(time) {
    this.#position = clamp(time, this.game.first, this.game.last);
    byId("scrubber").value = this.time;
    this.onChange();
  }

  step(frames) {
    this.#setPlaying(false);
    this.seek(this.time + frames);
  }

  /** Goes to the nearest of some frames that lies in a direction, -1 or 1. */
  stepAmong(times, direction) {
    const distances = times.map((time) => (time - this.time) * direction).filter((distance) => distance > 0);
    if (distances.length) this.step(direction * distances.reduce((one, other) => Math.min(one, other)));
  }

  toggle() {
    if (this.#request === null && this.time === this.game.last) this.seek(this.game.first);
    this.#setPlaying(this.#request === null);
  }

  changeSpeed(steps) {
    const speed = byId("speed");
    speed.selectedIndex = clamp(speed.selectedIndex + steps, 0, speed.length - 1);
  }

  #setPlaying(isPlaying) {
    cancelAnimationFrame(this.#request);
    this.#request = isPlaying ? requestAnimationFrame((now) => this.#tick(now)) : null;
    if (!isPlaying) this.#lastTick = null;
    byId("play").ariaPressed = isPlaying;
  }

  #tick(now) {
    // A hidden tab gets no ticks, and should not jump ahead when it comes back.
    const seconds = Math.min((now - (this.#lastTick ?? now)) / 1000, 0.25);
    this.#lastTick = now;
    this.seek(this.#position + seconds * byId("speed").value);
    this.#setPlaying(this.time < this.game.last);
  }
}
