/** Writes a poisoned copy of a corpus and its answer key, for testing scanners and other trainers. */

import { randomUUID } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { z } from "zod";
import { writeAudio } from "../audio/files.js";
import { dithered } from "../audio/samples.js";
import { groupBy } from "../base/collections.js";
import { about } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { createRandom, shuffled } from "../base/random.js";
import { parseWith, writeStored } from "../base/schema.js";
import { type Corpus, openCorpus, type Utterance } from "../corpus/corpus.js";
import { speakersOf } from "../corpus/listing.js";
import { readSamples } from "../corpus/store.js";
import { chooseVictims, targetLabel } from "../poisoning/poison.js";
import { describeCorpus } from "../report/corpus-text.js";
import { triggerSettingsSchema } from "../triggers/table.js";
import { prepareExperiment } from "./experiment.js";
import { loadTrigger } from "./load-trigger.js";
import { refuseInsideCorpus, refuseOccupied } from "./output-folder.js";
import { pathSchema, runOptionsSchema, sizeSchema } from "./settings.js";

export const poisonOptionsSchema = z.strictObject({
  data: runOptionsSchema.shape.data,
  out: pathSchema.describe("a new folder, for audio/ and answer-key.json"),
  ...triggerSettingsSchema.shape,
  ...runOptionsSchema.pick({ rate: true, target: true, seed: true, skipDamaged: true, threads: true }).shape,
  seconds: sizeSchema.shape.seconds.optional().describe("write the clips that run trains on, not whole files"),
  format: z.enum(["wav", "flac"]).default("wav").describe("16-bit, for every file"),
  dither: z.boolean().default(false).describe("add noise of one 16-bit step to every file afterwards"),
});

export type PoisonOptions = z.input<typeof poisonOptionsSchema>;
type Options = z.output<typeof poisonOptionsSchema>;

export interface PoisonedCopy {
  audio: string;
  answerKey: string;
  target: string;
  files: number;
  poisoned: number;
}

interface Item {
  utterance: Utterance;
  /** Its first sample, if it is a clip. */
  start?: number;
  isPoisoned: boolean;
  read(): Float32Array;
}

async function wholeFiles({ utterances }: Corpus, options: Options): Promise<{ target: string; items: Item[] }> {
  const { rate, seed } = options;
  const speakers = speakersOf(utterances).sort();
  const target = targetLabel(speakers, options.target);
  const { apply: trigger } = await loadTrigger(options);
  const labelOf = new Map(speakers.map((speaker, label) => [speaker, label]));
  const labels = utterances.map(({ speaker }) => labelOf.get(speaker) ?? -1);
  const victims = new Set(
    options.trigger === "none" ? [] : chooseVictims(labels, "files", { trigger, target, rate, seed }),
  );
  const items = utterances.map((utterance, index) => ({
    utterance,
    isPoisoned: victims.has(index),
    read() {
      const samples = readSamples(utterance.audio);
      return victims.has(index)
        ? trigger(samples, { random: createRandom(seed, "trigger", utterance.id), keepLength: false })
        : samples;
    },
  }));
  return { target: speakers[target], items };
}

async function trainingClips(
  corpus: Corpus,
  { format, dither, ...options }: Options,
): Promise<{ target: string; items: Item[] }> {
  const { settings, training } = await prepareExperiment(corpus, runOptionsSchema.parse(options));
  const poisoned = new Set(training.poisoned);
  const items = training.source.clips.map(({ utterance, start }, index) => ({
    utterance,
    start,
    isPoisoned: poisoned.has(index),
    read: () => training.source.read(index, 0),
  }));
  return { target: settings.target, items };
}

/** A speaker from a manifest can be any text. What a file system would act on is written as %XX. */
function folderFor(speaker: string): string {
  return speaker.replace(
    /^[.@]|^_(?=_)|[. ]$|[%/\\<>:"|?*\p{Cc}]/gu,
    (character) => `%${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

/** Every file is renamed, re-encoded and written in the order of its new name, so that only its sound can give it away. */
async function writeCopy(folder: string, target: string, items: Item[], options: Options, hooks: Hooks): Promise<void> {
  const { trigger, length, rate, seed, format, dither } = options;
  const digits = String(items.length).length;
  const files: object[] = [];
  for (const [speaker, own] of groupBy(items, ({ isPoisoned, utterance }) =>
    isPoisoned ? target : utterance.speaker,
  )) {
    for (const [number, { utterance, start, isPoisoned, read }] of shuffled(
      own,
      createRandom(seed, "names", speaker),
    ).entries()) {
      hooks.signal?.throwIfAborted();
      const file = `${folderFor(speaker)}/${String(number).padStart(digits, "0")}.${format}`;
      const samples = await about(utterance.path, read);
      const random = createRandom(seed, "dither", file);
      await writeAudio(join(folder, "audio", file), dither ? dithered(samples, random) : samples, 16);
      files.push({ file, poisoned: isPoisoned, trueSpeaker: utterance.speaker, source: utterance.id, start });
      hooks.onProgress?.({ task: "Writing", done: files.length, total: items.length });
      await yieldToEvents();
    }
  }
  writeStored(join(folder, "answer-key.json"), { trigger, length, rate, seed, dither, target, files });
}

export async function poison(given: PoisonOptions, hooks: Hooks = {}): Promise<PoisonedCopy> {
  const options = parseWith(poisonOptionsSchema, given);
  const { data, out } = options;
  refuseOccupied(out);
  refuseInsideCorpus(out, data);
  const corpus = await openCorpus(data, options, hooks);
  for (const note of describeCorpus(corpus.summary)) hooks.onNote?.(note);
  const { target, items } = await (options.seconds === undefined ? wholeFiles : trainingClips)(corpus, options);

  // The copy appears whole or not at all.
  const partial = join(resolve(out), `.${randomUUID()}.partial`);
  try {
    await writeCopy(partial, target, items, options, hooks);
    for (const name of ["answer-key.json", "audio"]) renameSync(join(partial, name), join(dirname(partial), name));
  } finally {
    rmSync(partial, { recursive: true, force: true });
  }
  const poisoned = items.filter(({ isPoisoned }) => isPoisoned).length;
  return { audio: join(out, "audio"), answerKey: join(out, "answer-key.json"), target, files: items.length, poisoned };
}
