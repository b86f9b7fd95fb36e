// A Plotly chart whose axes hold still, with zooming that survives redrawing. Plotly only draws: it sees no pointer.
import { clamp, element } from "../dom.js";
import { baseLayout, CONFIG, plotlyText } from "../theme.js";
import { glide, signatureOf } from "./glide.js";

const LEAST_DRAG = 6;
const span = ([low, high]) => high - low;
const stretched = ([low, high], factor, about = (low + high) / 2) =>
  [low, high].map((end) => about + factor * (end - about));

function tickStyle(range) {
  const size = Math.max(...range.map(Math.abs));
  if (size >= 1e13 || size < 1e-4) return { characters: 8, style: {} };
  const decimals = Math.max(0, Math.ceil(-Math.log10(span(range) / 5)));
  const characters = Math.round(size).toLocaleString("en").length + (decimals && decimals + 1) + (range[0] < 0);
  return { characters, style: { exponentformat: "none", separatethousands: true } };
}

/**
 * Call `setAxes` from a panel's `load`, and `draw` from its `draw`. `area` is an element over the plotting area, and
 * pixels count from its corner. Set `onClick` or `onHover` to hear of the pointer; `pointer` is where it is, or null.
 */
export class Chart {
  pointer = null;

  constructor(host) {
    this.host = host;
    this.plot = element(".em-plot");
    this.box = element(".em-zoom-box", { hidden: true });
    this.tip = element(".em-tip", { hidden: true });
    this.reset = element("button.em-chip.em-reset", { type: "button", onclick: () => this.zoomTo(null) }, "Reset zoom");
    this.area = element(".em-plot-area", {}, this.box, this.reset, this.tip);
    host.element.append(this.plot, this.area);
    this.listen();
  }

  /**
   * `x` and `y` are `{title, range, ...Plotly's axis settings}`. `zoom` is "xy", "x" or "". The zoom is kept for as
   * long as `subject` stays the same, and so are the ranges if the new ones lie within them.
   */
  setAxes({ x, y, subject = null, zoom = "xy", sameScale = false, layout = {} }) {
    const { memory } = this.host;
    const same = subject !== null && subject === memory.subject;
    const within = (range, outer) => range[0] >= outer[0] && range[1] <= outer[1] && span(range) > span(outer) / 2;
    const home = [x.range, y.range].map((range, axis) =>
      same && within(range, memory.home[axis]) ? memory.home[axis] : range,
    );
    Object.assign(memory, { subject, home, zoomed: same ? memory.zoomed : null });
    Object.assign(this, { axes: [x, y], zoom, sameScale, ownLayout: layout });
    this.area.dataset.zoom = zoom;
    this.frame();
  }

  frame() {
    const { memory, width, height, theme } = this.host;
    const ranges = memory.home.map((home, axis) => (this.zoom.includes("xy"[axis]) && memory.zoomed?.[axis]) || home);
    const base = baseLayout(theme);
    const left = clamp(34 + 6.2 * tickStyle(ranges[1]).characters, 48, 130);
    const margin = { ...base.margin, l: Math.round(left), ...this.ownLayout.margin };
    this.size = [width - margin.l - margin.r, height - margin.t - margin.b].map((side) => Math.max(side, 1));
    const unitsAPixel = ranges.map((range, axis) => span(range) / this.size[axis]);
    this.ranges = this.sameScale
      ? ranges.map((range, axis) => stretched(range, Math.max(...unitsAPixel) / unitsAPixel[axis]))
      : ranges;
    const [xaxis, yaxis] = this.axes.map(({ title = "", ...settings }, axis) => ({
      ...(settings.type === "log" ? {} : tickStyle(this.ranges[axis]).style),
      ...settings,
      title: { text: plotlyText(title) },
      range: [...this.ranges[axis]],
    }));
    this.layout = { ...base, ...this.ownLayout, width, height, margin, xaxis, yaxis };
    this.corner = [margin.l, margin.t];
    this.area.style.cssText = `left:${margin.l}px;top:${margin.t}px;width:${this.size[0]}px;height:${this.size[1]}px`;
    this.reset.hidden = !memory.zoomed;
  }

  /** While the clock runs, lines and markers that have only moved are not drawn anew. */
  draw(traces) {
    const signature = signatureOf(traces);
    const hasOnlyMoved = signature && signature === this.signature && this.layout === this.drawnLayout;
    Object.assign(this, { traces, signature, drawnLayout: this.layout });
    if (hasOnlyMoved && !this.host.clock.resting && glide(this, traces)) return;
    this.host.Plotly.react(this.plot, traces, this.layout, { ...CONFIG, staticPlot: true });
  }

  pixelX(x) {
    return ((x - this.ranges[0][0]) / span(this.ranges[0])) * this.size[0];
  }

  pixelY(y) {
    return ((this.ranges[1][1] - y) / span(this.ranges[1])) * this.size[1];
  }

  valueAt([left, top]) {
    const [x, y] = this.ranges;
    return [x[0] + (left / this.size[0]) * span(x), y[1] - (top / this.size[1]) * span(y)];
  }

  pixelOf(event) {
    const { left, top } = this.area.getBoundingClientRect();
    return [clamp(event.clientX - left, 0, this.size[0]), clamp(event.clientY - top, 0, this.size[1])];
  }

  /** Show elements beside a pixel, on whichever side has room. With no pixel, hide them. */
  showTip(pixel, ...contents) {
    this.tip.hidden = !pixel;
    if (!pixel) return;
    this.tip.replaceChildren(...contents);
    const shift = pixel.map((at, axis) => (at > this.size[axis] / 2 ? "calc(-100% - 12px)" : "12px"));
    this.tip.style.cssText = `left:${pixel[0]}px;top:${pixel[1]}px;transform:translate(${shift})`;
  }

  zoomTo(ranges) {
    const tooFine = (range) => span(range) <= 1e-12 * Math.max(...range.map(Math.abs));
    if (ranges?.some(tooFine)) return;
    this.host.memory.zoomed = ranges;
    this.frame();
    this.host.redraw();
  }

  listen() {
    const { area } = this;
    let from = null;
    const isDrag = (to) => this.zoom && Math.hypot(to[0] - from[0], to[1] - from[1]) >= LEAST_DRAG;
    const hover = (pixel) => {
      this.pointer = pixel;
      this.onHover?.();
    };
    const release = () => {
      from = null;
      this.box.hidden = true;
    };
    area.onpointerdown = (event) => {
      if (event.target !== area || event.button) return;
      from = this.pixelOf(event);
      area.setPointerCapture(event.pointerId);
    };
    area.onpointermove = (event) => {
      const to = this.pixelOf(event);
      hover(from || event.target !== area ? null : to);
      if (!from || !isDrag(to)) return;
      const [[left, right], [top, bottom]] = this.boxBetween(from, to);
      this.box.hidden = false;
      this.box.style.cssText = `left:${left}px;top:${top}px;width:${right - left}px;height:${bottom - top}px`;
    };
    area.onpointerup = (event) => {
      if (!from) return;
      const to = this.pixelOf(event);
      if (isDrag(to)) {
        const [[left, right], [top, bottom]] = this.boxBetween(from, to);
        const [low, high] = [this.valueAt([left, bottom]), this.valueAt([right, top])];
        this.zoomTo([0, 1].map((axis) => [low[axis], high[axis]]));
      } else this.onClick?.(to);
      release();
    };
    area.onpointercancel = release;
    area.onpointerleave = () => hover(null);
    area.ondblclick = (event) => event.target === area && this.zoom && this.zoomTo(null);
    // A plain turn of the wheel scrolls the page. Pinching arrives with the control key.
    area.onwheel = (event) => {
      if (!this.zoom || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      const about = this.valueAt(this.pixelOf(event));
      const factor = Math.exp(clamp(event.deltaY, -40, 40) / 200);
      this.zoomTo(this.ranges.map((range, axis) => stretched(range, factor, about[axis])));
    };
  }

  /** A drag along one axis leaves the other whole. */
  boxBetween(from, to) {
    return [0, 1].map((axis) =>
      this.zoom.includes("xy"[axis]) && Math.abs(to[axis] - from[axis]) >= LEAST_DRAG / 2
        ? [Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis])]
        : [0, this.size[axis]],
    );
  }
}
