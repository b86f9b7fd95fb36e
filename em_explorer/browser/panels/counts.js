// A column of counts: its histogram, each component's share of the probabilities, and their sum.
import { Chart } from "../player/chart.js";
import { rowsOf } from "../player/mixture.js";
import { colour, faded } from "../theme.js";
import { histogramTrace } from "./density.js";

export default class Counts {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
  }

  load(data) {
    this.data = data;
    this.chart.setAxes({
      x: { title: data.column, range: [data.edges[0], data.edges.at(-1)] },
      y: { title: "Probability", range: [0, data.top], nticks: 6 },
      subject: data.subject,
      zoom: "x",
    });
    this.host.setNote("", `Poisson distributions, each scaled by its ${data.noun}'s share, and their sum.`);
  }

  draw({ parameters: time }) {
    const { counts, curves } = this.data;
    const x = [...counts];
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
