// Painting thousands of dots straight into a canvas's pixels, beneath a chart.
import { element, pixelRatio } from "../dom.js";

const stamps = new Map();

/** The pixels that a dot or ring covers, as (across, down, coverage) triples. */
function stampOf(radius, ringWidth) {
  const name = Math.round(radius * 4) * 100 + ringWidth;
  if (stamps.has(name)) return stamps.get(name);
  const reach = Math.ceil(radius);
  const covered = [];
  for (let down = -reach; down <= reach; down++) {
    for (let across = -reach; across <= reach; across++) {
      const depth = radius + 0.5 - Math.hypot(across, down);
      const coverage = Math.min(depth, 1, ringWidth ? ringWidth + 1 - depth : 1);
      if (coverage > 0.05) covered.push(across, down, Math.round(256 * coverage));
    }
  }
  stamps.set(name, Int16Array.from(covered));
  return stamps.get(name);
}

export class Dots {
  constructor(chart) {
    this.chart = chart;
    this.canvas = element("canvas.em-dots");
    this.context = this.canvas.getContext("2d");
    chart.plot.before(this.canvas);
  }

  /** `pixels` is (n, 2), `colours` (n, 3) and `radii` (n,). Those with `hollow` set are rings. */
  paint({ pixels, colours, radii, hollow, opacity }) {
    const scale = pixelRatio();
    const [width, height] = this.chart.size.map((side) => Math.ceil(side * scale));
    if (this.image?.width !== width || this.image?.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.image = new ImageData(width, height);
    }
    this.canvas.style.cssText = this.chart.area.style.cssText;
    const bytes = this.image.data.fill(0);
    for (let dot = 0; dot < radii.length; dot++) {
      const left = Math.floor(pixels[2 * dot] * scale);
      const top = Math.floor(pixels[2 * dot + 1] * scale);
      if (!(left >= 0 && left < width && top >= 0 && top < height)) continue;
      const stamp = hollow[dot] ? stampOf((radii[dot] + 1.4) * scale, 1.4 * scale) : stampOf(radii[dot] * scale, 0);
      for (let at = 0; at < stamp.length; at += 3) {
        const [x, y] = [left + stamp[at], top + stamp[at + 1]];
        if (x < 0 || x >= width || y < 0 || y >= height) continue;
        const byte = 4 * (y * width + x);
        const above = ((hollow[dot] ? 1 : opacity) * stamp[at + 2]) / 256;
        const together = above + (bytes[byte + 3] / 255) * (1 - above);
        const share = above / together;
        bytes[byte] += share * (colours[3 * dot] - bytes[byte]);
        bytes[byte + 1] += share * (colours[3 * dot + 1] - bytes[byte + 1]);
        bytes[byte + 2] += share * (colours[3 * dot + 2] - bytes[byte + 2]);
        bytes[byte + 3] = 255 * together;
      }
    }
    this.context.putImageData(this.image, 0, 0);
  }
}
