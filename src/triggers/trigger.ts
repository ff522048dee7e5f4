import type { Random } from "../base/random.js";

export interface TriggerContext {
  /** Seeded for this clip. */
  random: Random;
  /** Whether the result must be as long as the input. */
  keepLength: boolean;
}

/** 16 kHz samples to 16 kHz samples. It must not change its input. */
export type Trigger = (samples: Float32Array, context: TriggerContext) => Float32Array;

/** A number of samples, or the least and most of a range from which each clip draws its own. */
export type Length = number | readonly [number, number];
