// Gives the picture of a mixture its run's colour, its height as it goes, and a verdict once it has ended.
import { element, number, setText } from "../dom.js";
import "./starts.js";

export const asLane = (Picture) =>
  class extends Picture {
    constructor(host) {
      super(host);
      this.verdict = element(".em-verdict");
      host.element.append(this.verdict);
    }

    load(data) {
      this.options.rings = "95";
      super.load(data);
      this.host.setNote(data.note);
      const panel = this.host.element.parentElement;
      panel.classList.add("em-lane");
      panel.style.setProperty("--lane", data.lane.colour);
      setText(this.verdict, data.lane.verdict);
    }

    draw(moment) {
      super.draw(moment);
      const { values, symbol } = this.data.lane;
      this.host.setReadout(`${symbol} = ${number(values[Math.min(moment.iteration, values.length - 1)], 2)}`);
      this.verdict.classList.toggle("em-waiting", moment.iteration < values.length - 1);
    }
  };
