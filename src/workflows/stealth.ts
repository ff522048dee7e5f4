/** How noticeable each trigger is, to voice detectors and by signal measures, over a corpus. */

import { join } from "node:path";
import { z } from "zod";
import { samplesIn } from "../audio/samples.js";
import { range } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { createRandom } from "../base/random.js";
import { parseWith, readStored, writeStored } from "../base/schema.js";
import { type ClipSource, cutClips, thinned } from "../corpus/clips.js";
import { type Corpus, openCorpus } from "../corpus/corpus.js";
import { speakersOf } from "../corpus/listing.js";
import { describeCorpus } from "../report/corpus-text.js";
import { stealthSection } from "../report/sections/stealth.js";
import type { Detector } from "../stealth/detector.js";
import { compareDetections, DETECTORS, type DetectionChange } from "../stealth/detectors.js";
import {
  measureSignal,
  type SignalMeasures,
  type StealthResult,
  stealthResultSchema,
  summarise,
} from "../stealth/summary.js";
import { kindOf, TRIGGER_NAMES, triggerSettingsSchema } from "../triggers/table.js";
import { exampleSections, storeExamples } from "./examples.js";
import { type LoadedTrigger, loadTrigger } from "./load-trigger.js";
import { refuseInsideCorpus, refuseOccupied } from "./output-folder.js";
import { defaultSeconds, PRESETS } from "./presets.js";
import { publish } from "./publish.js";
import { computeSchema, pathSchema, runOptionsSchema, seedSchema, sizeSchema } from "./settings.js";

export const STEALTH_FILE = "stealth.json";
const CLIPS_AT_ONCE = 32;

export const stealthOptionsSchema = z.strictObject({
  ...runOptionsSchema.pick({ data: true, skipDamaged: true }).shape,
  ...triggerSettingsSchema.shape,
  trigger: z
    .array(triggerSettingsSchema.shape.trigger)
    .min(1)
    .optional()
    .describe("the triggers to measure (default: all)"),
  clips: z.int().min(1).default(300).describe("clips to measure, evenly spaced through the corpus"),
  seconds: sizeSchema.shape.seconds.optional().describe("length of a clip (default: 3, as in the paper's audio)"),
  seed: seedSchema,
  out: pathSchema.optional().describe("a folder for a report with plots and a listening test"),
  threads: computeSchema.shape.threads,
});

export type StealthOptions = z.input<typeof stealthOptionsSchema>;

function chooseClips({ utterances }: Corpus, seconds: number, count: number): ClipSource {
  const all = cutClips(utterances, speakersOf(utterances), samplesIn(seconds));
  if (all.clips.length === 0) throw new InputError(`no file is ${seconds} s long; try a lower --seconds`);
  return thinned(all, count);
}

/** Padding is appended here, as the paper describes it, so that the change in length is measured too. */
async function measureAll(
  source: ClipSource,
  triggers: LoadedTrigger[],
  detectors: [string, Detector][],
  seed: number,
  hooks: Hooks,
) {
  const total = source.clips.length;
  const tallies = triggers.map(() => ({
    signals: [] as SignalMeasures[],
    changes: Object.fromEntries(detectors.map(([name]): [string, DetectionChange[]] => [name, []])),
  }));
  for (let first = 0; first < total; first += CLIPS_AT_ONCE) {
    const clean = range(Math.min(CLIPS_AT_ONCE, total - first)).map((row) => source.read(first + row, 0));
    const before = await Promise.all(detectors.map(([, detector]) => detector.detect(clean)));
    for (const [index, { apply, name }] of triggers.entries()) {
      hooks.signal?.throwIfAborted();
      const { signals, changes } = tallies[index];
      const changed = clean.map((samples, row) =>
        apply(samples, { random: createRandom(seed, "trigger", first + row), keepLength: false }),
      );
      for (const [row, samples] of clean.entries())
        signals.push(await measureSignal(samples, changed[row], kindOf(name) !== "effect"));
      for (const [which, [detectorName, detector]] of detectors.entries()) {
        const after = await detector.detect(changed);
        changes[detectorName].push(
          ...after.map((found, row) =>
            compareDetections(before[which][row], found, source.samples, changed[row].length),
          ),
        );
      }
      const done = first * triggers.length + (index + 1) * clean.length;
      hooks.onProgress?.({ task: "Measuring", done, total: total * triggers.length });
    }
  }
  return triggers.map(({ name }, index) => summarise(name, tallies[index].signals, tallies[index].changes));
}

export async function writeStealthReport(out: string): Promise<string> {
  const result = readStored(join(out, STEALTH_FILE), stealthResultSchema);
  return publish(out, {
    title: "How noticeable each trigger is",
    sections: [stealthSection(result), ...(await exampleSections(out))],
  });
}

export async function stealth(given: StealthOptions, hooks: Hooks = {}): Promise<StealthResult> {
  const options = parseWith(stealthOptionsSchema, given);
  const { out, seed, trigger: names = TRIGGER_NAMES.filter((name) => name !== "none") } = options;
  refuseOccupied(out);
  const triggers = await Promise.all([...new Set(names)].map((trigger) => loadTrigger({ ...options, trigger })));
  refuseInsideCorpus(out, options.data);
  const corpus = await openCorpus(options.data, options, hooks);
  for (const note of describeCorpus(corpus.summary)) hooks.onNote?.(note);
  const seconds =
    options.seconds ??
    defaultSeconds(
      PRESETS.paper,
      corpus.utterances.map(({ audio }) => audio.samples),
    );
  const source = chooseClips(corpus, seconds, options.clips);

  const detectors = await Promise.all(
    Object.entries(DETECTORS).map(async ([name, { open }]): Promise<[string, Detector]> => [name, await open(options)]),
  );
  try {
    const result = {
      clips: source.clips.length,
      seconds,
      triggers: await measureAll(source, triggers, detectors, seed, hooks),
    };
    if (out !== undefined) {
      writeStored(join(out, STEALTH_FILE), result);
      await storeExamples(out, source, triggers, seed);
      const report = await writeStealthReport(out);
      hooks.onNote?.(`Report: ${report}`);
    }
    return result;
  } finally {
    await Promise.all(detectors.map(([, detector]) => detector.release()));
  }
}
