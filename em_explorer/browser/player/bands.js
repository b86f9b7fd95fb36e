// Painting a series on canvases beneath a chart whose x counts steps: bands of probability, the values, and paths.
import { clamp, element, pixelRatio } from "../dom.js";
import { colour, faded, palette } from "../theme.js";

const BAND_OPACITY = 0.36;
export const STRIP_HEIGHT = 18;

/** A canvas over the whole panel, whose context counts pixels from the corner of the plotting area. */
export class Layer {
  constructor(chart) {
    this.chart = chart;
    this.canvas = element("canvas.em-dots");
    chart.plot.before(this.canvas);
  }

  cleared() {
    const { width, height } = this.chart.host;
    const scale = Math.ceil(pixelRatio());
    if (this.canvas.width !== width * scale || this.canvas.height !== height * scale) {
      Object.assign(this.canvas, { width: width * scale, height: height * scale });
      this.canvas.style.cssText = `width:${width}px;height:${height}px`;
    }
    const context = this.canvas.getContext("2d");
    context.reset();
    context.scale(scale, scale);
    context.translate(...this.chart.corner);
    return context;
  }
}

/** Cut the chart's width into whole pixels, as `[left, width, from, to]`: each shows the steps from `from` to `to`. */
export function slicesOf(chart, { first, values }) {
  const slices = [];
  const stepAt = (pixel) => clamp(Math.round(chart.valueAt([pixel, 0])[0]) - first, 0, values.length - 1);
  const [start, end] = [first - 0.5, first + values.length - 0.5].map((x) => clamp(chart.pixelX(x), 0, chart.size[0]));
  const crowded = chart.pixelX(1) - chart.pixelX(0) < 1;
  for (let pixel = Math.round(start); pixel < Math.round(end); pixel++) {
    const from = stepAt(crowded ? pixel : pixel + 0.5);
    if (slices.at(-1)?.[2] === from) slices.at(-1)[1]++;
    else slices.push([pixel, 1, from, crowded ? Math.max(stepAt(pixel + 1) - 1, from) : from]);
  }
  return slices;
}

/** Stack `shares`, (steps, k), from the floor up. Steps that share a pixel are averaged. */
export function paintBands(context, slices, shares, k, height, strength) {
  const floors = new Float64Array(slices.length);
  for (let state = 0; state < k; state++) {
    context.fillStyle = faded(colour(state), BAND_OPACITY * strength);
    slices.forEach(([left, width, from, to], at) => {
      let share = 0;
      for (let step = from; step <= to; step++) share += shares[k * step + state];
      const floor = Math.round(floors[at]);
      const top = Math.min(Math.round((floors[at] += (height * share) / (to - from + 1))), height);
      if (top > floor) context.fillRect(left, height - top, width, top - floor);
    });
  }
}

/** A path is `{name, states}`. With `marks` it is no path, but flags the steps to point out. */
export function paintPaths(context, slices, paths, theme) {
  Object.assign(context, { font: `12px ${theme.font}`, textAlign: "right", textBaseline: "middle" });
  paths.forEach(({ name, states, marks }, place) => {
    const [top, height] = [(place - paths.length) * STRIP_HEIGHT, STRIP_HEIGHT - 4];
    context.fillStyle = theme.text;
    context.fillText(name, -8, top + height / 2);
    for (const [left, width, from, to] of slices) {
      if (!marks) context.fillStyle = states[from] < 0 ? palette.neutral : colour(states[from]);
      if (!marks || marks.subarray(from, to + 1).includes(1)) context.fillRect(left, top, width, height);
    }
  });
}

/** The values as a line that breaks at gaps and between sequences. Categories are dots alone. */
export function paintValues(context, chart, { first, values, begins, levels }, theme) {
  const [width, height] = chart.size;
  const pitch = chart.pixelX(1) - chart.pixelX(0);
  const isJoined = (step) => !levels && step > 0 && !begins[step] && values[step] + values[step - 1] > -Infinity;
  const [line, dots, borders] = [new Path2D(), new Path2D(), new Path2D()];
  const radius = clamp(pitch / 2, 1.2, 2.6);
  const border = clamp(Math.floor((pitch * values.length) / begins.reduce((sum, one) => sum + one, 1) / 20), 1, 4);
  values.forEach((value, step) => {
    const [x, y] = [chart.pixelX(first + step), chart.pixelY(value)];
    if (begins[step] && step) borders.rect(Math.round(x - (pitch + border) / 2), 0, border, height);
    if (Number.isNaN(value)) return;
    line[isJoined(step) ? "lineTo" : "moveTo"](x, y);
    if (pitch < 5 && (isJoined(step) || isJoined(step + 1))) return;
    dots.moveTo(x + radius, y);
    dots.arc(x, y, radius, 0, 2 * Math.PI);
  });
  context.rect(0, 0, width, height);
  context.clip();
  context.fillStyle = theme.background;
  context.fill(borders);
  Object.assign(context, { fillStyle: theme.text, strokeStyle: theme.text, lineJoin: "round", globalAlpha: 0.85 });
  context.lineWidth = clamp(pitch / 2, 0.6, 1.2);
  context.stroke(line);
  context.fill(dots);
}
