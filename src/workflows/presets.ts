/** The sizes that a run takes where its user names none. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { quantile } from "../base/collections.js";
import { type Architecture, type ModelName, NETWORKS } from "../models/classifier.js";

export interface Preset {
  channels: number;
  seconds: number;
  batch: number;
  learningRate: Record<ModelName, number>;
  weightDecay: number;
  /** How many clips training draws from a set of `clips`. */
  draws(clips: number, model: ModelName): number;
}

const LEAST_STEPS = 200;
const PAPER_EPOCHS = 10;

/** Quick runs draw this many times √clips: a small corpus gets more epochs, a large one still ends soon. */
const QUICK_DRAWS: Record<ModelName, number> = { "ecapa-tdnn": 440, rawnet3: 345 };

export const PRESETS = {
  quick: {
    channels: 128,
    seconds: 1.5,
    batch: 16,
    learningRate: { "ecapa-tdnn": 1e-3, rawnet3: 2e-3 },
    weightDecay: 0.01,
    draws: (clips, model) => QUICK_DRAWS[model] * Math.sqrt(clips),
  },
  paper: {
    channels: 1024,
    seconds: 3,
    batch: 32,
    learningRate: { "ecapa-tdnn": 1e-3, rawnet3: 1e-3 },
    weightDecay: 0.01,
    draws: (clips) => PAPER_EPOCHS * clips,
  },
} satisfies Record<string, Preset>;

export function defaultSteps(preset: Preset, model: ModelName, clips: number, batch: number): number {
  return Math.max(LEAST_STEPS, Math.round(preset.draws(clips, model) / batch));
}

/** The preset's clip length, unless most files are shorter: then one that nine in ten reach, down to 0.2 s. */
export function defaultSeconds(preset: Preset, fileSamples: readonly number[]): number {
  if (!(quantile(fileSamples, 0.5) < preset.seconds * SAMPLE_RATE)) return preset.seconds;
  return Math.max(0.2, Math.floor((20 * quantile(fileSamples, 0.1)) / SAMPLE_RATE) / 20);
}

export function architectureOf(
  { model, channels, aggregation }: { model: ModelName; channels: number; aggregation?: number },
  speakerCount: number,
): Architecture {
  return {
    model,
    channels,
    aggregation: aggregation ?? channels * NETWORKS[model].aggregationPerChannel,
    speakerCount,
  };
}
