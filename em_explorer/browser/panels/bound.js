// L along one parameter. The E-step lifts a bound until it touches L, and the M-step slides to that bound's top.
import { number } from "../dom.js";
import { Chart } from "../player/chart.js";
import { between, halves, heightAt } from "../player/halves.js";
import { Handles } from "../player/handles.js";
import { Labels } from "../player/labels.js";
import { rowsOf } from "../player/mixture.js";
import { colour, faded, palette } from "../theme.js";

export default class Bound {
  constructor(host) {
    this.host = host;
    this.chart = new Chart(host);
    this.labels = new Labels(this.chart);
    this.handles = new Handles(this.chart, ([[start]]) => host.send(start));
    this.chart.onClick = (pixel) => host.send(this.chart.valueAt(pixel)[0]);
  }

  load(data) {
    const [low, high] = data.range;
    this.data = data;
    [this.x, this.heights] = [[...data.places], [...data.heights]];
    this.bounds = rowsOf(data.bounds, this.x.length);
    this.chart.setAxes({
      x: { title: data.axis, range: [this.x[0], this.x.at(-1)] },
      y: { title: "Log-likelihood", range: data.range },
      zoom: "",
    });
    this.handles.load([[data.path[0]]], { movable: true, level: low + 0.04 * (high - low) });
    this.host.setNote("", this.host.isLive ? "Drag the ① or click the chart to start somewhere else." : "");
  }

  draw(moment) {
    const { x, heights, bounds, labels } = this;
    const { path, range, climbed } = this.data;
    const { step, e, m } = halves(moment, bounds.length);
    const { text, background } = this.host.theme;
    const tint = colour(4);
    // A blend of two lower bounds is a lower bound too, so every frame is a true picture.
    const from = step ? bounds[step - 1] : bounds[0].map((height) => height - 1.2 * (climbed[0] - range[0]) - 5);
    const bound = bounds[step].map((height, at) => between(from[at], height, e));
    const place = between(path[step], path[step + 1], m);
    const [onBound, onCurve] = [bound, heights].map((curve) => heightAt(x, curve, place));
    const line = (y, style) => ({ x, y, mode: "lines", line: { ...style, simplify: false } });
    const stroke = (xs, ys, style) => ({ x: xs, y: ys, mode: "lines", line: style });
    const dots = (xs, ys, size, color) => ({
      x: xs,
      y: ys,
      mode: "markers",
      marker: { size, color, line: { color: background, width: 1.5 } },
    });
    this.chart.draw([
      ...bounds.slice(Math.max(step - 12, 0), step).map((y) => line(y, { color: faded(tint, 0.2), width: 1 })),
      stroke([place, place], [range[0], onCurve], { color: palette.neutral, width: 1, dash: "dot" }),
      line(heights, { color: text, width: 2.5 }),
      line(bound, { color: tint, width: 2.5 }),
      stroke([place, place], [step || m ? onBound : onCurve, onCurve], { color: colour(2), width: 4 }),
      dots([...path.slice(0, step + 1)], [...climbed.slice(0, step + 1)], 9, palette.neutral),
      dots([place], [onBound], 11, tint),
      dots([place], [onCurve], 13, colour(0)),
    ]);
    const peak = heights.indexOf(Math.max(...heights));
    const gap = this.chart.pixelY(onBound) - this.chart.pixelY(onCurve);
    const flank = bound.findLastIndex((height) => height > range[0] + 0.13 * (range[1] - range[0]));
    const isLeft = x[flank] > x.at(-1) - 0.3;
    const foot = isLeft ? bound.findIndex((height) => height > bound[flank]) : flank;
    labels.put("curve", "L(θ)", [x[peak], heights[peak]], "above");
    labels.put("bound", "B", [x[foot], bound[foot]], isLeft ? "right" : "left", tint);
    const ahead = path[step + 1] > path[step] ? "right" : "left";
    labels.put("gap", gap > 16 && (step || m) ? "KL" : "", [place, (onBound + onCurve) / 2], ahead, colour(2));
    this.handles.draw([[place]]);
    this.host.setReadout(`θ = ${number(path[moment.iteration])}, L = ${number(climbed[moment.iteration])}`);
  }
}
