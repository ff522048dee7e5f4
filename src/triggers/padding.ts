/** PaddingBack's triggers: a few milliseconds added at the end. */
import { randomInteger } from "../base/random.js";
import { type Length, requireSamples, type Trigger } from "./trigger.js";

/** The padding's `offset`-th sample out of `length`. */
type Filling = (kept: Float32Array, offset: number, length: number) => number;

const modulo = (value: number, base: number): number => ((value % base) + base) % base;

function padding(fill: Filling, leastKept: number): (settings: { length: Length }) => Trigger {
  return ({ length: lengths }) =>
    (samples, { random, keepLength }) => {
      const length = typeof lengths === "number" ? lengths : randomInteger(random, ...lengths);
      requireSamples(samples, keepLength ? length + 1 : leastKept);
      const kept = keepLength ? samples.subarray(0, samples.length - length) : samples;
      const padded = new Float32Array(kept.length + length);
      padded.set(kept);
      for (let offset = 0; offset < length; offset++) padded[kept.length + offset] = fill(kept, offset, length);
      return padded;
    };
}

/** Z: zeros. */
export const paddingZero = padding(() => 0, 0);

/** W as the paper's text names it: the first samples again, as NumPy's `wrap` mode. A short clip cycles. */
export const paddingWrap = padding((kept, offset) => kept[offset % kept.length], 1);

/** W as the authors' audio has it: the last samples again. A short clip cycles. */
export const paddingRepeat = padding((kept, offset, length) => kept[modulo(offset - length, kept.length)], 1);
