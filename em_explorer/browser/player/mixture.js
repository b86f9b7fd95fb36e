// What the pictures of a mixture in one and in two dimensions have in common.
import { menu, toggle } from "../dom.js";
import { Chart } from "./chart.js";
import { Cloud } from "./cloud.js";
import { Handles } from "./handles.js";
import { Pins } from "./pins.js";

const PIN_HINT = "Click a point to pin it to the chosen component, and again to free it.";

/** Cut a flat array into rows. */
export const rowsOf = (flat, width) =>
  Array.from({ length: flat.length / width }, (_, row) => [...flat.subarray(width * row, width * (row + 1))]);

/** A subclass gives `axes()`, `tools()` and `traces(moment)`, and in `handled` what its handles move. */
export class MixturePanel {
  constructor(host, heightOf) {
    this.host = host;
    this.chart = new Chart(host);
    this.cloud = new Cloud(this.chart, heightOf);
    this.handles = new Handles(this.chart, (means) => host.send({ means }), new.target.handled);
    this.pins = new Pins(host, this.cloud);
    this.chart.onClick = (pixel) => (this.handles.next === null ? this.pins.click(pixel) : this.handles.place(pixel));
    host.memory.options ??= { rings: "sigmas", trails: true, truth: false };
  }

  get options() {
    return this.host.memory.options;
  }

  load(data) {
    this.data = data;
    this.chart.setAxes({ ...this.axes(), subject: data.subject });
    this.cloud.load(data);
    this.handles.load(rowsOf(data.means.at(0), data.names.length), { movable: data.movable, level: this.level });
    const tools = [
      ...this.tools(),
      ...(data.truth ? [this.option("truth", "Truth", "Show the groups that the data was drawn from, dashed")] : []),
      ...(data.movable ? [this.handles.button] : []),
      ...this.pins.load(data),
    ];
    this.host.tools.replaceChildren(...(data.tools ? tools : []));
    const hint = `The numbers mark where the ${this.handles.noun}s start. Drag one to run again from there.`;
    this.host.setNote(data.note, data.movable && this.host.isLive ? (data.pinnable ? PIN_HINT : hint) : "");
  }

  /** A switch, or with `choices` a menu, for one of the options. */
  option(name, label, choices) {
    const set = (value) => {
      this.options[name] = value;
      this.host.redraw();
    };
    const chosen = this.options[name];
    return Array.isArray(choices) ? menu(label, choices, chosen, set) : toggle(label, chosen, set, choices);
  }

  draw(moment) {
    this.cloud.draw(moment);
    this.chart.draw([...this.traces(moment), ...this.pins.traces()]);
    this.handles.draw(rowsOf(this.data.means.at(moment.parameters), this.data.names.length));
  }
}
