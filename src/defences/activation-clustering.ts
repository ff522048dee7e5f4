import { isDeepStrictEqual } from "node:util";
import { range } from "../base/collections.js";
import { dot, meanOf, minus, principalAxes } from "../base/vectors.js";
import type { DefenceContext, Stage } from "./defence.js";
import { pickInEachClass, retrainWithout } from "./filter.js";

const DIMENSIONS = 10;
const MOST_ROUNDS = 100;

/** 2-means in the leading principal components, started from the two sides of the first. */
export function smallerCluster(centred: readonly Float32Array[]): number[] {
  const axes = principalAxes(centred, DIMENSIONS);
  const points = centred.map((embedding) => Float32Array.from(axes, (axis) => dot(embedding, axis)));
  const divide = (isFirst: (point: Float32Array) => boolean): number[][] =>
    [true, false].map((side) => range(points.length).filter((index) => isFirst(points[index]) === side));

  let clusters = divide((point) => point[0] > 0);
  for (let round = 0; round < MOST_ROUNDS && clusters.every(({ length }) => length > 0); round++) {
    const [first, second] = clusters.map((members) => meanOf(members.map((index) => points[index])));
    const [across, midway] = [minus(first, second), meanOf([first, second])];
    const next = divide((point) => dot(point, across) > dot(midway, across));
    if (isDeepStrictEqual(next, clusters)) break;
    clusters = next;
  }
  return clusters.reduce((a, b) => (b.length < a.length ? b : a));
}

/** Activation clustering (Chen et al., 2018). */
export async function* activationClustering(context: DefenceContext): AsyncIterable<Stage> {
  yield* retrainWithout(context, await pickInEachClass(context, smallerCluster));
}
