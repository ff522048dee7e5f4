import { SAMPLE_RATE } from "../../audio/samples.js";
import type { Effect } from "./level.js";
import { oscillation } from "./oscillator.js";

const [STAGES, SAMPLES_PER_UPDATE, DEPTH, LOWEST_HZ] = [6, 4, 0.5, 20];
/** The original places 1,300 Hz on a scale up to 20 kHz before it knows the rate, so the true centre is 738 Hz. */
const CENTRE = Math.log(1300 / LOWEST_HZ) / Math.log(20_000 / LOWEST_HZ);
const SPAN = Math.log((0.49 * SAMPLE_RATE) / LOWEST_HZ);

/** Half the clip, and half of it through six all-pass filters whose cutoff sweeps. */
export const phaser: Effect = (samples) => {
  const gains = oscillation(Math.ceil(samples.length / SAMPLES_PER_UPDATE), SAMPLE_RATE / SAMPLES_PER_UPDATE).map(
    (sweep) => {
      const warped = Math.tan((Math.PI * LOWEST_HZ * Math.exp(SPAN * (CENTRE + 0.5 * DEPTH * sweep))) / SAMPLE_RATE);
      return warped / (1 + warped);
    },
  );
  const states = new Float64Array(STAGES);
  return samples.map((sample, n) => {
    const gain = gains[Math.floor(n / SAMPLES_PER_UPDATE)];
    let signal = sample;
    for (let stage = 0; stage < STAGES; stage++) {
      const change = gain * (signal - states[stage]);
      const lowPassed = change + states[stage];
      states[stage] = lowPassed + change;
      signal = 2 * lowPassed - signal;
    }
    return (sample + signal) / 2;
  });
};
