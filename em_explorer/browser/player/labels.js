// Words that follow places on a chart. Plotly's own text would force a full redraw on each frame.
import { element, setText } from "../dom.js";

const SHIFTS = { above: "-50%, -125%", below: "-50%, 25%", left: "calc(-100% - 8px), -50%", right: "8px, -50%" };

export class Labels {
  made = new Map();

  constructor(chart) {
    this.chart = chart;
  }

  /** With no text, or off the chart, the label is hidden. */
  put(name, text, [x, y], side, colour = "") {
    const { chart, made } = this;
    if (!made.has(name)) chart.area.prepend(made.set(name, element(".em-label")).get(name));
    const label = made.get(name);
    const pixel = [chart.pixelX(x), chart.pixelY(y)];
    setText(label, text);
    label.hidden = !text || pixel.some((at, axis) => !(at >= 0 && at <= chart.size[axis]));
    label.style.cssText = `translate:${pixel[0]}px ${pixel[1]}px;transform:translate(${SHIFTS[side]});color:${colour}`;
  }
}
