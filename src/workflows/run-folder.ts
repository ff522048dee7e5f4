/** What a run's folder holds, and the rule that one run never overwrites another. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { keysOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import { readStored, writeStored } from "../base/schema.js";
import { corpusSummarySchema } from "../corpus/corpus.js";
import { omissionsSchema } from "../corpus/split.js";
import { createModel, loadModel, type Model } from "../models/weights.js";
import { evaluationSchema } from "../training/evaluate.js";
import { rateSchema } from "../training/rates.js";
import { architectureOf } from "./presets.js";
import { runSettingsSchema } from "./settings.js";

export const runRecordSchema = z.object({
  settings: runSettingsSchema,
  /** Where the corpus was when the run began. */
  data: z.string(),
  corpus: corpusSummarySchema,
  /** In label order. */
  speakers: z.array(z.string()).min(2),
  omissions: omissionsSchema,
  clips: z.object({ train: z.int(), poisoned: z.int(), validation: z.int(), test: z.int() }),
  versions: z.record(z.string(), z.string()),
});

/** On the test set, unless named otherwise. */
export const runResultsSchema = evaluationSchema.extend({
  validation: evaluationSchema.optional(),
  /** For a clean model: each padding trigger's ASR on it. */
  controls: z.record(z.string(), rateSchema).optional(),
  /** When whole files were poisoned: the crops of them that training drew, and how many held any of the trigger. */
  poisonedCrops: z.object({ drawn: z.int(), heldTrigger: z.int() }).optional(),
});

export type RunRecord = z.output<typeof runRecordSchema>;
export type RunResults = z.output<typeof runResultsSchema>;

export const RUN_FILE = "run.json";
/** In each subfolder of a run's `defences`. */
export const DEFENCE_FILE = "defence.json";

export function filesOf(folder: string) {
  return {
    record: join(folder, RUN_FILE),
    split: join(folder, "split.json"),
    poisoned: join(folder, "poisoned.json"),
    checkpoint: join(folder, "checkpoint.safetensors"),
    curve: join(folder, "curve.csv"),
    start: join(folder, "start.safetensors"),
    weights: join(folder, "weights.safetensors"),
    results: join(folder, "results.json"),
    pattern: join(folder, "pattern.wav"),
    defences: join(folder, "defences"),
    robustness: join(folder, "robustness.json"),
    report: join(folder, "report.html"),
  };
}

/** Starts a run in `folder`, or confirms that the run already there is this one. Gives the stored record. */
export function claimFolder(folder: string, record: RunRecord): RunRecord {
  const path = filesOf(folder).record;
  writeStored(path, record, { replace: false });
  const stored = readStored(path, runRecordSchema);
  const differences = keysOf({ ...stored.settings, ...record.settings })
    .filter((key) => !isDeepStrictEqual(stored.settings[key], record.settings[key]))
    .map((key) => `${key} is ${stored.settings[key] ?? "unset"} there, not ${record.settings[key] ?? "unset"}`);
  if (stored.corpus.fingerprint !== record.corpus.fingerprint)
    differences.unshift("its corpus has other files or audio");
  if (differences.length > 0) {
    throw new InputError(`${folder} holds another run (${differences.join("; ")}); choose another output folder`);
  }
  return stored;
}

export interface StoredRun {
  record: RunRecord;
  model: Model;
}

/** The model that a run's training begins with. */
export async function startOf(folder: string, { settings, speakers }: RunRecord): Promise<Model> {
  const architecture = architectureOf(settings, speakers.length);
  return settings.initHash ? loadModel(filesOf(folder).start, architecture) : createModel(architecture, settings.seed);
}

export async function loadRun(folder: string): Promise<StoredRun> {
  const files = filesOf(folder);
  if (!existsSync(files.record)) throw new InputError(`${folder} is not a run's folder: it has no run.json`);
  const record = readStored(files.record, runRecordSchema);
  if (!existsSync(files.weights))
    throw new InputError(`${folder} has no weights yet; repeat its run command to finish it`);
  return { record, model: await loadModel(files.weights, architectureOf(record.settings, record.speakers.length)) };
}
