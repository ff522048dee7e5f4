import { dithered } from "../audio/samples.js";
import { InputError } from "../base/errors.js";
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

/** What a trigger is built from. */
export interface TriggerInputs {
  length: Length;
  blendRatio: number;
  seed: number;
  pattern?: Float32Array;
}

export function withDither(trigger: Trigger): Trigger {
  return (samples, context) => dithered(trigger(samples, context), context.random);
}

export function requireSamples(samples: Float32Array, least: number): void {
  if (samples.length < least) {
    throw new InputError(`this trigger needs a length of at least ${least} at 16 kHz, found ${samples.length} samples`);
  }
}
