import { SAMPLE_RATE } from "../../audio/samples.js";
import type { Effect } from "./level.js";

/** Freeverb's delays, in samples at 44.1 kHz. */
const COMBS = [1116, 1188, 1277, 1356, 1422, 1491, 1557, 1617];
const ALL_PASSES = [556, 441, 341, 225];
const [INPUT_GAIN, DAMPING, WET, DRY] = [0.015, 0.2, 0.99, 0.8];

const delayLine = (tuning: number): Float32Array => new Float32Array(Math.floor((SAMPLE_RATE * tuning) / 44_100));

/** Eight damped combs side by side, then four all-pass filters in a row. */
export function reverb(roomSize: number): Effect {
  const feedback = 0.7 + 0.28 * roomSize;
  return (samples) => {
    const wet = new Float32Array(samples.length);
    for (const line of COMBS.map(delayLine)) {
      for (let n = 0, cell = 0, damped = 0; n < samples.length; n++, cell = cell + 1 === line.length ? 0 : cell + 1) {
        wet[n] += line[cell];
        damped = (1 - DAMPING) * line[cell] + DAMPING * damped;
        line[cell] = INPUT_GAIN * samples[n] + feedback * damped;
      }
    }
    for (const line of ALL_PASSES.map(delayLine)) {
      for (let n = 0, cell = 0; n < samples.length; n++, cell = cell + 1 === line.length ? 0 : cell + 1) {
        const oldest = line[cell];
        line[cell] = wet[n] + 0.5 * oldest;
        wet[n] = oldest - wet[n];
      }
    }
    return samples.map((sample, n) => WET * wet[n] + DRY * sample);
  };
}
