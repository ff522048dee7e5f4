import { range, total } from "../base/collections.js";
import { HEAD } from "../models/classifier.js";
import { type Model, weightAt, withZeros } from "../models/weights.js";
import type { DefenceContext, Stage } from "./defence.js";

const RATIOS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1];

/** The embedding's neurons. It is signed, so use is the mean absolute value. */
export function leastUsedFirst(embeddings: readonly Float32Array[]): number[] {
  const neurons = range(embeddings[0].length);
  const use = neurons.map((neuron) => total(embeddings.map((embedding) => Math.abs(embedding[neuron]))));
  return neurons.sort((a, b) => use[a] - use[b]);
}

export function cutFromHead(model: Model, neurons: ReadonlySet<number>): Model {
  const key = `${HEAD}.weight`;
  const [, size] = weightAt(model.weights, key).shape;
  return withZeros(model, key, (index) => neurons.has(index % size));
}

/** Cuts the embedding's neurons off from the classifier, starting with those that clean speech uses least. */
export async function* prune({ model, settings, embeddings }: DefenceContext): AsyncIterable<Stage> {
  const order = leastUsedFirst(await embeddings(model));
  for (const amount of [...new Set([...RATIOS, settings.ratio])].sort((a, b) => a - b)) {
    const cut = new Set(order.slice(0, Math.floor(amount * order.length)));
    yield { amount, model: cutFromHead(model, cut), isResult: amount === settings.ratio };
  }
}
