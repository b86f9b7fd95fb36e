// The key to a basin map. A click plays a typical start of that basin.
import { element } from "../dom.js";
import "../player/starts.js";

const MOST_LISTED = 40;

export default class BasinKey {
  constructor(host) {
    this.host = host;
    host.element.classList.add("em-text", "em-scrolls");
  }

  load({ outcomes, chosen }) {
    const { host } = this;
    const byArea = outcomes.slice(1).sort((first, second) => second.count - first.count);
    const rows = [outcomes[0], ...byArea].slice(0, MOST_LISTED).map((outcome) => {
      const { name, meaning, colour, height, count, share, example } = outcome;
      const bar = (width) => element("i", { style: `background:${colour};width:${width}` });
      const total = outcomes.reduce((sum, other) => sum + other.count, 0);
      const parts = [bar("14px"), element("b", {}, name), element("span", {}, height), bar(`max(${(100 * count) / total}%, 2px)`)];
      const look = { type: "button", title: meaning, "aria-pressed": outcome === outcomes[chosen] };
      return element("button.em-basin", { ...look, onclick: () => host.send(example) }, ...parts, element("span", {}, share));
    });
    const { scrollTop } = host.element;
    const rest = outcomes.length - rows.length;
    host.element.replaceChildren(...rows, rest ? element(".em-muted", {}, `and ${rest} smaller basins`) : "");
    host.element.scrollTop = scrollTop;
  }

  draw() {}
}
