// The algorithm as boxes, of which the one that the player has reached is lit.
import { element, number, setText } from "../dom.js";

const TEST_FROM = 0.88; // the share of an iteration after which the M-step has visibly arrived

export default class Flowchart {
  constructor(host) {
    this.host = host;
    host.element.classList.add("em-text");
  }

  load(data) {
    this.data = data;
    this.verdict = element("span");
    const box = (name, title, words) => element(".em-box", { "data-box": name }, element("b", {}, title), words);
    const arrow = (words = "") => element(".em-arrow", { "aria-hidden": true }, element("span", {}, words));
    const round = [
      box("E", "E-step", data.words.E),
      arrow(),
      box("M", "M-step", data.words.M),
      arrow(),
      box("test", "Test", this.verdict),
      element(".em-again", {}, element("span", {}, "no")),
    ];
    const [start, stop] = [box("start", "Start", data.words.start), box("stop", "Stop", "")];
    const parts = [start, arrow(), element(".em-round", {}, ...round), arrow("yes"), stop];
    this.host.element.replaceChildren(element(".em-flow", {}, ...parts));
    this.boxes = this.host.element.querySelectorAll(".em-box");
  }

  draw({ position, finished }) {
    const { moves, eps1 } = this.data;
    const iteration = Math.ceil(position);
    const share = position - (iteration - 1);
    const within = share <= 0.5 ? "E" : share < TEST_FROM ? "M" : "test";
    const current = position === 0 ? "start" : finished ? "stop" : within;
    for (const box of this.boxes) {
      box.ariaCurrent = box.dataset.box === current ? "step" : null;
      box.classList.toggle("em-just-done", current === "test" && box.dataset.box === "M");
    }
    const measured = ["test", "stop"].includes(current) ? ` = ${number(moves[iteration], 4)}` : "";
    setText(this.verdict, `Is ‖Δθ‖${measured} below ε₁ = ${eps1}?`);
  }
}
