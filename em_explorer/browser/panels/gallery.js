// A card for each place where starts ended, with a small picture of its fit. A click plays a typical run.
import { clamp, element } from "../dom.js";
import { rowsOf } from "../player/mixture.js";
import { blank, counted } from "../player/starts.js";
import { colour, faded } from "../theme.js";

const WORDS_HEIGHT = 56;

function drawScatter(context, [width, height], { points, ranges }, { labels, means, factors, radii, lines }) {
  const [across, up] = [width, -height].map((side, axis) => (0.9 * side) / (ranges[axis][1] - ranges[axis][0]));
  const place = ([x, y]) => [0.05 * width + across * (x - ranges[0][0]), 0.95 * height + up * (y - ranges[1][0])];
  rowsOf(points, 2).forEach((point, row) => {
    context.fillStyle = faded(colour(labels[row]), 0.7);
    context.fillRect(...place(point).map((at) => at - 1), 2, 2);
  });
  if (lines) {
    return rowsOf(lines, 4).forEach((ends, j) => {
      context.beginPath();
      context.moveTo(...place(ends));
      context.lineTo(...place(ends.slice(2)));
      paint(context, j);
    });
  }
  rowsOf(means, 2).forEach((mean, j) => {
    const [a, , b, c] = factors.subarray(4 * j);
    context.save();
    context.transform(across * a, up * b, 0, up * c, ...place(mean));
    context.beginPath();
    context.arc(0, 0, radii[j], 0, 2 * Math.PI);
    context.restore();
    paint(context, j);
  });
}

function drawDensity(context, [width, height], { points, ranges: [[low, high]] }, { labels, places, curves }) {
  const across = (x) => ((x - low) / (high - low)) * width;
  const floor = height - 10;
  const peak = curves.reduce((most, y) => Math.max(most, y));
  points.forEach((x, row) => {
    context.fillStyle = faded(colour(labels[row]), 0.6);
    context.fillRect(across(x), floor + 2, 1, 7);
  });
  rowsOf(curves, places.length).forEach((curve, j) => {
    context.beginPath();
    context.moveTo(across(places[0]), floor);
    curve.forEach((y, at) => context.lineTo(across(places[at]), floor - ((floor - 4) * y) / peak));
    context.lineTo(across(places.at(-1)), floor);
    paint(context, j);
  });
}

function drawProfile(context, [width, height], _, { profile }) {
  const [k, count] = profile.shape;
  const slot = (width - 8) / count;
  profile.forEach((value, at) => {
    const j = Math.floor(at / count);
    context.fillStyle = colour(j);
    context.fillRect(4 + slot * ((at % count) + 0.1 + (0.8 * j) / k), height, (0.8 * slot) / k, -value * (height - 4));
  });
}

function paint(context, j) {
  Object.assign(context, { strokeStyle: colour(j), fillStyle: faded(colour(j), 0.12), lineWidth: 1.6 });
  context.fill();
  context.stroke();
}

export default class Gallery {
  constructor(host) {
    this.host = host;
    this.strip = element(".em-gallery");
    host.element.append(this.strip);
  }

  load(data) {
    const { host, strip } = this;
    const height = Math.max(host.height - WORDS_HEIGHT, 30);
    const size = [Math.round(clamp(1.45 * height, 156, 260)), height];
    const draw = !data.points ? drawProfile : data.points.shape[1] === 1 ? drawDensity : drawScatter;
    const focused = [...strip.children].indexOf(document.activeElement);
    const cards = data.shown.map((at, index) => {
      const { name, meaning, colour: tint, height: value, count, short, share, example } = data.outcomes[at];
      const canvas = element("canvas", { style: `width:${size[0]}px;height:${size[1]}px` });
      draw(blank(canvas, ...size), size, data, data.cards[index]);
      const line = (...parts) => element(".em-line", {}, ...parts.map((part) => element("span", {}, part)));
      const title = `${counted(count, "start")}${short ? `, of which ${short} stopped on the way` : ""}. ${meaning}`;
      const look = { type: "button", title, style: `--lane:${tint}`, "aria-pressed": at === data.chosen };
      const words = line(value || "\u00a0", short ? `${short} unfinished` : "");
      return element("button.em-card", { ...look, onclick: () => host.send(example) }, line(name, share), canvas, words);
    });
    const { scrollLeft } = strip;
    strip.replaceChildren(...cards);
    strip.scrollLeft = scrollLeft;
    cards[focused]?.focus();
    const hidden = cards.length < data.outcomes.length ? `, the commonest ${cards.length} shown` : "";
    const more = strip.scrollWidth > strip.clientWidth ? ". Scroll sideways for more" : "";
    const shares = data.outcomes.length > 1 ? ", each with its share of the starts" : "";
    host.setReadout(`${counted(data.outcomes.length, "place")}${hidden}${shares}${more}.`);
  }

  draw() {}
}
