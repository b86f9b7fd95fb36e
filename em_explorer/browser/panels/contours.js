// A path over the contours of L in two parameters, with the ellipse in which the bound promises a gain.
import { number } from "../dom.js";
import { Chart } from "../player/chart.js";
import { between, halves } from "../player/halves.js";
import { Handles } from "../player/handles.js";
import { rowsOf } from "../player/mixture.js";
import { colour, faded, palette } from "../theme.js";

const ANGLES = Array.from({ length: 65 }, (_, at) => (2 * Math.PI * at) / 64);

export default class Contours {
  constructor(host) {
    this.host = host;
    // Contours are slow to draw, so they lie on a chart of their own that no frame touches.
    this.map = new Chart(host);
    this.chart = new Chart(host);
    this.handles = new Handles(this.chart, ([start]) => host.send(start));
    this.chart.onClick = (pixel) => host.send(this.chart.valueAt(pixel));
  }

  load(data) {
    this.data = data;
    this.path = rowsOf(data.path, 2);
    const places = [...data.places];
    const [x, y] = data.axes.map((title) => ({ title, range: [places[0], places.at(-1)], showgrid: false }));
    this.map.setAxes({ x, y, zoom: "" });
    this.chart.setAxes({ x: { ...x, visible: false }, y: { ...y, visible: false }, zoom: "" });
    // Levels lie at squares below the top, which spaces them evenly round a summit.
    const top = Math.max(...data.heights);
    const z = rowsOf(data.heights.map((height) => -Math.sqrt(top - height)), places.length);
    const colorscale = [[0, faded(colour(0), 0)], [0.5, faded(colour(0), 0.12)], [1, faded(colour(0), 0.6)]];
    const line = { color: faded(palette.neutral, 0.55), width: 0.8 };
    const contours = { start: -31.78, end: -0.5, size: 0.92, coloring: "heatmap" };
    const shading = { zmin: -14, zmax: 0, colorscale, showscale: false };
    this.map.draw([{ type: "contour", x: places, y: places, z, line, contours, ...shading }]);
    this.handles.load([[...this.path[0]]], { movable: true });
    const [handle] = this.handles.handles;
    Object.assign(handle, { textContent: "✥", title: "Drag the start", ariaLabel: "Start" });
    this.host.setNote(`Stronger blue is higher.${this.host.isLive ? " Drag the start or click the map." : ""}`);
  }

  draw(moment) {
    const { path, data } = this;
    const { step, e, m } = halves(moment, path.length - 1);
    const { text, background } = this.host.theme;
    const place = [0, 1].map((axis) => between(path[step][axis], path[step + 1][axis], m));
    const across = (places) => ({ x: places.map(([x]) => x), y: places.map(([, y]) => y) });
    const ring = [Math.cos, Math.sin].map((wave, axis) => {
      const [from, centre, radius] = [path[step][axis], path[step + 1][axis], data.radii[2 * step + axis]];
      return ANGLES.map((angle) => between(from, centre + radius * wave(angle), e));
    });
    const way = across([...path.slice(0, step + 1), place]);
    const line = { color: colour(4), width: 2, simplify: false };
    this.chart.draw([
      { x: ring[0], y: ring[1], mode: "lines", line, fill: "toself", fillcolor: faded(colour(4), 0.16) },
      { ...way, mode: "lines+markers", line: { color: text, width: 2 }, marker: { size: 6 } },
      { ...across([place]), mode: "markers", marker: { size: 12, color: text, line: { color: background, width: 2 } } },
    ]);
    this.handles.draw([place]);
    this.host.setReadout(`L = ${number(data.climbed[moment.iteration])}`);
  }
}
