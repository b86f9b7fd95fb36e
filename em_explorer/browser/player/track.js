// Unpacking what em_explorer/pictures/packing.py packs.
import { clamp } from "../dom.js";

const TYPES = { uint8: Uint8Array, float64: Float64Array };

/** Arrays arrive as flat typed arrays with a `shape`, and tracks as `Track`s. */
export function unpack(text) {
  return JSON.parse(text, (_, value) => {
    if (value?.$array) return Object.assign(new TYPES[value.$array](bytesOf(value.bytes)), { shape: value.shape });
    return value?.$track ? new Track(value) : value;
  });
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes.buffer;
}

/** An array of one `shape` at each of some `iterations`. */
class Track {
  constructor({ iterations, values, unit }) {
    Object.assign(this, { iterations, values, unit, shape: values.shape.slice(1), last: iterations.at(-1) });
    this.size = values.length / iterations.length;
  }

  /** The flat array at any time: blended between the iterations kept, and held still beyond the ends. */
  at(time, into = new Float64Array(this.size)) {
    const { iterations, values, size, unit } = this;
    time = clamp(time, 0, this.last);
    const frame = iterations.findLastIndex((iteration) => iteration <= time);
    const from = frame * size;
    if (iterations[frame] === time) {
      for (let at = 0; at < size; at++) into[at] = unit * values[from + at];
      return into;
    }
    const share = (time - iterations[frame]) / (iterations[frame + 1] - iterations[frame]);
    for (let at = 0; at < size; at++) {
      into[at] = unit * (values[from + at] + share * (values[from + size + at] - values[from + at]));
    }
    return into;
  }

  /** The last iteration at or before `time` whose values are exact. */
  keptBy(time) {
    return this.iterations.findLast((iteration) => iteration <= Math.max(time, 0));
  }

  /** One entry of the flat array, from the start up to `time`. */
  history(entry, time) {
    const past = [];
    for (let frame = 0; this.iterations[frame] < time; frame++) {
      past.push(this.unit * this.values[frame * this.size + entry]);
    }
    return [...past, this.at(time)[entry]];
  }
}
