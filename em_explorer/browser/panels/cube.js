// The three coins' parameters as a cube that can be turned, with a surface in it and the paths of many starts.
import { clamp, element, pixelRatio } from "../dom.js";
import { rowsOf } from "../player/mixture.js";
import { colour, faded, palette } from "../theme.js";

const OPENING_VIEW = { turn: -0.42, tilt: 0.36 };
const RADIANS_A_PIXEL = 0.009;
const KEYS = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => [0, 1, 2].map((axis) => (bits >> axis) & 1));
const EDGES = CORNERS.flatMap((corner) =>
  [0, 1, 2].filter((axis) => !corner[axis]).map((axis) => [corner, corner.with(axis, 1), axis]),
);
const NAMES = ["π", "p", "q"];

export default class Cube {
  constructor(host) {
    this.host = host;
    const label = "The cube of π, p and q. Drag it or use the arrow keys to turn it.";
    this.canvas = element("canvas.em-cube", { tabIndex: 0, role: "img", "aria-label": label });
    this.view = host.memory.view ??= { ...OPENING_VIEW };
    host.element.append(this.canvas);
    this.canvas.onpointerdown = (event) => this.canvas.setPointerCapture(event.pointerId);
    this.canvas.onpointermove = (event) =>
      this.canvas.hasPointerCapture(event.pointerId) && this.turn(event.movementX, event.movementY);
    this.canvas.onkeydown = (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      this.turn(...KEYS[event.key]);
    };
  }

  turn(across, down) {
    this.view.turn += RADIANS_A_PIXEL * across;
    this.view.tilt = clamp(this.view.tilt + RADIANS_A_PIXEL * down, 0, 1.3);
    this.host.redraw();
  }

  load(data) {
    const { width, height } = this.host;
    this.data = data;
    Object.assign(this.canvas, { width: width * pixelRatio(), height: height * pixelRatio() });
    this.pen = this.canvas.getContext("2d");
    this.pen.scale(pixelRatio(), pixelRatio());
    this.host.setNote(data.note);
  }

  /** A place (π, p, q) as pixels across and down, and its nearness. π is up. */
  seen([pi, p, q]) {
    const { width, height } = this.host;
    const { turn, tilt } = this.view;
    const across = (p - 0.5) * Math.cos(turn) - (q - 0.5) * Math.sin(turn);
    const away = (p - 0.5) * Math.sin(turn) + (q - 0.5) * Math.cos(turn);
    const up = (pi - 0.5) * Math.cos(tilt) + away * Math.sin(tilt);
    const size = Math.min(width / 1.72, height / (Math.cos(tilt) + 1.42 * Math.sin(tilt) + 0.14));
    return [width / 2 + size * across, height / 2 - 8 - size * up, (pi - 0.5) * Math.sin(tilt) - away * Math.cos(tilt)];
  }

  stroke(places, strokeStyle, lineWidth, fillStyle) {
    const pen = Object.assign(this.pen, { strokeStyle, lineWidth, lineJoin: "round", lineCap: "round" });
    pen.beginPath();
    for (const place of places) pen.lineTo(...this.seen(place));
    if (fillStyle) Object.assign(pen, { fillStyle }).fill();
    pen.stroke();
  }

  dot(place, radius, fillStyle, strokeStyle) {
    const pen = Object.assign(this.pen, { fillStyle, strokeStyle, lineWidth: 1.8 });
    pen.beginPath();
    pen.arc(...this.seen(place).slice(0, 2), radius, 0, 2 * Math.PI);
    pen.fill();
    if (strokeStyle) pen.stroke();
  }

  frame() {
    const { text, font } = this.host.theme;
    const middle = ([from, to]) => this.seen(from.map((at, axis) => (at + to[axis]) / 2));
    for (const [from, to] of EDGES) this.stroke([from, to], faded(palette.neutral, 0.45), 1);
    NAMES.forEach((name, axis) => {
      const edges = EDGES.filter((edge) => edge[2] === axis && (axis === 0 || edge[0][0] === 0));
      // π is marked on the leftmost edge, and p and q on the nearest.
      const rank = (edge) => (axis ? -middle(edge)[2] : middle(edge)[0]);
      const [from] = edges.toSorted((a, b) => rank(a) - rank(b))[0];
      const write = (words, share, distance, size) => {
        const outside = from.map((at, other) => at + (other && distance) * (2 * at - 1)).with(axis, share);
        const [x, y] = this.seen(outside);
        Object.assign(this.pen, { fillStyle: text, font: `${size} ${font}`, textAlign: "center", textBaseline: "middle" });
        this.pen.fillText(words, x, y + (axis ? 60 * distance : 0));
      };
      for (const share of [0, 0.5, 1]) write(share, clamp(share, 0.02, 0.98), 0.04, "12px");
      write(name, 0.5, axis ? 0.14 : 0.11, "italic 600 17px");
    });
  }

  surface() {
    const { surface, strong } = this.data;
    const [count, width] = surface.shape;
    const places = rowsOf(surface, 3);
    const tint = strong ? colour(2) : palette.neutral;
    for (let line = 0; line + 1 < count; line++) {
      for (let at = line * width; at + 1 < (line + 1) * width; at++) {
        const patch = [at, at + 1, at + width + 1, at + width, at].map((corner) => places[corner]);
        this.stroke(patch, faded(tint, strong ? 0.3 : 0.14), 0.6, faded(tint, strong ? 0.2 : 0.07));
      }
    }
  }

  /** One start's way up to `time`, for a track of (starts, 3). */
  way(track, start, time) {
    const [pi, p, q] = [0, 1, 2].map((axis) => track.history(3 * start + axis, time));
    return pi.map((_, at) => [pi[at], p[at], q[at]]);
  }

  draw({ parameters: time }) {
    const { data, host } = this;
    const { text, background } = host.theme;
    this.pen.clearRect(0, 0, host.width, host.height);
    this.frame();
    this.surface();
    const maxima = data.maxima.map((line) => rowsOf(line, 3));
    for (const line of maxima) {
      if (line.length > 1) this.stroke(line, faded(colour(2), 0.75), 7);
      else this.dot(line[0], 12, faded(colour(2), 0.55), colour(2));
    }
    for (let start = 0; start < data.many.shape[0]; start++) {
      const way = this.way(data.many, start, time);
      this.stroke(way, faded(palette.neutral, 0.45), 1);
      this.dot(way.at(-1), 2.6, text);
    }
    for (let start = 0; start < data.chosen.shape[0]; start++) {
      const way = this.way(data.chosen, start, time);
      this.stroke(way, colour(start), 3);
      this.dot(way[0], 4.5, background, colour(start));
      this.dot(way.at(-1), 6.5, colour(start), text);
    }
  }
}
