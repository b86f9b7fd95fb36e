// The rows of the data as dots, each in the blend of its responsibilities, with the numbers on hover.
import { clamp, element, number, swatch } from "../dom.js";
import { channels, colour, palette } from "../theme.js";
import { Dots } from "./dots.js";

const HOVER_REACH = 12;
const MOST_SHARES_LISTED = 8;

/** ln(weight × density) less a constant, (n, K), for complete rows in one or two dimensions, from Cholesky factors. */
export function scoreRows(points, weights, means, factors, into) {
  const [n, d] = points.shape;
  const k = weights.length;
  const heights = weights.map((weight, j) =>
    d === 1 ? Math.log(weight / factors[j]) : Math.log(weight / factors[4 * j] / factors[4 * j + 3]),
  );
  for (let row = 0; row < n; row++) {
    for (let j = 0; j < k; j++) {
      const u = (points[d * row] - means[d * j]) / factors[d * d * j];
      const v = d === 1 ? 0 : (points[2 * row + 1] - means[2 * j + 1] - factors[4 * j + 2] * u) / factors[4 * j + 3];
      into[k * row + j] = heights[j] - (u * u + v * v) / 2;
    }
  }
}

/** The same rows' responsibilities. */
function shareOut(points, weights, means, factors, into) {
  const k = weights.length;
  scoreRows(points, weights, means, factors, into);
  for (let first = 0; first < into.length; first += k) {
    let [highest, total] = [-Infinity, 0];
    for (let at = first; at < first + k; at++) highest = Math.max(highest, into[at]);
    for (let at = first; at < first + k; at++) total += into[at] = Math.exp(into[at] - highest);
    for (let at = first; at < first + k; at++) into[at] /= total;
  }
}

export class Cloud {
  /** In one dimension, `heightOf(row)` gives a dot's place up the chart. */
  constructor(chart, heightOf) {
    Object.assign(this, { chart, heightOf, dots: new Dots(chart), ring: element(".em-ring", { hidden: true }) });
    chart.area.append(this.ring);
    chart.onHover = () => this.hover();
  }

  load(data) {
    const n = data.points.shape[0];
    const [k] = data.weights.shape;
    const sharers = data.responsibilities?.shape[1] ?? k;
    const room = Math.sqrt((this.chart.size[0] * this.chart.size[1] * (this.heightOf ? 0.1 : 1)) / n);
    const radius = clamp(0.6 + room / 8, 1.3, 4);
    this.data = data;
    this.places = data.points.slice();
    this.shares = new Float64Array(n * sharers);
    this.tints = Array.from({ length: sharers }, (_, j) => (j < k ? colour(j) : palette.neutral));
    this.look = {
      pixels: new Float32Array(2 * n),
      colours: new Float32Array(3 * n),
      radii: Float32Array.from({ length: n }, (_, row) => clamp(radius * (data.sizes?.[row] ?? 1), 1, 14)),
      hollow: new Uint8Array(n),
      opacity: n > 4000 ? 0.65 : 0.82,
    };
    for (const row of data.incomplete ?? []) this.look.hollow[row] = 1;
  }

  draw({ responsibilities: time }) {
    const { data, shares, places, chart } = this;
    const { pixels, colours } = this.look;
    const [n, d] = data.points.shape;
    this.time = time;
    if (data.responsibilities) data.responsibilities.at(time, shares);
    else shareOut(data.points, data.weights.at(time), data.means.at(time), data.factors.at(time), shares);
    data.expected?.at(time).forEach((value, at) => (places[d * data.incomplete[Math.floor(at / d)] + (at % d)] = value));

    const strength = clamp(time + 1, 0, 1);
    const tints = this.tints.flatMap(channels);
    const grey = channels(palette.neutral);
    const k = this.tints.length;
    for (let row = 0; row < n; row++) {
      pixels[2 * row] = chart.pixelX(places[d * row]);
      pixels[2 * row + 1] = chart.pixelY(d === 1 ? this.heightOf(row) : places[2 * row + 1]);
      for (let channel = 0; channel < 3; channel++) {
        let blend = 0;
        for (let j = 0; j < k; j++) blend += shares[k * row + j] * tints[3 * j + channel];
        colours[3 * row + channel] = strength * blend + (1 - strength) * grey[channel];
      }
    }
    this.dots.paint(this.look);
    this.hover();
  }

  nearest([left, top]) {
    const { pixels } = this.look;
    let [found, least] = [null, HOVER_REACH ** 2];
    for (let row = 0; 2 * row < pixels.length; row++) {
      const distance = (pixels[2 * row] - left) ** 2 + (pixels[2 * row + 1] - top) ** 2;
      if (distance < least) [found, least] = [row, distance];
    }
    return found;
  }

  hover() {
    const row = this.data && this.chart.pointer ? this.nearest(this.chart.pointer) : null;
    this.ring.hidden = row === null;
    if (row === null) return this.chart.showTip(null);
    const { data } = this;
    const pixel = [...this.look.pixels.subarray(2 * row, 2 * row + 2)];
    const line = (name, value) => element(".em-line", {}, element("span", {}, ...name), element("b", {}, value));
    this.ring.style.cssText = `left:${pixel[0]}px;top:${pixel[1]}px`;
    this.chart.showTip(
      pixel,
      element("b", {}, `Row ${data.rows[row] + 1}${this.look.hollow[row] ? ", at its expected place" : ""}`),
      ...data.names.map((name, axis) => line([name], number(this.places[data.names.length * row + axis]))),
      ...(data.frequencies ? [line(["Counted"], `${data.frequencies[row]}×`)] : []),
      ...(this.time < 0 ? [] : this.sharesOf(row, line)),
    );
  }

  sharesOf(row, line) {
    const { responsibilities: sent, weights } = this.data;
    const k = this.tints.length;
    const iteration = sent?.keptBy(this.time);
    const shares = [...(sent?.at(iteration) ?? this.shares).subarray(k * row, k * (row + 1))];
    const least = shares.toSorted((a, b) => b - a)[MOST_SHARES_LISTED] ?? -1;
    const name = (j) => [swatch(this.tints[j]), j < weights.size ? `${this.data.noun} ${j + 1}` : "Noise"];
    return [
      element(".em-muted", {}, sent ? `Responsibilities at iteration ${iteration}` : "Responsibilities"),
      ...shares.flatMap((share, j) => (share > least ? [line(name(j), share.toFixed(sent ? 2 : 3))] : [])),
    ];
  }
}
