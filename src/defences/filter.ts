/** What all filters share: train again without the clips that they picked. */
import { groupBy, range } from "../base/collections.js";
import { meanOf, minus } from "../base/vectors.js";
import type { DefenceContext, Stage } from "./defence.js";

export async function* retrainWithout({ retrain }: DefenceContext, dropped: number[]): AsyncIterable<Stage> {
  if (dropped.length === 0) return yield { amount: 0, dropped };
  yield { amount: 0 };
  yield { amount: dropped.length, dropped, model: await retrain({ without: dropped }) };
}

/** `pick` gets one label's embeddings, about their mean, and gives the positions of those to drop. */
export async function pickInEachClass(
  { model, training, embeddings }: DefenceContext,
  pick: (centred: Float32Array[]) => number[],
): Promise<number[]> {
  const all = await embeddings(model, training);
  const classes = groupBy(range(all.length), (index) => training.clips[index].label);
  return [...classes.values()].flatMap((members) => {
    const mean = meanOf(members.map((index) => all[index]));
    return pick(members.map((index) => minus(all[index], mean))).map((position) => members[position]);
  });
}
