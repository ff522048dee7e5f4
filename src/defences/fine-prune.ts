import { NETWORKS } from "../models/classifier.js";
import { labelsFor } from "../models/head.js";
import { withoutChannels } from "../models/weights.js";
import type { DefenceContext, Stage } from "./defence.js";
import { cutFromHead, leastUsedFirst } from "./prune.js";

const STEP_SHARE = 0.01;
const ACCURACY_KEPT = 0.9;

/** Fine-pruning (Liu, Dolan-Gavitt and Garg, 2018): prune until a tenth of the accuracy is gone, then fine-tune. */
export async function* finePrune({
  model,
  clean,
  settings,
  embeddings,
  fineTune,
}: DefenceContext): AsyncIterable<Stage> {
  const seen = await embeddings(model);
  const order = leastUsedFirst(seen);
  const hitsWithout = async (count: number): Promise<number> => {
    const labels = await labelsFor(cutFromHead(model, new Set(order.slice(0, count))), seen);
    return labels.filter((label, index) => label === clean.clips[index].label).length;
  };
  const [step, least] = [Math.ceil(STEP_SHARE * order.length), ACCURACY_KEPT * (await hitsWithout(0))];
  let count = step;
  while (count + step < order.length && (await hitsWithout(count)) > least) count += step;

  // Cut at both ends, a neuron gets no gradient, so it stays cut through the fine-tuning.
  const cut = new Set(order.slice(0, count));
  const pruned = withoutChannels(cutFromHead(model, cut), NETWORKS[model.architecture.model].layers.embedding, cut);
  yield { amount: 0 };
  yield { amount: Number((count / order.length).toFixed(3)), model: (await fineTune(pruned, settings.epochs)).at(-1) };
}
