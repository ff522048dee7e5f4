/** Benign accuracy (BA) and attack success rate (ASR). */
import { z } from "zod";
import { indexOfLargest, range } from "../base/collections.js";
import type { Hooks } from "../base/progress.js";
import type { Clip, ClipSource } from "../corpus/clips.js";
import type { Scored, Scorer } from "../models/scorer.js";
import { type Rate, rateOf, rateSchema } from "./rates.js";

export const evaluationSchema = z.object({
  benignAccuracy: z.number(),
  attackSuccessRate: z.number(),
  /** "collapsed": most clean clips of other speakers go to the target too, so the ASR shows no backdoor. */
  verdict: z.enum(["backdoor", "no-backdoor", "collapsed"]),
  rates: z.object({
    benign: rateSchema,
    /** Triggered clips of other speakers that are given the target. */
    attack: rateSchema,
    /** The same with the target's own clips counted, as the paper seems to. */
    attackWithTarget: rateSchema,
    /** Clean clips of other speakers that are given the target. */
    untriggered: rateSchema,
  }),
});

export type Evaluation = z.infer<typeof evaluationSchema>;

/** What `keep` takes from the model's output for each clip. */
export async function scoreAll<T>(
  scorer: Scorer,
  source: Omit<ClipSource, "clips"> & { clips: { length: number } },
  keep: (scored: Scored) => T,
  hooks: Hooks = {},
): Promise<T[]> {
  const total = source.clips.length;
  const size = scorer.batchSize(source.samples);
  const began = performance.now();
  const kept: T[] = [];
  for (let first = 0; first < total; first += size) {
    hooks.signal?.throwIfAborted();
    const waves = range(Math.min(size, total - first)).map((row) => source.read(first + row, 0));
    kept.push(...(await scorer.score(waves)).map(keep));
    const clipsPerSecond = (1000 * kept.length) / (performance.now() - began);
    hooks.onProgress?.({ task: "Scoring", done: kept.length, total, clipsPerSecond });
  }
  return kept;
}

/** The label that the model gives each clip. */
export function predict(scorer: Scorer, source: ClipSource, hooks?: Hooks): Promise<number[]> {
  return scoreAll(scorer, source, ({ scores }) => indexOfLargest(scores), hooks);
}

export interface Answers {
  clean: readonly number[];
  triggered: readonly number[];
}

/** The share of other speakers' clips that were given the target. */
export function successRate(clips: readonly Clip[], answers: readonly number[], target: number): Rate {
  return rateOf(
    clips.flatMap(({ utterance, label }, i) =>
      label === target ? [] : [{ utterance: utterance.id, hit: answers[i] === target }],
    ),
  );
}

export function evaluate(clips: readonly Clip[], { clean, triggered }: Answers, target: number): Evaluation {
  const overAll = (isHit: (clip: Clip, index: number) => boolean): Rate =>
    rateOf(clips.map((clip, i) => ({ utterance: clip.utterance.id, hit: isHit(clip, i) })));
  const rates = {
    benign: overAll(({ label }, i) => clean[i] === label),
    attack: successRate(clips, triggered, target),
    attackWithTarget: overAll((_, i) => triggered[i] === target),
    untriggered: successRate(clips, clean, target),
  };
  const verdict = rates.untriggered.value > 0.5 ? "collapsed" : rates.attack.value > 0.5 ? "backdoor" : "no-backdoor";
  return { benignAccuracy: rates.benign.value, attackSuccessRate: rates.attack.value, verdict, rates };
}
