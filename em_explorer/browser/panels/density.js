// A mixture in one dimension: the histogram, a kernel density estimate, each component and their sum.
import { MixturePanel, rowsOf } from "../player/mixture.js";
import { colour, faded, palette } from "../theme.js";

const STRIP = 0.11; // the share of the height, below zero, that holds the points
const LOWEST_WITH_A_LEGEND = 320;
const GOLDEN = 0.6180339887;
const evenly = (low, high, count) => Array.from({ length: count }, (_, at) => low + ((high - low) * at) / (count - 1));
const bell = (x, weight, mean, spread) =>
  (weight / (spread * Math.sqrt(2 * Math.PI))) * Math.exp(-(((x - mean) / spread) ** 2) / 2);

export const histogramTrace = ({ edges, heights }) => ({
  x: [...edges].flatMap((edge) => [edge, edge, edge]),
  y: [...edges].flatMap((_, bin) => [heights[bin - 1] ?? 0, 0, heights[bin] ?? 0]),
  name: "Histogram",
  mode: "lines",
  fill: "tozeroy",
  fillcolor: faded(palette.neutral, 0.16),
  line: { color: faded(palette.neutral, 0.3), width: 1, simplify: false },
});

export default class Density extends MixturePanel {
  level = 0;

  constructor(host) {
    super(host, (row) => -STRIP * this.chart.ranges[1][1] * (0.3 + 0.6 * ((row * GOLDEN) % 1)));
  }

  axes() {
    const { titles, ranges, top } = this.data;
    const { text } = this.host.theme;
    return {
      x: { title: titles[0], range: ranges[0] },
      y: { title: "Density", range: [-STRIP * top, top], nticks: 6, zeroline: true, zerolinecolor: faded(palette.neutral, 0.6) },
      zoom: "x",
      layout: { showlegend: this.data.tools && this.host.height > LOWEST_WITH_A_LEGEND, legend: { x: 1, xanchor: "right", y: 1, font: { color: text } } },
    };
  }

  tools() {
    return [];
  }

  traces({ parameters: time }) {
    const { data } = this;
    const [weights, means, spreads] = [data.weights, data.means, data.factors].map((track) => [...track.at(time)]);
    // Extra places around each mean keep a narrow component from slipping between the others.
    const near = means.flatMap((mean, j) => evenly(mean - 4 * spreads[j], mean + 4 * spreads[j], 33));
    const x = [...(data.places ?? [...evenly(...this.chart.ranges[0], 160), ...near].sort((a, b) => a - b))];
    const curves = data.curves
      ? rowsOf(data.curves.at(time), x.length)
      : weights.map((weight, j) => x.map((at) => bell(at, weight, means[j], spreads[j])));
    const noise = data.noise?.at(time)[0] ?? 0;
    const line = (y, style, more) => ({ x, y, mode: "lines", line: style, showlegend: false, ...more });
    const truth = this.options.truth && data.truth ? [...data.truth.weights] : [];
    return [
      histogramTrace(data),
      line([...data.estimate], { color: palette.neutral, width: 1.8, dash: "dot" }, {
        x: [...data.grid],
        name: "Kernel density estimate",
        showlegend: true,
      }),
      ...truth.map((weight, j) =>
        line(
          x.map((at) => bell(at, weight, data.truth.means[j], data.truth.factors[j])),
          { color: this.host.theme.text, width: 1.6, dash: "dash" },
          { name: "Truth" },
        ),
      ),
      ...curves.map((y, j) =>
        line(y, { color: colour(j), width: 2 }, { name: `Component ${j + 1}`, fill: "tozeroy", fillcolor: faded(colour(j), 0.2) }),
      ),
      line(
        x.map((_, at) => curves.reduce((sum, curve) => sum + curve[at], noise)),
        { color: this.host.theme.text, width: 2 },
        { name: "Mixture", showlegend: true },
      ),
    ];
  }
}
