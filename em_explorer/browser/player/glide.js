// Moving the paths that Plotly has drawn. A full redraw takes most of a frame's time, and this next to none.
// Every use of Plotly's private markup is here. requirements.txt caps it at the version that this was tested with.
import { clamp } from "../dom.js";

const FAR = 1e6;

/** Traces with one signature differ only in what `glide` can change. It is null for those that it cannot move. */
export function signatureOf(traces) {
  const isPlain = ({ type = "scatter", x, fill = "toself", text }) =>
    type === "scatter" && x && ["toself", "tozeroy"].includes(fill) && !text;
  if (!traces.every(isPlain)) return null;
  const lasting = ({ x, line, ...rest }) => [{ ...rest, y: 0, fillcolor: 0 }, { ...line, color: 0 }, rest.mode !== "lines" && x.length];
  return JSON.stringify(traces.map(lasting));
}

/** False if Plotly left out a path that is now needed, as it does for one wholly off the chart. */
export function glide(chart, traces) {
  const groups = chart.plot.querySelectorAll(".scatterlayer > .trace");
  const place = (x, y) => [chart.pixelX(x), chart.pixelY(y)].map((at) => Math.round(100 * clamp(at, -FAR, FAR)) / 100);
  const move = (group) => {
    const { x, y, mode, line, fill, fillcolor } = traces[group.__data__[0].trace.index];
    for (const point of group.querySelectorAll(".point")) {
      point.setAttribute("transform", `translate(${place(x[point.__data__.i], y[point.__data__.i])})`);
    }
    if (!mode?.includes("lines") || x.length < 2) return true;
    const [first, ...others] = group.querySelectorAll(".js-line");
    const inside = group.querySelector(".js-fill");
    if (!first || (fill && !inside)) return false;
    let path = "";
    for (let at = 0; at < x.length; at++) {
      if (x[at] !== null) path += `${at && x[at - 1] !== null ? "L" : "M"}${place(x[at], y[at])}`;
    }
    first.setAttribute("d", path);
    if (line?.color) Object.assign(first.style, { stroke: line.color, strokeOpacity: 1 });
    for (const other of others) other.setAttribute("d", "");
    inside?.setAttribute("d", fill === "tozeroy" ? `${path}L${place(x.at(-1), 0)}L${place(x[0], 0)}` : path);
    if (inside && fillcolor) Object.assign(inside.style, { fill: fillcolor, fillOpacity: 1 });
    return true;
  };
  return groups.length === traces.filter(({ x }) => x.length).length && [...groups].every(move);
}

/** Hide the chart's traces to the right of the pixel `edge`. */
export function uncoverTo(chart, edge) {
  const layer = chart.plot.querySelector(".scatterlayer");
  if (layer) layer.style.clipPath = `polygon(0 0, ${edge}px 0, ${edge}px 100%, 0 100%) view-box`;
}
