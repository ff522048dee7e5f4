import { findTails, TAIL_KINDS } from "../audit/tails.js";
import { NETWORKS } from "../models/classifier.js";
import type { DefenceContext, Stage } from "./defence.js";

/** Padding can be stacked, but a clip of nothing else must not take quadratic time. */
const MOST_LAYERS = 16;

/** The clip without any ending of zeros or of its own samples, whatever its length, but never under `leastSamples`. */
export function withoutPadding(samples: Float32Array, leastSamples: number): Float32Array {
  let kept = samples;
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const { dithered } = findTails(kept);
    const padding = Math.min(
      kept.length - leastSamples,
      Math.max(...TAIL_KINDS.map((kind) => dithered[kind]?.length ?? 0)),
    );
    if (padding <= 0) break;
    kept = kept.subarray(0, kept.length - padding);
  }
  return kept;
}

/** Cleans each input. The model keeps its backdoor. */
export async function* stripPadding({ model }: DefenceContext): AsyncIterable<Stage> {
  const { leastSamples } = NETWORKS[model.architecture.model];
  yield { amount: 0 };
  yield { amount: 1, cleanInput: (samples) => withoutPadding(samples, leastSamples) };
}
