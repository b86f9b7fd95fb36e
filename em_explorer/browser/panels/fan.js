// Every start's curve, in the colour of where it ends, with the run in the player drawn on top.
import { element } from "../dom.js";
import { Chart } from "../player/chart.js";
import { iterationAxis } from "../player/iterations.js";
import { runLines, underlay } from "../player/starts.js";
import { faded } from "../theme.js";

const HOVER_REACH = 14;

export default class Fan {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
    this.fitCanvas = underlay(this.chart);
    this.chart.onHover = () => this.hover();
    this.chart.onClick = (pixel) => this.nearest(pixel) !== null && host.send(this.nearest(pixel));
  }

  load(data) {
    const { chart } = this;
    this.data = data;
    this.hovered = null;
    this.axis = iterationAxis(Math.max(...data.iterations, 1), true);
    chart.setAxes({ x: this.axis.settings, y: { title: data.symbol, range: data.range }, zoom: "" });
    const context = (this.context = this.fitCanvas());
    const opacity = Math.min(0.7, 4 / Math.sqrt(data.names.length));
    data.heading.forEach((outcome, start) => {
      const { x, y } = this.curve(start);
      const tint = data.outcomes[outcome].colour;
      Object.assign(context, { strokeStyle: faded(tint, opacity), fillStyle: tint, lineWidth: 1.1 });
      context.beginPath();
      x.forEach((at, step) => context.lineTo(chart.pixelX(at), Math.min(chart.pixelY(y[step]), 1e5)));
      context.stroke();
      context.beginPath();
      context.arc(chart.pixelX(x.at(-1)), chart.pixelY(y.at(-1)), 2.2, 0, 2 * Math.PI);
      context.fill();
    });
  }

  curve(start) {
    const { marks, curves, iterations } = this.data;
    const count = marks.findIndex((mark) => mark >= iterations[start]) + 1;
    return {
      x: Array.from(marks.subarray(0, count), (mark) => this.axis.place(Math.min(mark, iterations[start]))),
      y: [...curves.subarray(start * marks.length, start * marks.length + count)],
    };
  }

  /** The start whose curve passes closest to a pixel. */
  nearest([left, top]) {
    const { chart, data } = this;
    let [found, least] = [null, HOVER_REACH];
    const [at] = chart.valueAt([left, top]);
    data.names.forEach((_, start) => {
      const { x, y } = this.curve(start);
      const next = x.findIndex((mark) => mark >= at);
      const step = next < 0 ? x.length - 1 : next;
      const share = next > 0 ? (x[step] - at) / (x[step] - x[step - 1]) : 0;
      const height = share ? y[step] + share * (y[step - 1] - y[step]) : y[step];
      const distance = Math.hypot(next > 0 ? 0 : chart.pixelX(x[step]) - left, chart.pixelY(height) - top);
      if (distance < least) [found, least] = [start, distance];
    });
    return found;
  }

  hover() {
    const { chart, data } = this;
    const start = data && chart.pointer ? this.nearest(chart.pointer) : null;
    if (start === null) chart.showTip(null);
    else {
      const lines = runLines(data.outcomes[data.heading[start]], data.iterations[start], data.short[start]);
      chart.showTip(chart.pointer, element("b", {}, data.names[start]), ...lines);
    }
    if (start === this.hovered) return;
    this.hovered = start;
    this.host.redraw();
  }

  draw({ parameters: time }) {
    const { values, colour } = this.data.chosen;
    const { text, background } = this.host.theme;
    const at = Math.min(time, values.length - 1);
    const whole = Math.floor(at);
    const y = [...values.subarray(0, whole + 1), values[whole] + (at - whole) * (values[Math.ceil(at)] - values[whole])];
    const x = y.map((_, step) => this.axis.place(Math.min(step, at)));
    const hovered = this.hovered === null ? [] : [{ ...this.curve(this.hovered), mode: "lines", line: { color: text, width: 1.5 } }];
    this.chart.draw([
      ...hovered,
      { x, y, mode: "lines", line: { color: background, width: 6 } },
      { x, y, mode: "lines", line: { color: text, width: 3 } },
      { x: x.slice(-1), y: y.slice(-1), mode: "markers", marker: { size: 12, color: colour, line: { color: text, width: 2 } } },
    ]);
  }
}
