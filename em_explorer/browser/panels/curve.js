// Curves against the iteration that draw themselves. Plotly draws them once, and each frame only uncovers more.
import { clamp, element, number, swatch, toggle } from "../dom.js";
import { Chart } from "../player/chart.js";
import { uncoverTo } from "../player/glide.js";
import { iterationAxis } from "../player/iterations.js";
import { faded, palette, plotlyText } from "../theme.js";

const MOST_MARKED = 60;
const MOST_EVENLY_SPACED = 100;

export default class Curve {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
    this.heads = element(".em-heads");
    this.keys = element(".em-keys");
    this.chart.area.prepend(this.heads, this.keys);
    this.chart.onHover = () => this.hover();
    this.chart.onClick = (pixel) => host.clock.seek(this.iterationAt(pixel));
  }

  load(data) {
    const { host, chart } = this;
    const { memory, theme } = host;
    this.data = data;
    this.scale = data.scales[memory.other && data.scales.length > 1 ? 1 : 0];
    this.colours = data.lines.map((line) => line.colour ?? theme.text);
    const { title, range, log, note } = this.scale;
    const last = Math.max(...data.lines.map(({ values }) => values.length - 1), 1);
    // Under a log scale the iterations stay even, so that linear convergence is a straight line.
    this.axis = iterationAxis(last, !log && last > MOST_EVENLY_SPACED);
    chart.setAxes({
      x: this.axis.settings,
      y: { title, range, ...(log ? { type: "log", dtick: Math.ceil((range[1] - range[0]) / 8) } : {}) },
      zoom: "",
      layout: { ...this.threshold(), ...(log ? { margin: { l: 66 } } : {}) },
    });
    chart.draw(this.traces());
    this.heads.replaceChildren(...this.colours.map((colour) => element(".em-head", { style: `background:${colour}` })));
    const keys = data.lines.map((_, index) => element("span.em-key", { style: `--line-colour:${this.colours[index]}` }));
    this.keys.replaceChildren(...(keys.length > 1 ? keys : []));
    this.keys.classList.toggle("em-high", log);
    host.setNote(note);
    if (this.switch?.textContent === data.scales[1]?.label) return;
    const choose = (other) => {
      memory.other = other;
      host.reload();
    };
    this.switch = data.scales[1] && toggle(data.scales[1].label, Boolean(memory.other), choose, data.scales[1].help);
    host.tools.replaceChildren(this.switch ?? "");
  }

  threshold() {
    const { threshold } = this.data;
    if (!threshold) return {};
    const line = { color: palette.neutral, width: 1.5, dash: "dash" };
    const label = { text: `  ${plotlyText(threshold.label)}`, textposition: "start", yanchor: "bottom", padding: 4 };
    return { shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: threshold.value, y1: threshold.value, line, label }] };
  }

  traces() {
    const single = this.data.lines.length === 1;
    return this.data.lines.flatMap(({ dash }, index) => {
      const y = this.scale.values[index].slice();
      const x = Array.from(y, (_, iteration) => this.axis.place(iteration));
      const color = this.colours[index];
      const mode = y.length <= MOST_MARKED && single ? "lines+markers" : "lines";
      const floor = this.scale.range[0];
      const shade = { x, y: y.map(() => floor), mode: "none", fill: "tonexty", fillcolor: faded(palette.neutral, 0.12) };
      const curve = { x, y, mode, line: { color, dash, width: 2.2 }, marker: { size: 5 } };
      return single && !this.scale.log ? [curve, shade] : [curve];
    });
  }

  draw({ parameters: time, iteration }) {
    const { chart, scale, data } = this;
    uncoverTo(chart, this.pixelOf(time) + 0.5);
    scale.values.forEach((values, index) => {
      const at = Math.min(time, values.length - 1);
      const [from, to] = [Math.floor(at), Math.ceil(at)].map((step) => (scale.log ? Math.log10(values[step]) : values[step]));
      const top = chart.pixelY(from + (at % 1) * (to - from));
      const head = this.heads.children[index];
      head.hidden = !Number.isFinite(top);
      head.style.translate = `${this.pixelOf(at)}px ${clamp(top, 0, chart.size[1])}px`;
    });
    const readings = data.lines.map((line) => this.reading(line, iteration));
    this.host.setReadout(readings.length === 1 ? `${data.symbol} = ${readings[0]}` : "");
    [...this.keys.children].forEach((key, index) => {
      const { name, dash } = data.lines[index];
      key.textContent = `${{ solid: "━━", dot: "┅┅" }[dash] ?? "╸╸"} ${name}: ${readings[index]}`;
    });
  }

  /** Between two iterations the line is straight, whatever the axis. */
  pixelOf(time) {
    const [from, to] = [Math.floor(time), Math.ceil(time)].map(this.axis.place);
    return this.chart.pixelX(from + (time % 1) * (to - from));
  }

  iterationAt(pixel) {
    return clamp(Math.round(this.axis.iterationAt(this.chart.valueAt(pixel)[0])), 0, this.host.clock.last);
  }

  reading({ values }, iteration) {
    return number(values[Math.min(iteration, values.length - 1)], this.data.decimals);
  }

  hover() {
    const { chart, data } = this;
    if (!chart.pointer || !data) return chart.showTip(null);
    const iteration = this.iterationAt(chart.pointer);
    const lines = data.lines.map((line, index) => {
      const name = element("span", {}, swatch(this.colours[index]), line.name || data.symbol);
      return element(".em-line", {}, name, element("b", {}, this.reading(line, iteration)));
    });
    const hint = element(".em-muted", {}, "Click to go there");
    chart.showTip(chart.pointer, element("b", {}, `Iteration ${iteration}`), ...lines, hint);
  }
}
