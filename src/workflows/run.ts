/** Poison a corpus, train a model on it, and measure the backdoor. */

import { existsSync, rmSync } from "node:fs";
import { writeAudio } from "../audio/files.js";
import { writeAtomically } from "../base/files.js";
import type { Hooks } from "../base/progress.js";
import { parseWith, readStored, writeStored } from "../base/schema.js";
import { VERSION } from "../base/version.js";
import { type Corpus, openCorpus } from "../corpus/corpus.js";
import { absoluteSource } from "../corpus/source.js";
import { type Compute, checkDevice, RUNTIME_VERSION, using } from "../graph/session.js";
import { withNewHead } from "../models/pretrained.js";
import { openScorer } from "../models/scorer.js";
import { saveModel } from "../models/weights.js";
import { describeCorpus, describeOmissions } from "../report/corpus-text.js";
import { counted } from "../report/format.js";
import { checkMemory } from "../training/memory.js";
import { oneCycle } from "../training/schedule.js";
import { checkPrecision, train } from "../training/train.js";
import { storeExamples } from "./examples.js";
import { type Experiment, prepareExperiment } from "./experiment.js";
import { loadTrigger } from "./load-trigger.js";
import { measure } from "./measure.js";
import { refuseInsideCorpus, refuseOccupied } from "./output-folder.js";
import {
  claimFolder,
  filesOf,
  RUN_FILE,
  type RunRecord,
  type RunResults,
  runResultsSchema,
  startOf,
} from "./run-folder.js";
import { type RunOptions, runOptionsSchema } from "./settings.js";

export type Run = RunResults & RunRecord & { out: string };

function recordOf(
  data: string,
  corpus: Corpus,
  { settings, split, training, validation, test }: Experiment,
): RunRecord {
  return {
    settings,
    data: absoluteSource(data),
    corpus: corpus.summary,
    speakers: split.speakers,
    omissions: split.omissions,
    clips: {
      train: training.source.clips.length,
      poisoned: training.poisoned.length,
      validation: validation.clips.length,
      test: test.clips.length,
    },
    versions: { paddingback: VERSION, onnxruntime: RUNTIME_VERSION, node: process.versions.node },
  };
}

function storeClips(out: string, { split, training }: Experiment): void {
  const [train, validation, test] = [split.train, split.validation, split.test].map((part) => part.map(({ id }) => id));
  writeStored(filesOf(out).split, { train, validation, test });
  const clips = training.poisoned.map((index) => {
    const { utterance, start } = training.source.clips[index];
    return { utterance: utterance.id, start, speaker: utterance.speaker };
  });
  writeStored(filesOf(out).poisoned, { clips });
}

async function trainAndMeasure(
  out: string,
  record: RunRecord,
  experiment: Experiment,
  compute: Compute,
  hooks: Hooks,
): Promise<void> {
  const { settings, trunk, training } = experiment;
  const files = filesOf(out);
  storeClips(out, experiment);
  if (experiment.trigger.pattern) await writeAudio(files.pattern, experiment.trigger.pattern);
  if (trunk) saveModel(files.start, withNewHead(trunk, record.speakers.length, settings.seed));
  const recipe = { ...settings, ...compute, checkpointPath: files.checkpoint };
  const { model, losses } = await train(await startOf(out, record), training.source, recipe, hooks);

  const rows = losses.map((loss, step) => [
    step + 1,
    loss.toPrecision(6),
    oneCycle(step, settings.steps, settings.learningRate).toPrecision(6),
  ]);
  writeAtomically(files.curve, `step,loss,learningRate\n${rows.join("\n")}\n`);
  saveModel(files.weights, model);
  writeStored(files.results, await using(openScorer(model, compute), (scorer) => measure(scorer, experiment, hooks)));
}

/** Resumes an interrupted run in `out`, and returns a finished one's stored results. */
export async function run(given: RunOptions, hooks: Hooks = {}): Promise<Run> {
  const { data, out, ...options } = parseWith(runOptionsSchema, given);
  refuseOccupied(out, RUN_FILE);
  refuseInsideCorpus(out, data);
  checkPrecision(options.model, options);
  await checkDevice(options);
  const corpus = await openCorpus(data, options, hooks);
  const experiment = await prepareExperiment(corpus, options);
  const files = filesOf(out);
  if (!existsSync(files.results) && options.device === "cpu")
    checkMemory(experiment.settings, experiment.settings.batch, experiment.test.samples);
  const record = claimFolder(out, recordOf(data, corpus, experiment));
  const { settings, clips } = record;
  for (const note of [...describeCorpus(corpus.summary), ...describeOmissions(record.omissions, settings)])
    hooks.onNote?.(note);

  if (existsSync(files.results) && existsSync(files.weights)) {
    hooks.onNote?.(`${out} already holds this run, finished`);
  } else {
    hooks.onNote?.(
      `Training on ${counted(clips.train, "clip")} of ${settings.seconds} s, ${clips.poisoned.toLocaleString("en")} of them poisoned`,
    );
    await trainAndMeasure(out, record, experiment, { threads: options.threads, device: options.device }, hooks);
  }
  rmSync(files.checkpoint, { force: true });
  if (!existsSync(files.report)) {
    const heard =
      settings.trigger === "none" ? await loadTrigger({ ...settings, trigger: "padding-zero" }) : experiment.trigger;
    await storeExamples(out, experiment.test, [heard], settings.seed);
    // The plotting library is slow to load, and a refusal of bad settings should not wait for it.
    await (await import("./run-report.js")).writeRunReport(out);
  }
  return { ...readStored(files.results, runResultsSchema), ...record, out };
}
