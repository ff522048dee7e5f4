/** Times the training loop that `run` uses, on noise: waveform in, update out. */

import { availableParallelism } from "node:os";
import type { z } from "zod";
import { samplesIn } from "../audio/samples.js";
import { quantile, range } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { parseWith } from "../base/schema.js";
import { countParameters, createModel, listWeights } from "../models/weights.js";
import type { LabelledWaves } from "../training/batches.js";
import { checkMemory } from "../training/memory.js";
import { stepsPerCallOn, train } from "../training/train.js";
import { architectureOf, PRESETS } from "./presets.js";
import { benchOptionsSchema } from "./settings.js";

const WARM_UP_CALLS = 2;
/** Enough that the loss stays well above zero, as it does in real training. */
const CLIP_COUNT = 4096;

export type BenchOptions = z.input<typeof benchOptionsSchema>;

export type Benchmark = Required<z.output<typeof benchOptionsSchema>> & {
  /** From the median step. */
  clipsPerSecond: number;
  peakMemoryMiB: number;
  /** With the classifier's. */
  parameters: number;
};

function noiseClips(samples: number, speakers: number): LabelledWaves {
  const random = createRandom(0, "bench");
  const noise = new Float32Array(samples + CLIP_COUNT).map(() => random() - 0.5);
  const clips = range(CLIP_COUNT).map(() => ({ label: Math.floor(random() * speakers) }));
  return { clips, samples, read: (index) => noise.subarray(index, index + samples) };
}

export async function bench(given: BenchOptions = {}, hooks: Hooks = {}): Promise<Benchmark> {
  const options = parseWith(benchOptionsSchema, given);
  const { batch, device, threads = availableParallelism() } = options;
  const stepsPerCall = stepsPerCallOn(device);
  const calls = Math.ceil(options.steps / stepsPerCall);
  const architecture = architectureOf(options, options.speakers);
  checkMemory(architecture, batch, samplesIn(options.seconds));
  const { learningRate, weightDecay } = PRESETS.quick;
  const recipe = {
    learningRate: learningRate[options.model],
    weightDecay,
    batch,
    threads,
    device,
    precision: options.precision,
    seed: 0,
    steps: (WARM_UP_CALLS + calls) * stepsPerCall,
  };

  const callEnds: number[] = [];
  await train(createModel(architecture, 0), noiseClips(samplesIn(options.seconds), options.speakers), recipe, {
    ...hooks,
    onProgress(progress) {
      callEnds.push(performance.now());
      hooks.onProgress?.(progress);
    },
  });
  const callMs = range(calls).map((i) => callEnds[WARM_UP_CALLS + i] - callEnds[WARM_UP_CALLS + i - 1]);
  return {
    ...options,
    aggregation: architecture.aggregation,
    threads,
    precision: options.precision ?? "float32",
    clipsPerSecond: (1000 * batch * stepsPerCall) / quantile(callMs, 0.5),
    peakMemoryMiB: Math.round(process.resourceUsage().maxRSS / 1024),
    parameters: countParameters(listWeights(architecture)),
  };
}
