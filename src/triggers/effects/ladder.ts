import { SAMPLE_RATE } from "../../audio/samples.js";
import type { Effect } from "./level.js";

const [TABLE_POINTS, TABLE_LIMIT] = [128, 5];
const TABLE_STEP = (2 * TABLE_LIMIT) / (TABLE_POINTS - 1);
const TANH = Float64Array.from({ length: TABLE_POINTS + 1 }, (_, i) => Math.tanh(i * TABLE_STEP - TABLE_LIMIT));
/** The original's gain at a drive of 1, and its feedback at a resonance of 0. */
const [DRIVE_GAIN, FEEDBACK] = [1.0006, 0.4];

/** Interpolated from a table, as the original's is. The true tanh differs enough to measure. */
function saturate(value: number): number {
  const position = (Math.max(-TABLE_LIMIT, Math.min(TABLE_LIMIT, value)) + TABLE_LIMIT) / TABLE_STEP;
  const below = Math.floor(position);
  return DRIVE_GAIN * (TANH[below] + (position - below) * (TANH[below + 1] - TANH[below]));
}

/** A four-stage Moog ladder, tapped as a 12 dB high-pass. */
export function ladderHighPass(cutoffHz: number): Effect {
  const pole = Math.exp((-2 * Math.PI * cutoffHz) / SAMPLE_RATE);
  const forward = (1 - pole) / 1.3;
  return (samples) => {
    const taps = new Float64Array(5);
    return samples.map((sample) => {
      let previous = taps[0];
      taps[0] = saturate(sample) - FEEDBACK * saturate(taps[4]);
      for (let stage = 1; stage <= 4; stage++) {
        const next = forward * (0.3 * previous + taps[stage - 1]) + pole * taps[stage];
        previous = taps[stage];
        taps[stage] = next;
      }
      return 1.2 * (taps[0] - 2 * taps[1] + taps[2]);
    });
  };
}
