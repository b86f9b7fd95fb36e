// The transition matrix: each cell is the chance of going from its row's state to its column's, and is shaded by it.
import { element, setText } from "../dom.js";
import { colour, faded } from "../theme.js";

const NARROWEST_NUMBER = 30;

export default class Transitions {
  constructor(host) {
    this.host = host;
  }

  load(data) {
    const k = data.matrix.shape[0];
    const states = [...Array(k).keys()];
    const side = Math.min((this.host.width - 46) / k, 78);
    const height = Math.min((this.host.height - 22) / k, 78);
    this.data = data;
    this.decimals = Math.min(side, 2 * height) < NARROWEST_NUMBER ? 0 : side < 48 ? 2 : 3;
    const name = (word, j, scope) => element("th", { scope, style: `color:${colour(j)}` }, k > 12 ? "" : word + (j + 1));
    const rows = states.map((i) => element("tr", {}, name("from ", i, "row"), ...states.map(() => element("td"))));
    const heads = element("tr", {}, element("th"), ...states.map((j) => name(k < 7 ? "to " : "", j, "col")));
    const style = `width:${46 + k * side}px;--row:${height}px;--gap:${this.decimals ? 2 : 0}px`;
    this.host.element.replaceChildren(element("table.em-matrix", { style }, heads, ...rows));
    this.cells = this.host.element.querySelectorAll("td");
    this.host.setNote("", "The chance of each next state.");
  }

  draw({ parameters: time }) {
    const { matrix } = this.data;
    const k = matrix.shape[0];
    const exact = matrix.at(matrix.keptBy(time));
    matrix.at(time).forEach((chance, at) => {
      const cell = this.cells[at];
      cell.style.background = faded(colour(at % k), 0.05 + 0.6 * Math.sqrt(chance));
      cell.title = `From state ${Math.floor(at / k) + 1} to state ${(at % k) + 1}: ${exact[at].toPrecision(4)}`;
      if (this.decimals) setText(cell, exact[at].toFixed(this.decimals));
    });
  }
}
