// A series over bands of state probability, with any paths of states in strips above it.
import { clamp, element, menu, number, swatch } from "../dom.js";
import { Layer, paintBands, paintPaths, paintValues, slicesOf, STRIP_HEIGHT } from "../player/bands.js";
import { Chart } from "../player/chart.js";
import { colour, plotlyText } from "../theme.js";

const MOST_STATES_LISTED = 8;
const MOST_LEVELS_NAMED = 12;
const LONGEST_LEVEL = 11;
const shortened = (text) => (text.length > LONGEST_LEVEL ? `${text.slice(0, LONGEST_LEVEL - 1)}…` : text);

/** Steps are evenly spaced, as the model sees them. Ticks name the sequences in view, or within one, its times. */
class StepChart extends Chart {
  frame() {
    const { memory, width } = this.host;
    const { first, times, ids, begins, by, within } = this.series;
    const [low, high] = memory.zoomed?.[0] ?? memory.home[0];
    const seen = [...begins.keys()].filter((step) => first + step >= low && first + step <= high);
    const starts = seen.filter((step, at) => begins[step] || !at);
    const labels = ids && starts.length > 1 ? ids.map(shortened) : times;
    const ticks = { title: by ?? "Step", tickvals: undefined, ticktext: undefined };
    if (labels) {
      const least = ((high - low) * (24 + 7 * Math.max(...labels.map((label) => label.length)))) / width;
      const steps = labels === times ? evenTicks(seen, least) : middles([...starts, seen.at(-1) + 1], least);
      ticks.tickvals = steps.map((step) => first + step);
      ticks.ticktext = steps.map((step) => plotlyText(labels[step]));
      if (labels !== times) ticks.title = within;
    }
    Object.assign(this.axes[0], ticks);
    super.frame();
  }
}

function evenTicks(steps, least) {
  const power = 10 ** Math.max(Math.floor(Math.log10(least)), 0);
  const stride = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  return steps.filter((step) => step % stride === 0);
}

/** The middle of each stretch between `edges`, leaving out those nearer than `least` to the one before. */
function middles(edges, least) {
  const kept = [];
  for (let at = 1; at < edges.length; at++) {
    const middle = Math.floor((edges[at - 1] + edges[at] - 1) / 2);
    if (!(middle - kept.at(-1) < least)) kept.push(middle);
  }
  return kept;
}

export default class Series {
  constructor(host) {
    this.host = host;
    this.chart = new StepChart(host);
    [this.bands, this.values] = [new Layer(this.chart), new Layer(this.chart)];
    this.chart.onHover = () => this.hover();
  }

  load(data) {
    const { first, values, levels, paths } = (this.chart.series = this.data = data);
    const stride = Math.ceil((levels?.length ?? 0) / MOST_LEVELS_NAMED);
    const named = [...(levels ?? []).keys()].filter((level) => level % stride === 0);
    const ticks = { tickvals: named, ticktext: named.map((level) => plotlyText(shortened(levels[level]))) };
    const wide = levels?.some((level) => level.length > 4) || Math.max(...data.range.map(Math.abs)) >= 1e5;
    this.chart.setAxes({
      x: { range: [first - 0.5, first + values.length - 0.5], showgrid: false, tickangle: 0 },
      y: { title: data.column, range: data.range, showgrid: false, ...(levels ? ticks : { nticks: 6 }) },
      subject: data.subject,
      zoom: "x",
      layout: { margin: { l: wide ? 104 : 66, t: 2 + STRIP_HEIGHT * paths.length, b: 40 } },
    });
    this.host.tools.replaceChildren(...this.tools());
    this.host.setNote(data.note, "A band's height is that state's probability. Drag across the chart to zoom.");
  }

  tools() {
    const { columns, column, first, total, values, shares } = this.data;
    const k = shares.shape[1];
    const keys = Array.from({ length: k > MOST_STATES_LISTED ? 0 : k }, (_, j) =>
      element("span.em-state", {}, swatch(colour(j)), j && k > 3 ? j + 1 : `State ${j + 1}`),
    );
    if (!this.host.isLive) return keys;
    const choices = columns.map((name) => [name, name]);
    const chooser = menu("Column shown", choices, column, (name) => this.host.send({ column: name }));
    const slider = element("input.em-window", {
      type: "range",
      min: 1,
      max: total - values.length + 1,
      value: first,
      title: "Move along the series",
      "aria-label": "First step drawn",
      onchange: () => this.host.send({ first: Number(slider.value) }),
    });
    return [...keys, ...(columns.length > 1 ? [chooser] : []), ...(total > values.length ? [slider] : [])];
  }

  draw({ responsibilities: time, parameters }) {
    const { chart, data, host } = this;
    if (this.layout !== chart.layout) {
      Object.assign(this, { layout: chart.layout, slices: slicesOf(chart, data) });
      const context = this.values.cleared();
      paintPaths(context, this.slices, data.paths, host.theme);
      paintValues(context, chart, data, host.theme);
    }
    this.time = data.shares.last ? time : 0;
    const [k, strength] = [data.shares.shape[1], clamp(this.time + 1, 0, 1)];
    paintBands(this.bands.cleared(), this.slices, data.shares.at(time), k, chart.size[1], strength);
    const centres = [...(data.centres?.at(parameters) ?? [])].map((centre, j) => ({
      x: [...chart.ranges[0]],
      y: [centre, centre],
      mode: "lines",
      line: { color: colour(j), width: 2 },
    }));
    chart.draw(centres);
    this.hover();
  }

  hover() {
    const { chart, data } = this;
    const step = data && chart.pointer ? Math.round(chart.valueAt(chart.pointer)[0]) - data.first : -1;
    if (data?.values[step] === undefined) return chart.showTip(null);
    const line = (name, value) => element(".em-line", {}, element("span", {}, ...name), element("b", {}, value));
    const value = data.values[step];
    const written = data.levels?.[value] ?? number(value, Number.isInteger(value) ? 0 : 3);
    const stateOf = ({ states, words }) => words?.[step] ?? `State ${states[step] + 1}`;
    chart.showTip(
      chart.pointer,
      element("b", {}, `Row ${data.rows[step] + 1}`),
      ...(data.ids ? [line([data.within], data.ids[step])] : []),
      ...(data.times ? [line([data.by], data.times[step])] : []),
      line([data.column], Number.isNaN(value) ? "a gap" : written),
      ...data.paths.filter(({ marks }) => !marks).map((path) => line([path.name], stateOf(path))),
      ...(this.time < 0 ? [] : this.sharesAt(step, line)),
    );
  }

  sharesAt(step, line) {
    const { shares: track } = this.data;
    const [k, iteration] = [track.shape[1], track.keptBy(this.time)];
    const shares = [...track.at(iteration).subarray(k * step, k * (step + 1))];
    const least = shares.toSorted((a, b) => b - a)[MOST_STATES_LISTED] ?? -1;
    const listed = (share, j) => line([swatch(colour(j)), `State ${j + 1}`], share.toFixed(2));
    return [
      element(".em-muted", {}, track.last ? `Probabilities at iteration ${iteration}` : "Probabilities"),
      ...shares.flatMap((share, j) => (share > least ? [listed(share, j)] : [])),
    ];
  }
}
