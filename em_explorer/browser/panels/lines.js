// A mixture of regressions: points, and each component's line with the band that holds 95% of its rows.
import { MixturePanel, rowsOf } from "../player/mixture.js";
import { colour, faded } from "../theme.js";

const BAND = 1.96;

/** The height at x of the line through two points, given as x, y, x, y. */
const heightAt = ([x0, y0, x1, y1], x) => y0 + ((x - x0) * (y1 - y0)) / (x1 - x0);

export default class Lines extends MixturePanel {
  static handled = { noun: "line", each: 2 };

  axes() {
    const [x, y] = this.data.names.map((title, axis) => ({ title, range: this.data.ranges[axis] }));
    return { x, y };
  }

  tools() {
    this.options.bands ??= true;
    return [this.option("bands", "Bands", "Show where each line expects 95% of its rows")];
  }

  traces({ parameters: time }) {
    const [left, right] = this.chart.ranges[0];
    const deviations = this.data.deviations.at(time);
    return rowsOf(this.data.means.at(time), 4).flatMap((ends, j) => {
      const [first, last] = [left, right].map((x) => heightAt(ends, x));
      const reach = BAND * deviations[j];
      const band = {
        x: [left, right, right, left, left],
        y: [first - reach, last - reach, last + reach, first + reach, first - reach],
        mode: "lines",
        line: { width: 0, simplify: false },
        fill: "toself",
        fillcolor: faded(colour(j), 0.13),
      };
      const line = { x: [left, right], y: [first, last], mode: "lines", line: { color: colour(j), width: 2.6 } };
      return this.options.bands ? [band, line] : [line];
    });
  }
}
