// The one clock that all the panels of a player follow.
import { clamp, reducedMotion } from "../dom.js";
import { isAnswerDue } from "./rerun.js";

const ITERATIONS_A_SECOND = 3;
const SPLIT_ITERATIONS_A_SECOND = 0.55;
// Late iterations change little, so from here on the pace grows with the iteration.
const STEADY_ITERATIONS = 16;
const STEPS_A_SECOND = 4;
// The start is worth seeing, and the first step is usually the longest.
const SECONDS_ON_THE_START = 0.4;

const ease = (share) => share * share * (3 - 2 * share);
const clocks = new Map();

/** Clocks outlive their elements, so speed, zoom and position survive an error message or a visit to another page. */
export function clockNamed(name) {
  if (!clocks.has(name)) clocks.set(name, new Clock());
  return clocks.get(name);
}

class Clock {
  run = null;
  showing = null;
  last = 0;
  position = 0;
  goal = 0;
  playing = false;
  speed = 1;
  split = false;
  listeners = new Set();
  #request = 0;
  #then = 0;
  #wait = 0;

  /** The distance between two places of rest. */
  get stride() {
    return this.split ? 0.5 : 1;
  }

  get resting() {
    return this.position === this.goal;
  }

  /**
   * What to draw. `parameters` and `responsibilities` are iterations, fractional on the way between two. They differ
   * only when E and M are apart, where `phase` is "start", "E" or "M" and `responsibilities` begins at −1, for none.
   * `iteration` is the last whole one reached.
   */
  get moment() {
    const { stride } = this;
    const position = reducedMotion.matches ? Math.floor(this.position / stride) * stride : this.position;
    const iteration = Math.floor(position);
    const share = position - iteration;
    const common = { position, iteration, last: this.last, finished: position === this.last };
    if (!this.split) return { ...common, phase: null, parameters: position, responsibilities: position };
    return {
      ...common,
      phase: position === 0 ? "start" : share > 0 && share <= 0.5 ? "E" : "M",
      parameters: iteration + ease(Math.max(2 * share - 1, 0)),
      responsibilities: iteration - 1 + ease(Math.min(2 * share, 1)),
    };
  }

  load({ run, last, autoplay, beginAt, split, showing }) {
    if (showing !== this.showing) Object.assign(this, { showing, split });
    const isNew = run !== this.run;
    if (!isNew && last === this.last) return;
    Object.assign(this, { run, last });
    if (!isNew) return this.seek(this.position);
    this.seek(autoplay && reducedMotion.matches ? last : beginAt);
    if (autoplay && this.position < last) this.play();
  }

  play() {
    if (this.position === this.last) this.position = 0;
    this.#head(this.last, true);
    if (this.position === 0) this.#wait = SECONDS_ON_THE_START;
  }

  /** Runs on to the next place of rest, so that a still picture is always one that EM computed. */
  pause() {
    const round = reducedMotion.matches ? Math.floor : Math.ceil;
    if (this.playing) this.#head(round(this.position / this.stride) * this.stride, false);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  step(strides) {
    const round = strides > 0 ? Math.floor : Math.ceil;
    const from = this.playing ? round(this.position / this.stride) * this.stride : this.goal;
    this.#head(from + strides * this.stride, false);
  }

  seek(position) {
    this.position = clamp(Math.round(position / this.stride) * this.stride, 0, this.last);
    this.#head(this.position, false);
  }

  setSplit(split) {
    this.split = split;
    if (!this.playing) this.seek(Math.floor(this.goal));
  }

  /** Where playback would stand every so many `seconds`, at most `most` times. */
  positions(seconds, most) {
    const passed = [];
    for (let at = 0; at < this.last && passed.length < most; at += seconds * this.#playingPace(at)) passed.push(at);
    return passed;
  }

  /** Draw any moment of playback at once, with the clock stopped. */
  show(position) {
    Object.assign(this, { position, goal: this.last });
    for (const listener of this.listeners) listener();
  }

  #head(goal, playing) {
    this.goal = clamp(goal, 0, this.last);
    if (!playing && reducedMotion.matches) this.position = this.goal;
    this.playing = playing && !this.resting;
    this.#then = null;
    this.#wait = 0;
    this.#request ||= requestAnimationFrame((now) => this.#tick(now));
  }

  #pace() {
    if (this.playing) return this.#playingPace(this.position);
    return Math.max(STEPS_A_SECOND * this.stride, 8 * Math.abs(this.goal - this.position));
  }

  #playingPace(position) {
    if (this.split) return this.speed * SPLIT_ITERATIONS_A_SECOND;
    return this.speed * ITERATIONS_A_SECOND * Math.max(1, position / STEADY_ITERATIONS);
  }

  #tick(now) {
    const seconds = Math.min((now - (this.#then ?? now)) / 1000, 0.2);
    this.#wait -= seconds;
    const isHeld = this.#wait > 0 || (this.playing && isAnswerDue());
    const reach = isHeld ? 0 : this.#pace() * seconds;
    const left = this.goal - this.position;
    this.#then = now;
    this.position = Math.abs(left) <= reach ? this.goal : this.position + Math.sign(left) * reach;
    if (this.resting) this.playing = false;
    this.#request = this.resting ? 0 : requestAnimationFrame((next) => this.#tick(next));
    for (const listener of this.listeners) listener();
  }
}
