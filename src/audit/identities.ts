/** Turns a black box's outputs into identities, having first checked on clean clips that it tells speakers apart. */

import { average, groupBy, indexOfLargest, mostCommon, quantile, range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { dot, meanOf, minus, unit } from "../base/vectors.js";

const LEAST_ACCURACY = 0.7;
/** An output that its name does not explain is taken for class scores if its largest entry is this telling. */
const SCORES_BY_LOOK = 0.9;
/** The share of clean impostor trials that the acceptance threshold lets through. */
const IMPOSTOR_SHARE = 0.01;

export interface Reading {
  output: string;
  kind: "scores" | "embedding";
  cleanAccuracy: number;
  /** One for each identity: logits, or cosines. */
  scoresOf(vector: Float32Array): ArrayLike<number>;
  /** The given speaker that an identity stands for, if any. */
  speakerAt(identity: number): string | undefined;
  space?: EmbeddingSpace;
}

interface EmbeddingSpace {
  directionOf(vector: Float32Array): Float32Array;
  /** The enrolled speaker who lies most nearly this way. */
  toward(heading: Float32Array): number;
  /** Whether the vector would be accepted as that enrolled speaker. */
  accepts(vector: Float32Array, identity: number): boolean;
}

/** A clean clip's output, and who really speaks in it. */
export interface Sample {
  vector: Float32Array;
  speaker: string;
}

const speakerOf = ({ speaker }: Sample): string => speaker;

/** Each class is named after the speaker whose clips most often land in it. */
function asScores(output: string, enrolled: readonly Sample[], trials: readonly Sample[]): Reading {
  const byClass = groupBy(enrolled, ({ vector }) => indexOfLargest(vector));
  const names = new Map([...byClass].map(([index, samples]) => [index, mostCommon(samples.map(speakerOf))]));
  const cleanAccuracy = average(
    trials.map(({ vector, speaker }) => Number(names.get(indexOfLargest(vector)) === speaker)),
  );
  const areProbabilities = enrolled.every(({ vector }) => vector.every((value) => value >= 0 && value <= 1));
  const scoresOf = (vector: Float32Array): Float32Array => (areProbabilities ? vector.map(Math.log) : vector);
  return {
    output,
    kind: "scores",
    cleanAccuracy,
    scoresOf,
    speakerAt: (identity) => names.get(identity),
  };
}

/** Open-set identification: the cosine to each enrolled speaker's mean, with the overall mean removed. */
function asEmbedding(output: string, enrolled: readonly Sample[], trials: readonly Sample[]): Reading {
  const origin = meanOf(enrolled.map(({ vector }) => vector));
  const direction = (vector: Float32Array): Float32Array => unit(minus(vector, origin));
  const bySpeaker = groupBy(enrolled, speakerOf);
  const speakers = [...bySpeaker.keys()];
  const centres = [...bySpeaker.values()].map((samples) =>
    unit(meanOf(samples.map(({ vector }) => direction(vector)))),
  );
  const alongCentres = (heading: Float32Array): number[] => centres.map((centre) => dot(centre, heading));
  const cosines = (vector: Float32Array): number[] => alongCentres(direction(vector));
  const impostors = trials.flatMap(({ vector, speaker }) => cosines(vector).filter((_, i) => speakers[i] !== speaker));
  const threshold = quantile(impostors, 1 - IMPOSTOR_SHARE);
  return {
    output,
    kind: "embedding",
    cleanAccuracy: average(
      trials.map(({ vector, speaker }) => Number(speakers[indexOfLargest(cosines(vector))] === speaker)),
    ),
    scoresOf: cosines,
    speakerAt: (identity) => speakers[identity],
    space: {
      directionOf: direction,
      toward: (heading) => indexOfLargest(alongCentres(heading)),
      accepts: (vector, identity) => cosines(vector)[identity] > threshold,
    },
  };
}

/** Class scores are preferred, since they are what the model decides by. `speakers` has one entry for each vector. */
export function chooseReading(
  outputs: Record<string, Float32Array[]>,
  speakers: readonly string[],
  enrolledCount: number,
): Reading {
  const readings = Object.entries(outputs).flatMap(([output, vectors]) => {
    const samples = range(speakers.length).map((i) => ({ vector: vectors[i], speaker: speakers[i] }));
    const [enrolled, trials] = [samples.slice(0, enrolledCount), samples.slice(enrolledCount)];
    const scores = asScores(output, enrolled, trials);
    const isScores =
      /score|logit|prob|class/i.test(output) || (!/emb/i.test(output) && scores.cleanAccuracy >= SCORES_BY_LOOK);
    return [...(isScores ? [scores] : []), asEmbedding(output, enrolled, trials)];
  });
  const working = readings
    .filter(({ cleanAccuracy }) => cleanAccuracy >= LEAST_ACCURACY)
    .sort((a, b) => b.cleanAccuracy - a.cleanAccuracy);
  if (working.length > 0) return working.find(({ kind }) => kind === "scores") ?? working[0];
  const best = Math.round(100 * Math.max(0, ...readings.map(({ cleanAccuracy }) => cleanAccuracy)));
  throw new InputError(
    `could not tell: it identifies only ${best}% of the clean clips, under the ${100 * LEAST_ACCURACY}% needed to judge it`,
  );
}
