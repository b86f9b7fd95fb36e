// An empty chart that takes a point for each click, and a spray of points for each drag.
import { clamp, element, setText } from "./dom.js";
import { baseLayout, colour, CONFIG, themeOf } from "./theme.js";

const RANGES = [
  [0, 20],
  [0, 10],
];
const BAR_HEIGHT = 36;
const PIXELS_A_POINT = 5;
const SPRAY_PIXELS = 12;

const gaussian = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

export default function ({ root, data, Plotly, setStateValue }) {
  // Once it is on the page, the chart holds the points, so that a late answer cannot undo a newer click.
  root.board ??= new Board(root, Plotly, data);
  root.board.send = () => setStateValue("points", [...root.board.points]);
  root.board.draw();
}

class Board {
  history = [];

  constructor(root, Plotly, { points, most }) {
    Object.assign(this, { root, Plotly, points: [...points], most, plot: element("div"), count: element("span") });
    this.area = element(".em-click-area", { role: "img", "aria-label": "Click to add points" });
    this.undo = element("button", { type: "button", onclick: () => this.restore(this.history.pop()) }, "Undo");
    this.clear = element("button", { type: "button", onclick: () => this.wipe() }, "Clear");
    root.classList.add("em-click");
    root.append(this.plot, this.area, element(".em-click-bar", {}, this.undo, this.clear, this.count));
    this.listen();
    new ResizeObserver(() => this.draw()).observe(root);
  }

  listen() {
    let last = null;
    this.area.onpointerdown = (event) => {
      if (event.button) return;
      this.area.setPointerCapture(event.pointerId);
      this.history.push([...this.points]);
      this.add((last = [event.clientX, event.clientY]));
    };
    this.area.onpointermove = ({ clientX, clientY }) => {
      if (!last || Math.hypot(clientX - last[0], clientY - last[1]) < PIXELS_A_POINT) return;
      last = [clientX, clientY];
      this.add(last.map((at) => at + SPRAY_PIXELS * gaussian()));
    };
    this.area.onlostpointercapture = () => {
      last = null;
      this.send();
    };
  }

  add([clientX, clientY]) {
    if (this.points.length >= this.most) return;
    const { left, bottom, width, height } = this.area.getBoundingClientRect();
    const shares = [(clientX - left) / width, (bottom - clientY) / height];
    if (shares.some((share) => share !== clamp(share, 0, 1))) return;
    this.points.push(shares.map((share, axis) => Number((share * RANGES[axis][1]).toFixed(3))));
    this.draw();
  }

  wipe() {
    this.history.push(this.points);
    this.restore([]);
  }

  restore(points) {
    this.points = points;
    this.draw();
    this.send();
  }

  draw() {
    const { root, points } = this;
    if (!root.clientWidth) return;
    const base = baseLayout(themeOf(root));
    const { l, r, t, b } = base.margin;
    const [xaxis, yaxis] = RANGES.map((range, axis) => ({ range: [...range], title: { text: "xy"[axis] } }));
    const layout = { ...base, width: root.clientWidth, height: root.clientHeight - BAR_HEIGHT, xaxis, yaxis };
    const [x, y] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const dots = { x, y, mode: "markers", marker: { size: 7, color: colour(0), opacity: 0.8 } };
    this.Plotly.react(this.plot, [dots], layout, { ...CONFIG, staticPlot: true });
    this.area.style.inset = `${t}px ${r}px ${b + BAR_HEIGHT}px ${l}px`;
    this.undo.disabled = !this.history.length;
    this.clear.disabled = !points.length;
    const counted = `${points.length.toLocaleString("en")} point${points.length === 1 ? "" : "s"}`;
    setText(this.count, points.length >= this.most ? `${counted}: no more fit here` : counted);
  }
}
