// A table of numbers that change with the iteration: a row for each label, a column for each component.
import { element, number, setText, swatch } from "../dom.js";
import { colour } from "../theme.js";

export default class Table {
  constructor(host) {
    this.host = host;
    host.element.classList.add("em-text", "em-scrolls");
  }

  load(data) {
    this.data = data;
    const components = [...Array(data.values.shape[1]).keys()];
    const heads = components.map((j) => element("th", { scope: "col" }, swatch(colour(j)), `${data.noun} ${j + 1}`));
    const rows = data.labels.map((label) =>
      element("tr", {}, element("th", { scope: "row" }, label), ...components.map(() => element("td"))),
    );
    const table = element("table.em-numbers", {}, element("tr", {}, element("th"), ...heads), ...rows);
    this.host.element.replaceChildren(table);
    this.host.setNote(data.note);
    this.cells = table.querySelectorAll("td");
    this.shown = null;
  }

  draw(moment) {
    const iteration = this.data.values.keptBy(moment.iteration);
    if (iteration === this.shown) return;
    this.shown = iteration;
    this.data.values.at(iteration).forEach((value, at) => setText(this.cells[at], number(value, 4)));
    this.host.setReadout(`at iteration ${iteration}`);
  }
}
