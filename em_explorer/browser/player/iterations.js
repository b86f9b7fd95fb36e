// The axis of iterations. Most happens early, so for long runs it can be stretched there.

const TICKS = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 2e4, 5e4, 1e5];
const MOST_WITH_EVERY_TICK = 1800;

/** `settings` are for `Chart.setAxes`. `place` gives an iteration's x, and `iterationAt` undoes it. */
export function iterationAxis(last, stretched) {
  const [place, iterationAt] = stretched ? [Math.log1p, Math.expm1] : [Number, Number];
  const range = [-0.02 * place(last), 1.03 * place(last)];
  const ticks = TICKS.filter((_, at) => last <= MOST_WITH_EVERY_TICK || at % 3 === 1);
  const settings = stretched
    ? { title: "Iteration, on a log scale", tickvals: ticks.map(place), ticktext: ticks.map((tick) => tick.toLocaleString("en")) }
    : { title: "Iteration", ...(last < 8 ? { dtick: 1 } : {}) };
  return { place, iterationAt, settings: { range, ...settings } };
}
