// Lays out panels and draws them as a clock moves. em_explorer/pictures/__init__.py explains how to write a panel.
import { element, loadStyles, pixelRatio, setText } from "../dom.js";
import { moduleAt } from "../modules.js";
import { themeOf } from "../theme.js";
import { clockNamed } from "./clock.js";
import { pressKey } from "./keys.js";
import { isAnswerDue } from "./rerun.js";
import { offerToSave } from "./saving.js";
import "./tabs.js";
import { unpack } from "./track.js";
import { Transport } from "./transport.js";

await loadStyles(import.meta.resolve("./player.css"));

// Streamlit announces neither a change of theme nor, in time, the removal of a component.
const WATCH_MS = 300;
const memories = new Map();

export default async function ({ root, data, Plotly, setTriggerValue }) {
  root.emWanted = data;
  const types = await Promise.all(data.panels.map(({ kind }) => moduleAt(`panels/${kind}.js`)));
  if (root.emWanted !== data) return;
  root.emStage ??= new Stage(root, data, Plotly);
  root.emStage.send = setTriggerValue;
  root.emStage.show(data, types);
}

class Stage {
  slots = [];

  constructor(root, { key, clock, timeline }, Plotly) {
    Object.assign(this, { root, key, Plotly, clock: clockNamed(clock), theme: themeOf(root) });
    // Followers usually lie below the first screen, where they can wait for the timer and not delay a new run.
    this.visible = Boolean(timeline);
    this.area = element(".em-area");
    root.classList.add("em-player");
    root.dataset.player = key;
    root.replaceChildren(this.area);
    if (timeline) {
      this.clock.load(timeline);
      this.transport = new Transport(this.clock, () => offerToSave(this));
      root.append(this.transport.element);
    }
    this.watch();
  }

  watch() {
    const draw = () => this.draw();
    const press = (event) => this.visible && this.transport && pressKey(event, this.clock, this.root);
    const resized = new ResizeObserver(() => this.load());
    const seen = new IntersectionObserver((entries) => {
      this.visible = entries.at(-1).isIntersecting;
      this.load();
      this.draw();
    });
    this.clock.listeners.add(draw);
    document.addEventListener("keydown", press, true);
    resized.observe(this.area);
    seen.observe(this.root);
    const timer = setInterval(() => {
      if (this.root.isConnected) return isAnswerDue() || this.load();
      clearInterval(timer);
      this.clock.listeners.delete(draw);
      document.removeEventListener("keydown", press, true);
      resized.disconnect();
      seen.disconnect();
      this.clear();
      delete this.root.emStage;
    }, WATCH_MS);
  }

  clear() {
    for (const plot of this.area.querySelectorAll(".js-plotly-plot")) this.Plotly.purge(plot);
  }

  show({ layout, panels, timeline }, types) {
    const arrangement = JSON.stringify([layout, panels.map(({ kind }) => kind)]);
    if (arrangement !== this.arrangement) {
      this.arrangement = arrangement;
      this.clear();
      this.slots = panels.map(({ kind }, index) => this.slot(kind, index, types[index].default));
      for (const { kind, element } of this.slots) element.classList.toggle("em-leading", kind === panels[0].kind);
      this.area.replaceChildren(this.arrange(layout));
    }
    panels.forEach(({ title, packed }, index) => {
      const slot = this.slots[index];
      setText(slot.title, title);
      if (packed !== slot.packed) Object.assign(slot, { packed, data: unpack(packed), loaded: null });
    });
    if (timeline) this.clock.load(timeline);
    if (timeline && this.clock.playing) this.loadPicturesFirst();
    else if (this.visible || timeline) this.load();
    this.draw();
  }

  slot(kind, index, Type) {
    const name = `${this.key} ${this.clock.showing} ${index} ${kind}`;
    if (!memories.has(name)) memories.set(name, {});
    const [title, readout, note] = ["title", "readout", "note"].map((part) => element(`span.em-${part}`));
    const slot = { kind, title };
    slot.host = {
      Plotly: this.Plotly,
      clock: this.clock,
      theme: this.theme,
      memory: memories.get(name),
      element: element(".em-body"),
      tools: element(".em-tools"),
      setReadout: (text) => setText(readout, text),
      setNote: (text, hint = "") => {
        setText(note, (note.title = text || hint));
        note.classList.toggle("em-hint", !text);
      },
      isLive: Boolean(this.send),
      send: (value) => this.send?.("event", { panel: index, value }),
      redraw: () => slot.loaded && slot.panel.draw(this.clock.moment),
      reload: () => {
        slot.loaded = null;
        this.load();
      },
    };
    const header = element(".em-header", {}, title, readout, slot.host.tools);
    slot.element = element(".em-panel", { "data-panel": kind }, header, slot.host.element, note);
    slot.element.emPanel = slot.panel = new Type(slot.host);
    return slot;
  }

  arrange(layout) {
    if (typeof layout === "number") return this.slots[layout].element;
    const parts = layout.parts.map((part) => this.arrange(part));
    parts.forEach((part, index) => (part.style.flex = `${layout.sizes[index]} 1 0`));
    return element(`.em-${layout.direction}`, {}, ...parts);
  }

  /** The first panel and those of its kind reach the screen without waiting for Plotly to draw the rest. */
  loadPicturesFirst() {
    this.load(this.slots.filter(({ kind }) => kind === this.slots[0].kind));
    requestAnimationFrame(() => setTimeout(() => this.load()));
  }

  /** Load each panel whose data, size or theme has changed. */
  load(slots = this.slots) {
    this.theme = themeOf(this.root);
    for (const slot of slots) {
      const { clientWidth: width, clientHeight: height } = slot.host.element;
      const circumstances = JSON.stringify([width, height, pixelRatio(), this.theme]);
      if (circumstances === slot.loaded || !width || !height) continue;
      Object.assign(slot.host, { width, height, theme: this.theme });
      slot.panel.load(slot.data);
      Object.assign(slot, { loaded: circumstances, drawn: null });
      this.drawSlot(slot, this.clock.moment);
    }
  }

  drawSlot(slot, moment) {
    const when = JSON.stringify([moment, this.clock.resting]);
    if (!slot.loaded || when === slot.drawn) return;
    slot.drawn = when;
    slot.panel.draw(moment);
  }

  draw() {
    const { moment, playing, resting, run } = this.clock;
    if (this.visible || this.clock.resting) for (const slot of this.slots) this.drawSlot(slot, moment);
    this.transport?.draw(moment);
    const state = playing ? "playing" : resting ? "resting" : "stepping";
    Object.assign(this.root.dataset, { state, run, iteration: moment.iteration, last: moment.last, finished: moment.finished });
  }
}
