// For each of some labels, one bar a component: shares, probabilities or means. `lengths` may draw each row on a scale of its own.
import { element, number, swatch } from "../dom.js";
import { Chart } from "../player/chart.js";
import { colour, plotlyText } from "../theme.js";

const LONGEST_LABEL = 28;
const MOST_KEYS = 8;
const shortened = (text) => (text.length > LONGEST_LABEL ? `${text.slice(0, 13)}…${text.slice(-14)}` : text);

const written = (value) => (Math.abs(value) < 1000 ? value.toFixed(3) : number(value, 4));

export default class Bars {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
    this.chart.onHover = () => this.hover();
  }

  load(data) {
    this.data = data;
    const labels = data.labels.map(shortened);
    const [rows, k] = data.values.shape;
    this.host.element.style.setProperty("--stacked-height", `${40 + rows * (12 + 6 * k)}px`);
    const left = 16 + 6.2 * Math.max(...labels.map((label) => label.length));
    this.chart.setAxes({
      x: { range: [0, 1.15], showticklabels: !data.lengths, showgrid: !data.lengths },
      y: {
        range: [-labels.length + 0.5, 0.5],
        tickvals: labels.map((_, row) => -row),
        ticktext: labels.map((label) => `${plotlyText(label)} `),
        showgrid: false,
      },
      zoom: "",
      layout: { margin: { l: Math.round(left), b: 24 }, bargap: 0.25, bargroupgap: 0.08 },
    });
    const keys = Array.from({ length: data.values.shape[1] }, (_, j) => element("span", {}, swatch(colour(j)), j + 1));
    this.host.tools.replaceChildren(...(keys.length <= MOST_KEYS ? keys : []));
    this.host.setNote(data.note);
  }

  draw({ parameters: time, iteration }) {
    const [rows, k] = this.data.values.shape;
    const values = (this.data.lengths ?? this.data.values).at(time);
    const roomy = this.chart.size[1] / (rows * k) > (this.data.lengths ? 7 : 15); // without an axis, numbers matter more
    this.exact = this.data.values.at(this.data.values.keptBy(iteration));
    const bars = Array.from({ length: k }, (_, j) => ({
      type: "bar",
      orientation: "h",
      x: this.data.labels.map((_, row) => values[k * row + j]),
      y: this.data.labels.map((_, row) => -row),
      text: roomy ? this.data.labels.map((_, row) => written(this.exact[k * row + j])) : undefined,
      textposition: "outside",
      cliponaxis: false,
      marker: { color: colour(j) },
    }));
    this.chart.draw(bars.reverse());
    this.hover();
  }

  hover() {
    const { chart, data } = this;
    const row = data && chart.pointer ? Math.round(-chart.valueAt(chart.pointer)[1]) : -1;
    if (data?.labels[row] === undefined) return chart.showTip(null);
    const k = data.values.shape[1];
    const lines = Array.from({ length: k }, (_, j) => {
      const name = element("span", {}, swatch(colour(j)), `${data.noun} ${j + 1}`);
      return element(".em-line", {}, name, element("b", {}, number(this.exact[k * row + j], 4)));
    });
    chart.showTip(chart.pointer, element("b", {}, data.labels[row]), ...lines);
  }
}
