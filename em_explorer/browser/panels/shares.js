// Each component's weight along a covariate.
import { Chart } from "../player/chart.js";
import { rowsOf } from "../player/mixture.js";
import { colour, plotlyText } from "../theme.js";

export default class Shares {
  constructor(host) {
    this.chart = new Chart(host);
  }

  load(data) {
    const { name, places, levels } = (this.data = data);
    const named = { range: [-0.3, levels.length - 0.7], tickvals: [...places], ticktext: levels.map(plotlyText) };
    this.chart.setAxes({
      x: { title: name, range: [places[0], places.at(-1)], ...(levels.length ? named : {}) },
      y: { title: "Weight", range: [0, 1], nticks: 4 },
      zoom: "",
    });
  }

  draw({ parameters: time }) {
    const { places, levels, shares } = this.data;
    const mode = levels.length ? "lines+markers" : "lines";
    const curve = (y, j) => ({ x: [...places], y, mode, line: { color: colour(j), width: 2.2 } });
    this.chart.draw(rowsOf(shares.at(time), places.length).map(curve));
  }
}
