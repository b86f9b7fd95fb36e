// L and B along the line of one step. Heights are shares of that step's gain, so the axes suit every step.
import { number } from "../dom.js";
import { Chart } from "../player/chart.js";
import { Labels } from "../player/labels.js";
import { rowsOf } from "../player/mixture.js";
import { colour } from "../theme.js";

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const theta = (iteration) => `θ⁽${[...String(iteration)].map((digit) => RAISED[digit]).join("")}⁾`;

export default class Step {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
    this.labels = new Labels(this.chart);
  }

  load(data) {
    this.data = data;
    [this.heights, this.bounds] = [data.heights, data.bounds].map((flat) => rowsOf(flat, data.shares.length));
    const marked = (ticktext) => ({ tickvals: [0, 1], ticktext });
    const range = [data.shares[0], data.shares.at(-1)];
    this.chart.setAxes({
      x: { title: "The line through the step", range, ...marked(["θ⁽ⁱ⁾", "θ⁽ⁱ⁺¹⁾"]) },
      y: { range: [-0.5, 1.9], ...marked(["L(θ⁽ⁱ⁾)", "L(θ⁽ⁱ⁺¹⁾)"]) },
      zoom: "",
      layout: { margin: { l: 62 } },
    });
    this.host.setNote(data.note);
  }

  draw(moment) {
    const { data, labels } = this;
    const frame = Math.max(data.iterations.findLastIndex((iteration) => iteration <= moment.iteration), 0);
    const [whole, ofQ] = [data.gains[frame], data.gainsOfQ[frame]];
    const top = ofQ / whole;
    const { text } = this.host.theme;
    const curve = (heights, color) => {
      const kept = [...data.shares.keys()].filter((at) => Number.isFinite(heights[at]));
      const [x, y] = [kept.map((at) => data.shares[at]), kept.map((at) => Math.max(heights[at], -50))];
      return { x, y, mode: "lines", line: { color, width: 2.5, simplify: false } };
    };
    const rise = (y, color) => ({ x: [1, 1], y, mode: "lines", line: { color, width: 5 } });
    const [ofL, ofB] = [curve(this.heights[frame], text), curve(this.bounds[frame], colour(4))];
    this.chart.draw([
      ofL,
      ofB,
      rise([0, top], colour(4)),
      rise([top, 1], colour(2)),
      { x: [0, 1], y: [0, 1], mode: "markers", marker: { size: 11, color: text } },
    ]);
    const reach = ofB.x.at(-1) > 1.7 ? 1.7 : 0.7;
    const late = ({ x, y }) => {
      const found = x.findLastIndex((share, at) => share < reach && y[at] > -0.3 && y[at] < 1.7);
      return [x[found], y[found]];
    };
    labels.put("curve", "L", late(ofL), "above");
    labels.put("bound", "B", late(ofB), "below", colour(4));
    labels.put("q", `ΔQ = ${number(ofQ, 4)}`, [1, top / 2], "right", colour(4));
    labels.put("kl", `KL = ${number(whole - ofQ, 4)}`, [1, (1 + top) / 2], "right", colour(2));
    const iteration = data.iterations[frame];
    this.host.setReadout(`${theta(iteration - 1)} → ${theta(iteration)}: ΔL = ${number(whole, 4)}`);
  }
}
