// A basin map: a cell for each start, coloured by where it ends or by its iterations, under the path of the one played.
import { clamp, element, number, toggle } from "../dom.js";
import { Chart } from "../player/chart.js";
import { Handles } from "../player/handles.js";
import { rowsOf } from "../player/mixture.js";
import { runLines, underlay } from "../player/starts.js";
import { channels } from "../theme.js";

const RAMP = ["#FCF3B8", "#F9B45B", "#E4655B", "#9C3A86", "#3E2470"];
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const INK = "#16181d";
const mix = (from, to, share) => from.map((channel, at) => channel + share * (to[at] - channel));

function onRamp(share) {
  const place = share * (RAMP.length - 1);
  const stop = Math.min(Math.floor(place), RAMP.length - 2);
  return mix(channels(RAMP[stop]), channels(RAMP[stop + 1]), place - stop);
}

export default class Basins {
  constructor(host) {
    this.host = host;
    const chart = (this.chart = new Chart(host));
    this.fitCanvas = underlay(chart);
    this.handles = new Handles(chart, (means) => host.send(means));
    this.outline = element(".em-cell", { hidden: true });
    this.marker = element("button.em-handle.em-swept", { type: "button", "aria-label": "The start played: move it with the arrow keys" });
    this.marker.onkeydown = (event) => this.nudge(event);
    this.ramp = element(".em-ramp");
    chart.area.append(this.outline, this.marker);
    host.element.append(this.ramp);
    chart.onHover = () => this.hover();
    chart.onClick = (pixel) => this.choose(this.cellAt(pixel));
    const choose = (byIterations) => {
      host.memory.byIterations = byIterations;
      host.reload();
    };
    host.tools.append(toggle("Colour by iterations", Boolean(host.memory.byIterations), choose));
  }

  load(data) {
    const { chart, handles, host } = this;
    this.data = data;
    const [x, y] = data.titles.map((title, axis) => ({ title, range: data.ranges[axis], showgrid: false }));
    chart.setAxes({ x, y, zoom: "" });
    this.context = this.fitCanvas();
    this.paintCells();
    this.paintRows();
    handles.load(structuredClone(data.held), { movable: !data.small });
    handles.handles.forEach((handle, j) => (handle.style.display = data.moving.includes(j) ? "none" : ""));
    handles.draw();
    this.marker.textContent = data.held.length ? data.moving[0] + 1 : "●";
    this.mark(data.cell);
    host.element.parentElement.classList.toggle("em-lane", Boolean(data.small));
    host.element.parentElement.style.setProperty("--lane", data.small?.colour ?? "");
    if (data.small) return host.setReadout(data.small.share);
    const shades = `Darker cells take more iterations.${data.short.includes(1) ? " Dotted ones stop on the way." : ""}`;
    host.setNote(host.memory.byIterations ? "" : `${shades}${data.held.length > 1 && host.isLive ? " Drag the other means to redraw." : ""}`);
  }

  paintCells() {
    const { context, chart, ramp } = this;
    const { size, heading, short, iterations, outcomes } = this.data;
    const { byIterations } = this.host.memory;
    const [fewest, most] = [Math.min(...iterations), Math.max(...iterations)];
    const slowness = (count) => (Math.log1p(count) - Math.log1p(fewest)) / (Math.log1p(most) - Math.log1p(fewest) || 1);
    const edges = chart.size.map((side) => Array.from({ length: size + 1 }, (_, at) => Math.round((side * at) / size)));
    heading.forEach((outcome, cell) => {
      const share = slowness(iterations[cell]);
      const tint = byIterations ? onRamp(share) : mix([255, 255, 255], channels(outcomes[outcome].colour), 0.5 + 0.5 * share);
      const [column, row] = [cell % size, size - 1 - Math.floor(cell / size)];
      const [[left, right], [top, bottom]] = [edges[0].slice(column), edges[1].slice(row)];
      context.fillStyle = `rgb(${tint})`;
      context.fillRect(left, top, right - left, bottom - top);
      context.fillStyle = "#fff";
      if (short[cell]) context.fillRect((left + right) / 2 - 1.5, (top + bottom) / 2 - 1.5, 3, 3);
    });
    ramp.hidden = !byIterations;
    ramp.replaceChildren(`${fewest}`, element("i", { style: `background:linear-gradient(to right,${RAMP})` }), `${most} iterations`);
  }

  /** The data, as dots, or with one column as marks along both axes. */
  paintRows() {
    const { context, chart } = this;
    const { points } = this.data;
    context.fillStyle = `${INK}99`;
    for (const [x, y] of rowsOf(points, points.shape[1])) {
      if (y === undefined) {
        context.fillRect(chart.pixelX(x), chart.size[1] - 8, 1, 8);
        context.fillRect(0, chart.pixelY(x), 8, 1);
      } else {
        context.beginPath();
        context.arc(chart.pixelX(x), chart.pixelY(y), points.shape[0] > 300 ? 1.4 : 2.2, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }

  cellAt([left, top]) {
    const { size } = this.data;
    const [width, height] = this.chart.size;
    const [column, row] = [left / width, 1 - top / height].map((share) => clamp(Math.floor(share * size), 0, size - 1));
    return row * size + column;
  }

  centreOf(cell) {
    const { size } = this.data;
    const [width, height] = this.chart.size;
    return [(((cell % size) + 0.5) / size) * width, (1 - (Math.floor(cell / size) + 0.5) / size) * height];
  }

  mark(cell) {
    this.cell = cell;
    this.marker.style.translate = this.centreOf(cell).map((at) => `${at}px`).join(" ");
  }

  choose(cell) {
    if (!this.host.isLive) return;
    this.mark(cell);
    this.host.send(cell);
  }

  nudge(event) {
    if (!MOVES[event.key]) return;
    event.preventDefault();
    const { size } = this.data;
    const places = [this.cell % size, Math.floor(this.cell / size)];
    const [column, row] = places.map((at, axis) => clamp(at + MOVES[event.key][axis], 0, size - 1));
    this.choose(row * size + column);
  }

  hover() {
    const { chart, data, outline } = this;
    outline.hidden = !(chart.pointer && data);
    if (outline.hidden) return chart.showTip(null);
    const cell = this.cellAt(chart.pointer);
    const centre = this.centreOf(cell);
    const [width, height] = chart.size.map((side) => side / data.size);
    outline.style.cssText = `left:${centre[0] - width / 2}px;top:${centre[1] - height / 2}px;width:${width}px;height:${height}px`;
    const place = element("b", {}, `From (${chart.valueAt(centre).map((value) => number(value, 2)).join(", ")})`);
    chart.showTip(centre, place, ...runLines(data.outcomes[data.heading[cell]], data.iterations[cell], data.short[cell]));
  }

  draw({ parameters: time }) {
    const [x, y] = [0, 1].map((axis) => this.data.path.history(axis, time));
    this.chart.draw([
      { x, y, mode: "lines", line: { color: "#fff", width: 5 } },
      { x, y, mode: "lines", line: { color: INK, width: 2.2 } },
      { x: x.slice(-1), y: y.slice(-1), mode: "markers", marker: { size: 12, color: INK, line: { color: "#fff", width: 2 } } },
    ]);
  }
}
