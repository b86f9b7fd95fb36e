// A mixture in two dimensions, with the lines along which the likeliest component changes.
import { scoreRows } from "../player/cloud.js";
import { between } from "../player/halves.js";
import Scatter from "./scatter.js";

const CELL_PIXELS = 7;

/** Marching squares on `scores`, (rows × columns, k), as segments that are separated by nulls. */
function borders(places, scores, columns, k) {
  const best = Array.from({ length: scores.length / k }, (_, node) => {
    let top = 0;
    for (let j = 1; j < k; j++) if (scores[k * node + j] > scores[k * node + top]) top = j;
    return top;
  });
  const crossing = (from, to) => {
    const [here, there] = [from, to].map((node) => scores[k * node + best[from]] - scores[k * node + best[to]]);
    return [0, 1].map((axis) => between(places[2 * from + axis], places[2 * to + axis], here / (here - there)));
  };
  const [x, y] = [[], []];
  for (let node = 0; node + columns + 1 < best.length; node++) {
    const same = [1, columns, columns + 1].every((offset) => best[node + offset] === best[node]);
    if (same || (node + 1) % columns === 0) continue;
    const ring = [node, node + 1, node + columns + 1, node + columns, node];
    const crossed = [0, 1, 2, 3].filter((side) => best[ring[side]] !== best[ring[side + 1]]);
    const ends = crossed.map((side) => crossing(ring[side], ring[side + 1]));
    for (const end of ends.slice(1)) {
      x.push(ends[0][0], end[0], null);
      y.push(ends[0][1], end[1], null);
    }
  }
  return { x, y };
}

export default class Boundaries extends Scatter {
  load(data) {
    Object.assign(this.options, { rings: data.rings, trails: true });
    super.load(data);
    this.host.tools.replaceChildren();
  }

  traces(moment) {
    const { data, chart } = this;
    const [columns, rows] = chart.size.map((side) => Math.ceil(side / CELL_PIXELS) + 1);
    if (this.gridOf !== chart.layout) {
      const nodes = Array.from({ length: rows * columns }, (_, node) => [node % columns, Math.floor(node / columns)]);
      this.grid = Float64Array.from(nodes.flatMap((node) => chart.valueAt(node.map((at) => at * CELL_PIXELS))));
      this.grid.shape = [rows * columns, 2];
      this.gridOf = chart.layout;
    }
    const time = moment.responsibilities;
    const scores = new Float64Array(rows * columns * data.weights.size);
    scoreRows(this.grid, data.weights.at(time), data.means.at(time), data.factors.at(time), scores);
    const lines = time < 0 ? { x: [], y: [] } : borders(this.grid, scores, columns, data.weights.size);
    const iteration = Math.min(moment.iteration, data.agreements.length - 1);
    this.host.setReadout(`${data.agreements[iteration].toFixed(1)}% in their true group`);
    return [{ ...lines, mode: "lines", line: { color: this.host.theme.text, width: 1.2 } }, ...super.traces(moment)];
  }
}
