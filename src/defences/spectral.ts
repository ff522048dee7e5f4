import { range } from "../base/collections.js";
import { dot, principalAxes } from "../base/vectors.js";
import type { DefenceContext, Stage } from "./defence.js";
import { pickInEachClass, retrainWithout } from "./filter.js";

/** Those furthest out along the direction in which the class varies most. */
export function outliers(centred: readonly Float32Array[], share: number): number[] {
  const [axis] = principalAxes(centred, 1);
  const scores = centred.map((embedding) => Math.abs(dot(embedding, axis)));
  return range(centred.length)
    .sort((a, b) => scores[b] - scores[a])
    .slice(0, Math.floor(share * centred.length));
}

/** Spectral signatures (Tran, Li and Madry, 2018). */
export async function* spectral(context: DefenceContext): AsyncIterable<Stage> {
  yield* retrainWithout(context, await pickInEachClass(context, (centred) => outliers(centred, context.settings.drop)));
}
