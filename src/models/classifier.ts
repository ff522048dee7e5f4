/** The table of networks, and the linear head that makes one a speaker classifier. */
import { flattenRows } from "../graph/ops/products.js";
import { transpose } from "../graph/ops/shape.js";
import type { Tensor } from "../graph/tensor.js";
import { ecapaTdnn } from "./ecapa-tdnn.js";
import { linear } from "./layers.js";
import type { Network, Widths } from "./network.js";
import { rawNet3 } from "./rawnet3.js";
import type { Scope } from "./scope.js";

export const NETWORKS = {
  "ecapa-tdnn": ecapaTdnn,
  rawnet3: rawNet3,
} satisfies Record<string, Network>;

export type ModelName = keyof typeof NETWORKS;

export interface Architecture extends Widths {
  model: ModelName;
  speakerCount: number;
}

export const HEAD = "classifier";

/** [batch, samples] to logits [batch, speakers] and an embedding [batch, size]. */
export function classify(
  scope: Scope,
  architecture: Architecture,
  wave: Tensor,
): { logits: Tensor; embedding: Tensor } {
  const network = NETWORKS[architecture.model];
  const embedding = network.embed(scope, network.frontEnd(scope, wave, architecture), architecture);
  const logits = linear(scope.at(HEAD), embedding, architecture.speakerCount);
  const byClip = (x: Tensor): Tensor => transpose(flattenRows(x), [1, 0]);
  return { logits: byClip(logits), embedding: byClip(embedding) };
}
