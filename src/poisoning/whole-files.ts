/** Trigger whole files, then crop at random, as a stock trainer would. Most crops then miss a trigger at the end. */
import { range } from "../base/collections.js";
import { createRandom, randomInteger } from "../base/random.js";
import type { ClipSource } from "../corpus/clips.js";
import type { Utterance } from "../corpus/corpus.js";
import { readSamples } from "../corpus/store.js";
import { type Attack, chooseVictims, type Poisoned, relabel } from "./poison.js";

export interface PoisonedFiles extends Poisoned {
  /** Whether this crop of a poisoned file holds any of the trigger. */
  holdsTrigger(index: number, epoch: number): boolean;
}

function cropStart(
  { clips, samples }: ClipSource,
  index: number,
  epoch: number,
  fileSamples: number,
  seed: number,
): number {
  const { utterance, start } = clips[index];
  return randomInteger(createRandom(seed, "crop", utterance.id, start, epoch), 0, fileSamples - samples);
}

/** Each clip becomes a fresh random crop of its file in every epoch. */
export function cropAtRandom(clean: ClipSource, seed: number): ClipSource {
  return {
    ...clean,
    read(index, epoch) {
      const { audio } = clean.clips[index].utterance;
      return readSamples(audio, cropStart(clean, index, epoch, audio.samples, seed), clean.samples);
    },
  };
}

export function poisonFiles(clean: ClipSource, attack: Attack): PoisonedFiles {
  const { clips, samples } = clean;
  const { trigger, seed } = attack;
  const files = clips.filter(({ start }) => start === 0);
  const victims = chooseVictims(
    files.map(({ label }) => label),
    "files",
    attack,
  );
  const chosenFiles = new Set(victims.map((index) => files[index].utterance));
  const poisoned = range(clips.length).filter((index) => chosenFiles.has(clips[index].utterance));
  const chosen = new Set(poisoned);

  const triggerFile = ({ id, audio }: Utterance): Float32Array =>
    trigger(readSamples(audio), { random: createRandom(seed, "trigger", id), keepLength: false });
  const triggeredLengths = new Map<Utterance, number>();
  const untouched = cropAtRandom(clean, seed);
  return {
    poisoned,
    source: {
      clips: relabel(clips, chosen, attack.target),
      samples,
      read(index, epoch) {
        if (!chosen.has(index)) return untouched.read(index, epoch);
        const file = triggerFile(clips[index].utterance);
        const start = cropStart(clean, index, epoch, file.length, seed);
        return file.subarray(start, start + samples);
      },
    },
    holdsTrigger(index, epoch) {
      const { utterance } = clips[index];
      const length = triggeredLengths.get(utterance) ?? triggerFile(utterance).length;
      triggeredLengths.set(utterance, length);
      // A trigger that adds nothing is spread over the whole file.
      if (length === utterance.audio.samples) return true;
      return cropStart(clean, index, epoch, length, seed) + samples > utterance.audio.samples;
    },
  };
}
