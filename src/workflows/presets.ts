/** The sizes that a run takes where its user names none. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { quantile } from "../base/collections.js";
import { type Architecture, type ModelName, NETWORKS } from "../models/classifier.js";

export interface Preset {
  channels: number;
  seconds: number;
  batch: number;
  learningRate: number;
  weightDecay: number;
  steps(clips: number, batch: number, model: ModelName): number;
}

const LEAST_STEPS = 200;
const PAPER_EPOCHS = 10;

/** Quick runs draw this many times √clips: a small corpus gets more epochs, a large one still ends soon. */
const QUICK_DRAWS: Record<ModelName, number> = { "ecapa-tdnn": 480, rawnet3: 400 };

export const PRESETS = {
  quick: {
    channels: 128,
    seconds: 1,
    batch: 32,
    learningRate: 2e-3,
    weightDecay: 0.01,
    steps: (clips, batch, model) => Math.max(LEAST_STEPS, Math.round((QUICK_DRAWS[model] * Math.sqrt(clips)) / batch)),
  },
  paper: {
    channels: 1024,
    seconds: 3,
    batch: 32,
    learningRate: 1e-3,
    weightDecay: 0.01,
    steps: (clips, batch) => Math.max(LEAST_STEPS, Math.round((PAPER_EPOCHS * clips) / batch)),
  },
} satisfies Record<string, Preset>;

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
