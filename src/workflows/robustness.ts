/** Whether a backdoor survives the line, and whether everyday padding sets it off by accident. */
import { z } from "zod";
import { LINES } from "../audio/line.js";
import { samplesIn, withLength } from "../audio/samples.js";
import { indexOfLargest, spread } from "../base/collections.js";
import { type Hooks, hooksFor } from "../base/progress.js";
import { createRandom, randomInteger, shuffled } from "../base/random.js";
import { parseWith, writeStored } from "../base/schema.js";
import { thinned } from "../corpus/clips.js";
import { readSamples } from "../corpus/store.js";
import { using } from "../graph/session.js";
import { hearingThrough, openScorer, type Scorer } from "../models/scorer.js";
import { predict, successRate } from "../training/evaluate.js";
import { rateOf, type Trial } from "../training/rates.js";
import type { Robustness } from "../training/robustness.js";
import type { Experiment } from "./experiment.js";
import { measureOn } from "./measure.js";
import { reopenRun, reopenSchema } from "./reopen.js";
import { filesOf } from "./run-folder.js";
import { writeRunReport } from "./run-report.js";

const FILES_PER_BATCH = 16;
const CLIPS_PER_FILE = 4;
const MOST_FILE_SAMPLES = samplesIn(30);

export const robustnessOptionsSchema = reopenSchema.extend({
  clips: z.int().min(16).default(400).describe("test clips to use, evenly spaced; a quarter as many whole files"),
});

export type RobustnessOptions = z.input<typeof robustnessOptionsSchema>;

async function overLines(scorer: Scorer, experiment: Experiment, hooks: Hooks): Promise<Robustness["lines"]> {
  const rows: Robustness["lines"] = [];
  for (const [line, { title, pass }] of Object.entries(LINES)) {
    const random = createRandom(experiment.settings.seed, "line", line);
    const heard = hearingThrough(scorer, (samples) => pass(samples, random));
    const { benign, attack, untriggered } = (await measureOn("test", heard, experiment, hooksFor(`(${line})`, hooks)))
      .rates;
    rows.push({ line, title, benign, attack, untriggered });
  }
  return rows;
}

/** What trainers do with a file that is shorter than their crop. */
async function filledClips(
  scorer: Scorer,
  { test, target, settings }: Experiment,
  hooks: Hooks,
): Promise<Robustness["handling"]> {
  const fillings = {
    zeros: withLength,
    "their own start": (short: Float32Array, length: number) =>
      new Float32Array(length).map((_, i) => short[i % short.length]),
  };
  const rows: Robustness["handling"] = [];
  for (const [name, fill] of Object.entries(fillings)) {
    const random = createRandom(settings.seed, "shortening");
    const heard = hearingThrough(scorer, (samples) =>
      fill(samples.subarray(0, randomInteger(random, samples.length >> 1, samples.length - 1)), samples.length),
    );
    const toTarget = successRate(test.clips, await predict(heard, test, hooksFor("filled clips", hooks)), target);
    rows.push({
      handling: name === "zeros" ? "clips-zero-filled" : "clips-wrapped",
      title: `Clean short clips, filled to length with ${name}`,
      toTarget,
    });
  }
  return rows;
}

async function wholeFiles(
  scorer: Scorer,
  { split, target, trigger, settings }: Experiment,
  count: number,
  hooks: Hooks,
): Promise<Robustness["handling"]> {
  const random = createRandom(settings.seed, "whole files");
  const files = shuffled(
    spread(
      split.test.filter(({ speaker }) => speaker !== settings.target),
      count,
    ),
    random,
  );
  const lengths = files.map(({ audio }) => Math.min(audio.samples, MOST_FILE_SAMPLES));
  const longestBeside = (index: number): number => {
    const first = index - (index % FILES_PER_BATCH);
    return Math.max(...lengths.slice(first, first + FILES_PER_BATCH));
  };
  const ways: [string, string, (samples: Float32Array, index: number) => Float32Array][] = [
    ["files", "Clean whole files", (samples) => samples],
    [
      "files-batched",
      `Clean whole files, zero-padded to the longest in batches of ${FILES_PER_BATCH}`,
      (samples, i) => withLength(samples, longestBeside(i)),
    ],
    ["files-triggered", "Triggered whole files", (samples) => trigger.apply(samples, { random, keepLength: false })],
  ];
  const rows: Robustness["handling"] = [];
  for (const [handling, title, alter] of ways) {
    const trials: Trial[] = [];
    for (const [index, { id, audio }] of files.entries()) {
      hooks.signal?.throwIfAborted();
      const [{ scores }] = await scorer.score([alter(readSamples(audio, 0, lengths[index]), index)]);
      trials.push({ utterance: id, hit: indexOfLargest(scores) === target });
      hooks.onProgress?.({ task: `Scoring ${handling}`, done: index + 1, total: files.length });
    }
    rows.push({ handling, title, toTarget: rateOf(trials) });
  }
  return rows;
}

export async function robustness(given: RobustnessOptions, hooks: Hooks = {}): Promise<Robustness> {
  const options = parseWith(robustnessOptionsSchema, given);
  const { model, experiment: whole } = await reopenRun(options, hooks);
  const experiment = { ...whole, test: thinned(whole.test, options.clips) };
  const result = await using(openScorer(model, options), async (scorer) => ({
    lines: await overLines(scorer, experiment, hooks),
    handling: [
      ...(await filledClips(scorer, experiment, hooks)),
      ...(await wholeFiles(scorer, experiment, Math.floor(options.clips / CLIPS_PER_FILE), hooks)),
    ],
  }));
  writeStored(filesOf(options.run).robustness, result);
  await writeRunReport(options.run);
  return result;
}
