/** Blended (Chen et al., 2017): (1 − ratio)·clip + ratio·pattern, with one pattern for every clip. */
import { SAMPLE_RATE, whiteNoise } from "../audio/samples.js";
import { createRandom } from "../base/random.js";
import type { Trigger, TriggerInputs } from "./trigger.js";

/** About the level of read speech. */
const NOISE_LEVEL = 0.05;

/** The pattern starts with the clip and repeats to its end. Without one, it is a second of seeded noise. */
export function blended({ blendRatio, seed, pattern }: TriggerInputs): Trigger {
  const cycle = pattern ?? whiteNoise(SAMPLE_RATE, NOISE_LEVEL, createRandom(seed, "pattern"));
  return (samples) => samples.map((sample, i) => (1 - blendRatio) * sample + blendRatio * cycle[i % cycle.length]);
}
