import { range, total } from "../base/collections.js";
import { HEAD } from "../models/classifier.js";
import { weightAt } from "../models/weights.js";
import type { DefenceContext, Stage } from "./defence.js";

const RATIOS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1];

/**
 * Cuts the embedding's neurons off from the classifier, starting with those that clean speech uses least.
 * Embeddings are signed, so use is the mean absolute value.
 */
export async function* prune({ model, settings, embeddings }: DefenceContext): AsyncIterable<Stage> {
  const key = `${HEAD}.weight`;
  const { shape, data } = weightAt(model.weights, key);
  const [, size] = shape;
  const seen = await embeddings(model);
  const use = range(size).map((neuron) => total(seen.map((embedding) => Math.abs(embedding[neuron]))));
  const leastUsedFirst = range(size).sort((a, b) => use[a] - use[b]);

  for (const amount of [...new Set([...RATIOS, settings.ratio])].sort((a, b) => a - b)) {
    const cut = new Set(leastUsedFirst.slice(0, Math.floor(amount * size)));
    const pruned = { shape, data: data.map((weight, i) => (cut.has(i % size) ? 0 : weight)) };
    yield {
      amount,
      model: { ...model, weights: new Map(model.weights).set(key, pruned) },
      isResult: amount === settings.ratio,
    };
  }
}
