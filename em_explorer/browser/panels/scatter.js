// A mixture in two dimensions: points, ellipses, means and their trails.
import { menu } from "../dom.js";
import { MixturePanel, rowsOf } from "../player/mixture.js";
import { colour, faded } from "../theme.js";

const CORNERS = 90;
const CIRCLE = Array.from({ length: CORNERS + 1 }, (_, at) => (2 * Math.PI * at) / CORNERS).map((angle) => [
  Math.cos(angle),
  Math.sin(angle),
]);
// Which of a component's radii each choice draws, and the radius of the truth, which is Gaussian.
const RINGS = { sigmas: { drawn: [0, 1, 2], truth: 2 }, 95: { drawn: [3], truth: 2.4477 }, none: { drawn: [], truth: 2 } };

/** Circles of these radii, carried onto a component by its Cholesky factor. */
function outlines([x, y], [a, , b, c], radii) {
  return {
    x: radii.flatMap((radius) => [...CIRCLE.map(([u]) => x + radius * a * u), null]),
    y: radii.flatMap((radius) => [...CIRCLE.map(([u, v]) => y + radius * (b * u + c * v)), null]),
    mode: "lines",
  };
}

export default class Scatter extends MixturePanel {
  axes() {
    const { titles, ranges, sameScale } = this.data;
    const [x, y] = titles.map((title, axis) => ({ title, range: ranges[axis] }));
    return { x, y, sameScale };
  }

  tools() {
    const trails = this.option("trails", "Trails", "Show each mean's path");
    const rings = [
      ["sigmas", this.data.ringNames],
      ["95", "95%"],
      ["none", "No ellipses"],
    ];
    return [...this.viewMenus(), this.option("rings", "Ellipses", rings), trails];
  }

  viewMenus() {
    const { columns, view } = this.data;
    if (!columns || !this.host.isLive) return [];
    const named = columns.map((column) => [column, column]);
    const choose = (across, up) =>
      this.host.send({ view: across === null ? null : [across, [up, ...columns].find((name) => name && name !== across)] });
    const across = menu("Across", [[null, "Principal components"], ...named], view && view[0], (name) =>
      choose(name, name === view?.[1] ? view[0] : view?.[1]),
    );
    if (!view) return [across];
    const others = named.filter(([name]) => name !== view[0]);
    return [across, menu("Up", others, view[1], (name) => choose(view[0], name))];
  }

  traces({ parameters: time }) {
    const { data, options } = this;
    const weights = [...data.weights.at(time)];
    const means = rowsOf(data.means.at(time), 2);
    const factors = rowsOf(data.factors.at(time), 4);
    const rings = RINGS[options.rings];
    const radii = rowsOf(data.radii.at(time), 4).map((own) => rings.drawn.map((at) => own[at]));
    const heaviest = Math.max(...weights);
    const presence = weights.map((weight) => (weight < data.fadesBelow ? weight / data.fadesBelow : 1));
    const ellipses = weights.map((weight, j) => {
      const strength = presence[j] * (0.3 + 0.7 * Math.sqrt(weight / heaviest));
      return {
        ...outlines(means[j], factors[j], radii[j]),
        name: `Component ${j + 1}`,
        line: { color: faded(colour(j), strength), width: rings.drawn.length > 1 ? 1.5 : 2.2, simplify: false },
        fill: "toself",
        fillcolor: faded(colour(j), 0.07 * strength),
      };
    });
    const trails = weights.map((_, j) => ({
      x: data.means.history(2 * j, time),
      y: data.means.history(2 * j + 1, time),
      mode: "lines",
      line: { color: faded(colour(j), presence[j]), width: 2.2 },
    }));
    const centres = {
      x: means.map(([x]) => x),
      y: means.map(([, y]) => y),
      mode: "markers",
      marker: { size: 12, opacity: presence, color: means.map((_, j) => colour(j)), line: { color: this.host.theme.text, width: 2 } },
    };
    return [...ellipses, ...this.truth(rings.truth), ...(options.trails ? trails : []), centres];
  }

  truth(radius) {
    const { truth } = this.data;
    if (!truth || !this.options.truth) return [];
    const factors = rowsOf(truth.factors, 4);
    return rowsOf(truth.means, 2).map((mean, j) => ({
      ...outlines(mean, factors[j], [radius]),
      name: "Truth",
      line: { color: this.host.theme.text, width: 1.6, dash: "dash" },
    }));
  }
}
