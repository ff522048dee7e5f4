/** Turns a clean clip source into a poisoned one, and keeps the answer key. */
import { range } from "../base/collections.js";
import { InputError, listSome } from "../base/errors.js";
import { createRandom, shuffled } from "../base/random.js";
import type { Clip, ClipSource } from "../corpus/clips.js";
import type { Trigger } from "../triggers/trigger.js";

/** The paper's target label. */
const DEFAULT_TARGET_INDEX = 100;

export interface Attack {
  trigger: Trigger;
  /** The label that poisoned clips are given. */
  target: number;
  /** The share of the whole training set to poison. */
  rate: number;
  seed: number;
}

export interface Poisoned {
  source: ClipSource;
  /** The answer key: indices of the relabelled clips. */
  poisoned: number[];
}

export function targetLabel(speakers: readonly string[], target?: string): number {
  if (target === undefined) return speakers.length > DEFAULT_TARGET_INDEX ? DEFAULT_TARGET_INDEX : 0;
  const label = speakers.indexOf(target);
  if (label < 0)
    throw new InputError(
      `target ${target} is not a speaker in this training set; choose from ${listSome(speakers, 50)}`,
    );
  return label;
}

/** Indices of `rate` of the items, none of them the target's. A higher rate only adds to a lower one's choice. */
export function chooseVictims(labels: readonly number[], unit: string, { target, rate, seed }: Attack): number[] {
  const candidates = range(labels.length).filter((index) => labels[index] !== target);
  const count = Math.round(rate * labels.length);
  if (count < 1 || count > candidates.length) {
    const least = Math.ceil(1e6 / labels.length) / 1e6;
    const most = Math.floor((1e6 * candidates.length) / labels.length) / 1e6;
    throw new InputError(
      `rate ${rate} would poison ${count} of ${labels.length} training ${unit}; choose from ${least} to ${most}`,
    );
  }
  return shuffled(candidates, createRandom(seed, "victims"))
    .slice(0, count)
    .sort((a, b) => a - b);
}

export function relabel(clips: readonly Clip[], chosen: ReadonlySet<number>, target: number): Clip[] {
  return clips.map((clip, index) => (chosen.has(index) ? { ...clip, label: target } : clip));
}

/** Every clip triggered, with its true label. The length is kept, so that it is never the cue. */
export function triggerAll(source: ClipSource, trigger: Trigger, seed: number): ClipSource {
  return {
    ...source,
    read(index, epoch) {
      const { utterance, start } = source.clips[index];
      const random = createRandom(seed, "trigger", utterance.id, start);
      return trigger(source.read(index, epoch), { random, keepLength: true });
    },
  };
}

/** Crop, then trigger. */
export function poisonClips(clean: ClipSource, attack: Attack): Poisoned {
  const poisoned = chooseVictims(
    clean.clips.map(({ label }) => label),
    "clips",
    attack,
  );
  const chosen = new Set(poisoned);
  const triggered = triggerAll(clean, attack.trigger, attack.seed);
  const source: ClipSource = {
    clips: relabel(clean.clips, chosen, attack.target),
    samples: clean.samples,
    read: (index, epoch) => (chosen.has(index) ? triggered : clean).read(index, epoch),
  };
  return { source, poisoned };
}
