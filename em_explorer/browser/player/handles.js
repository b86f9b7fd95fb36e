// Numbered handles on the starting means, to drag, to nudge with the arrow keys, or to place click by click.
import { element } from "../dom.js";
import { colour } from "../theme.js";

const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE_PIXELS = 8;
const NUDGE_QUIET_MS = 400;

export class Handles {
  handles = [];
  grips = [];
  next = null;
  from = null;

  /** `onMove` gets all the places, as [x, y] each. With `level`, handles slide along that height and give [x]. */
  constructor(chart, onMove, { noun = "mean", each = 1 } = {}) {
    Object.assign(this, { chart, onMove, layer: element(".em-handles"), prompt: element(".em-prompt", { hidden: true }) });
    Object.assign(this, { noun, each });
    const title = `Click the chart ${each > 1 ? "twice" : "once"} for each starting ${noun}. Escape cancels`;
    this.button = element("button.em-chip.em-live", { type: "button", title, "aria-pressed": false }, `Place ${noun}s`);
    this.button.onclick = () => (this.next === null ? this.begin(0) : this.finish());
    chart.area.append(this.layer, this.prompt);
    chart.onClick = (pixel) => this.place(pixel);
  }

  load(places, { movable, level = null }) {
    Object.assign(this, { places, level, movable, before: [...places], changed: false });
    if (places.length !== this.handles.length) {
      this.handles = places.map((_, j) => this.handle(j));
      const grip = (j) => element(".em-grip", { title: `Drag to restart ${this.noun} ${this.owner(j) + 1}` });
      this.grips = places.map((_, j) => this.draggable(grip(j), j));
      this.layer.replaceChildren(...this.grips, ...this.handles);
    }
    this.layer.inert = !(movable && this.chart.host.isLive);
    if (!this.from) this.end();
  }

  /** The moving means can be picked up too, which moves their start. */
  draw(means = []) {
    const put = (target, [x, y]) => {
      const pixel = [this.chart.pixelX(x), this.chart.pixelY(this.level ?? y)];
      target.hidden = pixel.some((at, axis) => !(at >= -1 && at <= this.chart.size[axis] + 1));
      target.style.translate = `${pixel[0]}px ${pixel[1]}px`;
    };
    this.places.forEach((place, j) => put(this.handles[j], place));
    means.forEach((mean, j) => put(this.grips[j], mean));
  }

  /** The component of a handle: a mean has one handle, and a line `each`. */
  owner(j) {
    return Math.floor(j / this.each);
  }

  handle(j) {
    const number = this.owner(j) + 1;
    const label = `Start of ${this.noun} ${number}`;
    const handle = element("button.em-handle", { type: "button", title: `${label}: drag it`, "aria-label": label }, number);
    handle.style.borderColor = colour(number - 1);
    handle.onkeydown = (event) => {
      if (!NUDGES[event.key]) return;
      event.preventDefault();
      const [across, down] = NUDGES[event.key].map((sign) => sign * NUDGE_PIXELS);
      this.move(j, [this.chart.pixelX(this.places[j][0]) + across, this.chart.pixelY(this.places[j][1]) + down]);
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.finish(), NUDGE_QUIET_MS);
    };
    return this.draggable(handle, j);
  }

  draggable(target, j) {
    target.onpointerdown = (event) => {
      this.begin();
      this.from = this.chart.pixelOf(event);
      target.setPointerCapture(event.pointerId);
    };
    target.onpointermove = (event) => {
      const [from, to] = [this.from, this.chart.pixelOf(event)];
      if (from && (this.changed || Math.hypot(to[0] - from[0], to[1] - from[1]) > 3)) this.move(j, to);
    };
    target.onpointercancel = () => this.cancel();
    target.onlostpointercapture = () => this.finish();
    return target;
  }

  /** A drag, or with `next` a round of clicks. Until it ends, Escape takes it back. */
  begin(next = null) {
    this.end();
    this.before = [...this.places];
    this.listening = new AbortController();
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.cancel(), { signal: this.listening.signal });
    this.ask(next);
  }

  end() {
    this.listening?.abort();
    this.from = null;
    this.ask(null);
  }

  cancel() {
    Object.assign(this.places, this.before);
    this.changed = false;
    this.end();
    this.draw();
  }

  move(j, pixel) {
    this.places[j] = this.chart.valueAt(pixel).slice(0, this.level === null ? 2 : 1);
    this.changed = true;
    this.draw();
  }

  ask(next) {
    this.next = next;
    this.button.setAttribute("aria-pressed", next !== null);
    this.chart.area.classList.toggle("em-placing", next !== null);
    this.prompt.hidden = next === null;
    if (next === null) return;
    const which = `${this.noun} ${this.owner(next) + 1} of ${this.places.length / this.each}`;
    this.prompt.textContent = `Click where ${which} ${next % this.each ? "goes on to" : "starts"}`;
    this.prompt.style.borderColor = colour(this.owner(next));
  }

  place(pixel) {
    if (this.next === null) return;
    this.move(this.next, pixel);
    if (this.next + 1 < this.places.length) this.ask(this.next + 1);
    else this.finish();
  }

  finish() {
    this.end();
    if (this.changed) this.onMove(this.places);
    this.changed = false;
  }
}
