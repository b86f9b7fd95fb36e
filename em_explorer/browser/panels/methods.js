// The start methods compared: a bar of where each one's starts ended, with the figures above it.
import { element } from "../dom.js";
import { counted } from "../player/starts.js";
import { faded } from "../theme.js";

export default class Methods {
  constructor(host) {
    this.host = host;
    host.element.classList.add("em-text");
  }

  load({ rows, outcomes }) {
    const figures = (selector, ...cells) => element(selector, {}, ...cells.map((cell) => element("span", {}, cell)));
    const part = ({ outcome, short, count, example }) => {
      const { name, colour } = outcomes[outcome];
      const title = `${name}${short ? ", stopped on the way" : ""}: ${counted(count, "start")}`;
      const style = `flex:${count} 1 0;background:${faded(colour, short ? 0.35 : 1)}`;
      return element("button", { type: "button", title, style, tabIndex: -1, onclick: () => this.host.send(example) });
    };
    const method = ({ name, reached, iterations, parts }) =>
      element(
        ".em-method",
        {},
        figures(".em-figures", name, element("b", {}, reached), iterations),
        element(".em-parts", {}, ...parts.map(part)),
      );
    const heading = figures(".em-figures.em-muted", "Method", "Reaches the best", "Median iterations");
    this.host.element.replaceChildren(heading, ...rows.map(method));
  }

  draw() {}
}
