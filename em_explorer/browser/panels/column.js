// A column of any family: its histogram, each component's curve, and their sum.
import { Chart } from "../player/chart.js";
import { rowsOf } from "../player/mixture.js";
import { colour, faded } from "../theme.js";
import { histogramTrace } from "./density.js";

export default class Column {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
  }

  load(data) {
    this.data = data;
    this.chart.setAxes({
      x: { title: data.column, range: [data.edges[0], data.edges.at(-1)] },
      y: { title: data.measure, range: [0, data.top], nticks: 6 },
      subject: data.subject,
      zoom: "x",
    });
    this.host.setNote("", data.about);
  }

  draw({ parameters: time }) {
    const { places, curves } = this.data;
    const x = [...places];
    const parts = rowsOf(curves.at(time), x.length);
    const sum = x.map((_, at) => parts.reduce((total, y) => total + y[at], 0));
    const filled = (j) => ({ line: { color: colour(j), width: 2 }, fill: "tozeroy", fillcolor: faded(colour(j), 0.2) });
    this.chart.draw([
      histogramTrace(this.data),
      ...parts.map((y, j) => ({ x, y, mode: "lines", ...filled(j) })),
      { x, y: sum, mode: "lines", line: { color: this.host.theme.text, width: 2 } },
    ]);
  }
}
