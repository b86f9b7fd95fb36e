// What the panels about many starts share: their styles, and canvases that are sharp on any screen.
import { element, loadStyles, pixelRatio, swatch } from "../dom.js";

await loadStyles(import.meta.resolve("./starts.css"));

/** Clear a canvas to this size in CSS pixels, and give its context. */
export function blank(canvas, width, height) {
  const scale = pixelRatio();
  Object.assign(canvas, { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  return context;
}

/** A canvas beneath a chart's lines. Call the result after `setAxes` to fit it to the chart, cleared. */
export function underlay(chart) {
  const canvas = element("canvas.em-dots");
  chart.host.element.prepend(canvas);
  return () => {
    canvas.style.cssText = chart.area.style.cssText;
    return blank(canvas, ...chart.size);
  };
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A tooltip's lines on one run. */
export const runLines = (outcome, iterations, short) => [
  element("div", {}, swatch(outcome.colour), [outcome.name, outcome.height].filter(Boolean).join(" · ")),
  element("div", {}, `${short ? "Stopped on the way there after " : ""}${counted(iterations, "iteration")}`),
  element(".em-muted.em-live", {}, "Click to play this run"),
];
