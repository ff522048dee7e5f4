/** What a study's folder holds. Its small `cells/*.json` files alone decide what is finished. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { readStored, writeStored } from "../base/schema.js";
import { corpusSummarySchema } from "../corpus/corpus.js";
import { defenceResultSchema } from "../defences/defence.js";
import { stealthResultSchema } from "../stealth/summary.js";
import { rateSchema } from "../training/rates.js";
import { robustnessSchema } from "../training/robustness.js";
import { runResultsSchema } from "../workflows/run-folder.js";
import { runSettingsSchema } from "../workflows/settings.js";

export const STUDY_FILE = "study.json";

/** It becomes a file's name. */
const idSchema = z.string().regex(/^[\w-]+$/);

export const studyRecordSchema = z.object({
  kind: z.enum(["study", "reproduction"]),
  corpora: z.array(corpusSummarySchema.extend({ name: z.string() })),
  runs: z.array(z.object({ id: idSchema, corpus: z.string(), settings: runSettingsSchema })),
  stealth: z.array(z.object({ id: idSchema, corpus: z.string() })),
  /** Kept for resuming, since equal threads give equal weights. */
  threads: z.int().optional(),
});

/** Each part is stored as soon as it is measured. */
export const cellResultSchema = z.object({
  run: runResultsSchema.optional(),
  /** By the defence's name, with a module's hash. */
  defences: z.record(z.string(), defenceResultSchema).default({}),
  /** On a clean run: each trigger's ASR, by `controlKey`. */
  controls: z.record(z.string(), rateSchema).default({}),
  robustness: robustnessSchema.optional(),
  stealth: stealthResultSchema.optional(),
});

export type StudyRecord = z.output<typeof studyRecordSchema>;
export type CellResult = z.output<typeof cellResultSchema>;

export const runFolderOf = (out: string, id: string): string => join(out, "runs", id);

const cellPath = (out: string, id: string): string => join(out, "cells", `${id}.json`);

export function readCell(out: string, id: string): CellResult {
  const path = cellPath(out, id);
  return existsSync(path) ? readStored(path, cellResultSchema) : cellResultSchema.parse({});
}

export function writeCell(out: string, id: string, result: CellResult): void {
  writeStored(cellPath(out, id), result);
}

export function controlKey({
  trigger,
  length,
  blendRatio,
  triggerHash,
}: StudyRecord["runs"][number]["settings"]): string {
  return [trigger, length, blendRatio, triggerHash ?? []].flat().join(" ");
}
