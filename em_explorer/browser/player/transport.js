// The player's buttons and slider.
import { element, menu, setText, toggle } from "../dom.js";

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  again: "M12 5V1L7 6l5 5V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  back: "M15.4 7.4 14 6l-6 6 6 6 1.4-1.4-4.6-4.6z",
  forward: "M8.6 7.4 10 6l6 6-6 6-1.4-1.4 4.6-4.6z",
  first: "M6 6h2v12H6zM9.5 12l8.5 6V6z",
  last: "M16 6h2v12h-2zM6 18l8.5-6L6 6z",
};
const SPEEDS = [0.25, 0.5, 1, 2, 4].map((speed) => [speed, `${speed}×`]);
const PHASES = { start: "The start", E: "E-step: the points are shared out", M: "M-step: the parameters move" };

const { format } = new Intl.NumberFormat("en");
const counter = (iteration, last) => `Iteration ${format(iteration)} of ${format(last)}`;

function iconButton(icon, label, key, onclick) {
  const button = element("button.em-icon", { type: "button", title: `${label} (${key})`, "aria-label": label, onclick });
  button.innerHTML = `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  return button;
}

export class Transport {
  constructor(clock, save) {
    this.clock = clock;
    this.play = iconButton("play", "Play", "space", () => clock.toggle());
    this.play.classList.add("em-play");
    this.slider = element("input.em-slider", { type: "range", min: 0, "aria-label": "Iteration" });
    this.slider.oninput = () => clock.seek(this.slider.valueAsNumber);
    this.count = element("span.em-count");
    this.phase = element("span.em-phase");
    const explained = "Take each iteration in two steps: the points recolour, then the parameters move";
    this.element = element(
      ".em-transport",
      { role: "group", "aria-label": "Player" },
      iconButton("first", "Go to the start", "Home", () => clock.seek(0)),
      iconButton("back", "Step back", "←", () => clock.step(-1)),
      this.play,
      iconButton("forward", "Step forward", "→", () => clock.step(1)),
      iconButton("last", "Go to the end", "End", () => clock.seek(clock.last)),
      this.slider,
      element(".em-status", {}, this.count, this.phase),
      menu("Speed", SPEEDS, clock.speed, (speed) => (clock.speed = speed)),
      toggle("E and M apart", clock.split, (split) => clock.setSplit(split), explained),
      element("button.em-chip", { type: "button", title: "Save a picture, a video or a web page", onclick: save }, "Save"),
    );
  }

  get caption() {
    return [this.count.textContent, this.phase.textContent].filter(Boolean).join(" · ");
  }

  draw({ position, iteration, last, phase, finished }) {
    const { playing, split } = this.clock;
    const icon = playing ? "pause" : finished ? "again" : "play";
    if (icon !== this.icon) {
      this.icon = icon;
      const label = playing ? "Pause" : "Play";
      this.play.querySelector("path").setAttribute("d", ICONS[icon]);
      this.play.setAttribute("aria-label", label);
      this.play.title = `${label} (space)`;
    }
    Object.assign(this.slider, { max: last, step: "any", value: position });
    this.slider.style.setProperty("--played", `${(100 * position) / (last || 1)}%`);
    const count = counter(split ? Math.ceil(position) : iteration, last);
    this.count.style.minWidth = `${0.88 * counter(last, last).length}ch`; // so that the slider keeps its length
    this.slider.setAttribute("aria-valuetext", count);
    setText(this.count, count);
    setText(this.phase, PHASES[phase] ?? "");
  }
}
