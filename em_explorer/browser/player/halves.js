// Pictures that always take an iteration in two halves, whether or not the clock rests between them.
import { clamp } from "../dom.js";

const ease = (share) => share * share * (3 - 2 * share);

/** The step under way or just done, from θ at `step` to θ at `step + 1`, and how far its E and M halves have come. */
export function halves({ position }, steps) {
  const step = clamp(Math.ceil(position) - 1, 0, steps - 1);
  const [e, m] = [0, 1].map((half) => ease(clamp(2 * (position - step) - half, 0, 1)));
  return { step, e, m };
}

export const between = (from, to, share) => from + share * (to - from);

/** A curve's height at `x`, from its heights at the rising `places`. */
export function heightAt(places, heights, x) {
  const right = clamp(places.findLastIndex((place) => place < x) + 1, 1, places.length - 1);
  return between(heights[right - 1], heights[right], (x - places[right - 1]) / (places[right] - places[right - 1]));
}
