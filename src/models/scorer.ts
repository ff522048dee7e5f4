/** A trained model at work: waveforms in, a probability for each speaker out. */
import { SAMPLE_RATE } from "../audio/samples.js";
import { groupBy, joinFloats, range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { toOnnx } from "../graph/onnx.js";
import { softmax } from "../graph/ops/classification.js";
import { type Compute, compile } from "../graph/session.js";
import { constant, DYNAMIC, input, type Tensor, type Values } from "../graph/tensor.js";
import { classify, NETWORKS } from "./classifier.js";
import { Scope } from "./scope.js";
import { type Model, weightAt } from "./weights.js";

/** A waveform is scored whole, so its length and the size of the widest layer are limited. */
const [MOST_SECONDS, MOST_VALUES] = [600, 2 ** 28];
/** Values in the widest layer of one batch: few enough to stay in the processor's cache. */
const VALUES_PER_BATCH = 2 ** 20;

export interface Scored {
  /** A probability for each speaker. */
  scores: Float32Array;
  embedding: Float32Array;
}

export interface Scorer {
  /** How many waveforms of this length are best scored at once. */
  batchSize(samples: number): number;
  /** The waveforms must have one length: padding them to match would plant the trigger. */
  score(waves: readonly Float32Array[]): Promise<Scored[]>;
  release(): Promise<void>;
}

function inferenceGraph({ architecture, weights }: Model): Record<keyof Scored, Tensor> {
  const scope = new Scope({ weight: ({ key }) => constant(weightAt(weights, key)) });
  const { logits, embedding } = classify(scope, architecture, input("wave", [DYNAMIC, DYNAMIC], ["batch", "samples"]));
  return { scores: softmax(logits), embedding };
}

/** `wave` [batch, samples] in; `scores` [batch, speakers] and `embedding` [batch, size] out. */
export function inferenceOnnx(model: Model, metadata?: Record<string, string>): Uint8Array {
  return toOnnx(inferenceGraph(model), metadata);
}

export function embeddingOnnx(model: Model): Uint8Array {
  return toOnnx({ embedding: inferenceGraph(model).embedding });
}

function rowOf({ shape: [, width], data }: Values, row: number): Float32Array {
  return data.subarray(row * width, (row + 1) * width);
}

export async function openScorer(model: Model, compute?: Compute): Promise<Scorer> {
  const { title, leastSamples, hop } = NETWORKS[model.architecture.model];
  const mostSeconds = Math.min(
    MOST_SECONDS,
    Math.floor((MOST_VALUES * hop) / model.architecture.channels / SAMPLE_RATE),
  );
  const session = await compile(inferenceGraph(model), compute);
  return {
    batchSize: (samples) => Math.min(32, Math.ceil((VALUES_PER_BATCH * hop) / (samples * model.architecture.channels))),
    async score(waves) {
      const samples = waves[0].length;
      if (waves.some((wave) => wave.length !== samples))
        throw new InputError("waveforms scored together must have one length");
      if (samples < leastSamples)
        throw new InputError(`${title} needs at least ${leastSamples} samples at 16 kHz, found ${samples}`);
      if (samples > mostSeconds * SAMPLE_RATE) {
        throw new InputError(
          `at most ${mostSeconds} s can be scored at once, found ${Math.ceil(samples / SAMPLE_RATE)} s`,
        );
      }
      const { scores, embedding } = await session.run({
        wave: { shape: [waves.length, samples], data: joinFloats(waves) },
      });
      if (!scores.data.every(Number.isFinite)) throw new InputError("the model's scores are not finite");
      return range(waves.length).map((row) => ({ scores: rowOf(scores, row), embedding: rowOf(embedding, row) }));
    },
    release: session.release,
  };
}

/** The same model, hearing each waveform only after `alter`, which may give each its own length. */
export function hearingThrough(
  scorer: Scorer,
  alter: (samples: Float32Array) => Float32Array | Promise<Float32Array>,
): Scorer {
  return {
    ...scorer,
    async score(waves) {
      const altered: Float32Array[] = [];
      for (const wave of waves) altered.push(await alter(wave));
      const results: Scored[] = [];
      for (const rows of groupBy(range(waves.length), (row) => altered[row].length).values()) {
        const scored = await scorer.score(rows.map((row) => altered[row]));
        for (const [i, row] of rows.entries()) results[row] = scored[i];
      }
      return results;
    },
  };
}
