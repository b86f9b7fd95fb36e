// Rows whose component is known: their marks, and pinning more of them by a click.
import { element, menu } from "../dom.js";
import { colour } from "../theme.js";

const MOST_MARKS = 300;

export class Pins {
  constructor(host, cloud) {
    Object.assign(this, { host, cloud });
  }

  /** The component that a click pins a row to. */
  get component() {
    return (this.host.memory.pinTo ?? 0) % this.data.weights.size;
  }

  /** Gives the tools. */
  load(data) {
    this.data = data;
    if (!data.pinnable) return [];
    const choices = Array.from({ length: data.weights.size }, (_, j) => [j, `Pin to ${j + 1}`]);
    const choose = menu("The component that a click pins a point to", choices, this.component, (j) => {
      this.host.memory.pinTo = j;
      choose.style.borderColor = colour(j);
    });
    choose.style.borderColor = colour(this.component);
    choose.classList.add("em-live");
    const clear = { type: "button", disabled: !data.pins.length, onclick: () => this.host.send({ pin: "none" }) };
    return [choose, element("button.em-chip.em-live", clear, "Clear pins")];
  }

  click(pixel) {
    const at = this.data.pinnable ? this.cloud.nearest(pixel) : null;
    if (at !== null) this.host.send({ pin: [this.data.rows[at], this.component] });
  }

  traces() {
    const { pins = [] } = this.data;
    if (!pins.length || pins.length > MOST_MARKS) return [];
    const { chart, look } = this.cloud;
    const places = pins.map(([at]) => chart.valueAt(look.pixels.subarray(2 * at)));
    const line = { color: this.host.theme.text, width: 1.5 };
    const marker = { symbol: "diamond", size: pins.length > 30 ? 8 : 14, color: pins.map(([, j]) => colour(j)), line };
    return [{ x: places.map(([x]) => x), y: places.map(([, y]) => y), mode: "markers", marker, name: "Known" }];
  }
}
