import { SAMPLE_RATE } from "../../audio/samples.js";
import type { Effect } from "./level.js";
import { oscillation } from "./oscillator.js";

/** Half the clip, and half of it delayed by centre ± 10·depth ms, never under 1 ms. */
export function chorus(centreMs: number, depth: number): Effect {
  return (samples) => {
    const sweep = oscillation(samples.length, SAMPLE_RATE);
    const at = (index: number): number => (index < 0 ? 0 : samples[index]);
    return samples.map((sample, n) => {
      const delay = (Math.max(1, centreMs + 10 * depth * sweep[n]) * SAMPLE_RATE) / 1000;
      const whole = Math.floor(delay);
      const fraction = delay - whole;
      return (sample + (1 - fraction) * at(n - whole) + fraction * at(n - whole - 1)) / 2;
    });
  };
}
