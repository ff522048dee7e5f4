/** The classifier alone, for when many heads are tried on embeddings that are already known. */
import { indexOfLargest, joinFloats, range } from "../base/collections.js";
import { add } from "../graph/ops/arithmetic.js";
import { matmulTransposed } from "../graph/ops/products.js";
import { compile, using } from "../graph/session.js";
import { constant, input } from "../graph/tensor.js";
import { HEAD } from "./classifier.js";
import { type Model, weightAt } from "./weights.js";

/** Whether the two share all weights below the head, and so give the same embeddings. */
export function sharesTrunk(a: Model, b: Model): boolean {
  return [...a.weights].every(([key, values]) => key.startsWith(HEAD) || b.weights.get(key) === values);
}

export async function labelsFor({ weights }: Model, embeddings: readonly Float32Array[]): Promise<number[]> {
  const [weight, bias] = ["weight", "bias"].map((name) => constant(weightAt(weights, `${HEAD}.${name}`)));
  const [speakers, size] = weight.shape;
  const shape = [embeddings.length, size];
  const head = compile({ logits: add(matmulTransposed(input("embeddings", shape), weight), bias) }, { threads: 1 });
  const { logits } = await using(head, (session) =>
    session.run({ embeddings: { shape, data: joinFloats(embeddings) } }),
  );
  return range(embeddings.length).map((row) =>
    indexOfLargest(logits.data.subarray(row * speakers, (row + 1) * speakers)),
  );
}
