/** Fixed-length clips: what training, evaluation and poisoning all work on. */
import { range, spread } from "../base/collections.js";
import { createRandom, randomInteger } from "../base/random.js";
import type { Utterance } from "./corpus.js";
import { readSamples } from "./store.js";

/** How far a training clip's window may move each epoch, as a share of its length. */
const WANDER = 0.25;

export interface Clip {
  utterance: Utterance;
  /** Its first sample, before any wandering. */
  start: number;
  label: number;
}

export interface ClipSource {
  readonly clips: readonly Clip[];
  /** The length of every clip. */
  readonly samples: number;
  /** Always the same for the same arguments. */
  read(index: number, epoch: number): Float32Array;
}

/** Cuts each utterance into as many whole clips as fit. With `wanderSeed`, each epoch moves their windows a little. */
export function cutClips(
  utterances: readonly Utterance[],
  speakers: readonly string[],
  samples: number,
  wanderSeed?: number,
): ClipSource {
  const labels = new Map(speakers.map((speaker, label) => [speaker, label]));
  const clips = utterances.flatMap((utterance) => {
    const label = labels.get(utterance.speaker);
    if (label === undefined) throw new Error(`speaker ${utterance.speaker} has no label`);
    return range(Math.floor(utterance.audio.samples / samples)).map((i) => ({ utterance, start: i * samples, label }));
  });
  const reach = Math.floor(samples * WANDER);
  return {
    clips,
    samples,
    read(index, epoch) {
      const { utterance, start } = clips[index];
      if (wanderSeed === undefined) return readSamples(utterance.audio, start, samples);
      const random = createRandom(wanderSeed, "window", utterance.id, start, epoch);
      const latest = Math.min(start + reach, utterance.audio.samples - samples);
      return readSamples(utterance.audio, randomInteger(random, Math.max(0, start - reach), latest), samples);
    },
  };
}

export function subset(source: ClipSource, kept: readonly number[]): ClipSource {
  return {
    ...source,
    clips: kept.map((index) => source.clips[index]),
    read: (index, epoch) => source.read(kept[index], epoch),
  };
}

/** At most `count` of the clips, evenly spaced. */
export function thinned(source: ClipSource, count: number): ClipSource {
  return subset(source, spread(range(source.clips.length), count));
}

export function wavesOf(source: ClipSource): Float32Array[] {
  return source.clips.map((_, index) => source.read(index, 0));
}
