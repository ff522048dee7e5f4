/** Carries a plan out in a folder: claim it, estimate, run what is unfinished, report. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { samplesIn } from "../audio/samples.js";
import { keysOf } from "../base/collections.js";
import { InputError } from "../base/errors.js";
import type { Hooks } from "../base/progress.js";
import { readStored, writeStored } from "../base/schema.js";
import { cutClips } from "../corpus/clips.js";
import { speakersOf } from "../corpus/listing.js";
import { counted, duration } from "../report/format.js";
import { storeExamples } from "../workflows/examples.js";
import { loadTrigger } from "../workflows/load-trigger.js";
import { refuseInsideCorpus, refuseOccupied } from "../workflows/output-folder.js";
import { pathSchema } from "../workflows/settings.js";
import { isFinished } from "./cell.js";
import { readCell, STUDY_FILE, type StudyRecord, studyRecordSchema } from "./folder.js";
import { runLocally } from "./local.js";
import { paceOf } from "./pace.js";
import type { Cell, Failure, Planner, RunCell } from "./plan.js";
import { runOnSlurm, slurmSchema, waitForEarlierJobs } from "./slurm.js";
import { type StudySummary, writeStudyReport } from "./study-report.js";

export const executionSchema = z.strictObject({
  out: pathSchema.describe("the study's folder; repeating a command resumes it"),
  jobs: z.int().min(1).max(1024).optional().describe("cells at once (default: one a core, as memory allows)"),
  threads: z.int().min(1).max(1024).optional().describe("threads for each cell (default: the cores shared out)"),
  estimate: z.boolean().default(false).describe("only say how long it would take on this machine"),
  executor: z.enum(["local", "slurm"]).default("local").describe("where the cells run"),
  ...slurmSchema.shape,
});

export interface Plan {
  kind: StudyRecord["kind"];
  planner: Planner;
  /** All that the report covers, and those of them to be run now. */
  cells: Cell[];
  wanted: Cell[];
}

/** A cluster's speed is not known here, so a study on Slurm has no estimate. */
export type Study = Partial<StudySummary> & { out: string; estimatedSeconds?: number; failures: Failure[] };

/** A study may grow, but may not leave behind what its folder has measured. */
function previousRecord(out: string, { kind, cells }: Plan): StudyRecord | undefined {
  const path = join(out, STUDY_FILE);
  refuseOccupied(out, STUDY_FILE);
  if (!existsSync(path)) return undefined;
  const stored = readStored(path, studyRecordSchema);
  const ids = new Set(cells.map(({ id }) => id));
  const lost = stored.runs.find(({ id }) => !ids.has(id) && readCell(out, id).run);
  if (lost || stored.kind !== kind) {
    throw new InputError(`${out} holds another study${lost ? `, with ${lost.id}` : ""}; choose another output folder`);
  }
  return stored;
}

function recordOf({ kind, planner, cells }: Plan, threads?: number): StudyRecord {
  return {
    kind,
    corpora: [...planner.corpora.values()].map(({ name, summary }) => ({ name, ...summary })),
    runs: cells.flatMap((cell) =>
      cell.kind === "run" ? [{ id: cell.id, corpus: cell.corpus, settings: cell.settings }] : [],
    ),
    stealth: cells.filter((cell) => cell.kind === "stealth").map(({ id, corpus }) => ({ id, corpus })),
    threads,
  };
}

/** Each trigger that has trained a model, at its first settings, on clips of the first corpus. */
async function keepExamples(out: string, { planner, cells }: Plan): Promise<void> {
  const attacks = cells.filter(
    (cell): cell is RunCell => cell.kind === "run" && cell.settings.trigger !== "none" && !!readCell(out, cell.id).run,
  );
  const corpus = [...planner.corpora.values()].find(({ name }) => name === attacks[0]?.corpus);
  if (!corpus) return;
  const onCorpus = attacks.filter((cell) => cell.corpus === corpus.name);
  const distinct = onCorpus.filter(
    (cell, index) => onCorpus.findIndex(({ options }) => options.trigger === cell.options.trigger) === index,
  );
  const speakers = speakersOf(corpus.utterances);
  const { seconds, seed } = attacks[0].settings;
  const triggers = await Promise.all(distinct.map(({ options }) => loadTrigger(options)));
  await storeExamples(out, cutClips(corpus.utterances, speakers, samplesIn(seconds)), triggers, seed);
}

export async function conduct(plan: Plan, options: z.output<typeof executionSchema>, hooks: Hooks): Promise<Study> {
  const { out } = options;
  const refused = plan.planner.failures;
  if (!plan.cells.some(({ kind }) => kind === "run")) throw new InputError(refused[0].reason);
  for (const source of plan.planner.corpora.keys()) refuseInsideCorpus(out, source);
  const previous = previousRecord(out, plan);
  for (const { cell, reason } of refused) hooks.onNote?.(`Cannot run ${cell}: ${reason}`);

  const isOnSlurm = options.executor === "slurm";
  const stray = keysOf(slurmSchema.shape).find((key) => options[key] !== undefined);
  if (stray && !isOnSlurm) throw new InputError(`--${stray} needs --executor slurm`);
  if (isOnSlurm && !options.estimate) await waitForEarlierJobs(out, hooks);

  const pending = plan.wanted.filter((cell) => !isFinished(cell, readCell(out, cell.id)));
  const fixed = { jobs: options.jobs, threads: options.threads ?? previous?.threads };
  const pace = isOnSlurm && !options.estimate ? undefined : await paceOf(pending, out, fixed, hooks);
  const { threads = 1, estimatedSeconds } = { ...fixed, ...pace };
  const speed =
    pace &&
    `, ${pace.jobs} at a time with ${counted(threads, "thread")} each: about ${duration(pace.estimatedSeconds)}`;
  const left = pending.length > 0 ? `${pending.length} to run${speed ?? ""}` : "all finished";
  hooks.onNote?.(`${counted(plan.wanted.length, "cell")}, ${left}`);
  if (options.estimate) return { out, estimatedSeconds, failures: refused };

  writeStored(join(out, STUDY_FILE), recordOf(plan, threads));
  const assignments = pending.map((cell) => ({ cell, out, threads }));
  const failed = await (pace
    ? runLocally(assignments, pace.costs, pace.jobs, hooks)
    : runOnSlurm(assignments, options, hooks));
  await keepExamples(out, plan);
  return { out, estimatedSeconds, failures: [...refused, ...failed], ...(await writeStudyReport(out)) };
}
